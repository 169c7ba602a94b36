/* One process's descriptor of a file, and the system calls on it. None is made with the lock held. */
#ifndef LIB_IO_DISK_H
#define LIB_IO_DISK_H

#include "lib/core/error.h"

#include <stdbool.h>
#include <sys/types.h>
#include <sys/uio.h>

enum file_direction { FILE_READ, FILE_WRITE };

enum { SHOWN_NAME = 200 }; /* characters, so that an error's text has room for the reason */

struct disk {
    int descriptor; /* -1 while it is not open */
    char *name;     /* as the program gave it */
    char *path;     /* absolute, since the program may change its directory */
    int flags;      /* for opening it again */
    dev_t device;
    ino_t inode;
    int64_t block_size;
    bool is_dirty;         /* written since the last flush */
    bool may_map;          /* it is readable, and a mapping of it is the page cache that all writers use */
    bool is_close_to_open; /* other hosts may see writes only after a flush there and an open here */

    char label[SHOWN_NAME + sizeof "file \"...\""]; /* for messages: file "NAME" */
};

/* ---- These are called with the lock held, and return an error code. ---- */

/* Gives a disk its name, which may have a prefix such as "ufs:". The caller forgets it either way. */
int disk_name(struct disk *disk, const char *filename);
void disk_forget(struct disk *disk);

int disk_open(struct disk *disk, int flags, mode_t permissions);
int disk_close(struct disk *disk);
int disk_delete(const struct disk *disk);
int disk_get_size(const struct disk *disk, MPI_Offset *size);
int disk_truncate(struct disk *disk, MPI_Offset size);
int disk_preallocate(struct disk *disk, MPI_Offset size);

/* Brings this process's writes to the storage device. */
int disk_flush(struct disk *disk);

/* Makes what other hosts have flushed visible here. */
void disk_refresh(const struct disk *disk);

/* ---- A series of reads or of writes. Between its two ends the lock is not held. ---- */

struct disk_visit {
    struct disk *disk;
    enum file_direction direction;
    int failure; /* an errno value; after the first, nothing more is moved */
    uint64_t failed_offset;
};

struct disk_visit disk_enter(struct disk *disk, enum file_direction direction);

/* Returns how many bytes were moved: fewer only at a failure, or at the end of the file. */
size_t disk_move(struct disk_visit *visit, void *bytes, size_t size, uint64_t offset);

enum { DISK_RUNS = 1024 };

/* The same between packed bytes and at most DISK_RUNS runs of the file, whose addresses are offsets. It may change the
 * array. */
size_t disk_move_runs(struct disk_visit *visit, char *bytes, struct iovec runs[], size_t count);

/* Returns an error code. */
int disk_leave(const struct disk_visit *visit);

#endif
