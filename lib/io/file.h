/* Files. docs/files.md describes the paths by which data reaches them. Functions that return int give an error code. */
#ifndef LIB_IO_FILE_H
#define LIB_IO_FILE_H

#include "lib/io/aggregators.h"
#include "lib/io/disk.h"
#include "lib/io/hints.h"
#include "lib/io/shared.h"
#include "lib/io/view.h"
#include "lib/io/workers.h"
#include "lib/p2p/request.h"

enum positioning { EXPLICIT_OFFSET, INDIVIDUAL_POINTER, SHARED_POINTER };

/* A split collective, between its two calls. */
struct split {
    struct request *request; /* NULL if there is none */
    enum file_direction direction;
    enum positioning positioning;
};

struct file {
    struct object object; /* a request holds a reference, and may outlive the close */
    struct comm *comm;    /* private, and named after the file */
    struct call opener;
    int mode;
    struct disk disk;
    struct file_hints hints;
    struct file_view view;
    int view_error;     /* of the last MPI_File_set_view */
    MPI_Offset pointer; /* the individual one, in etypes */
    struct shared_state shared;
    bool is_atomic;
    bool has_complained; /* this rank or another */

    struct aggregators aggregators;
    struct exchange_memory *exchange_memory; /* kept from one exchange to the next */

    struct work_queue collectives; /* the nonblocking ones, which run in turn */
    size_t operation_count;        /* of either kind */
    struct split split;
};

/* Whether all ranks make a call. */
enum participation { INDEPENDENT, COLLECTIVE };

int file_find_for(MPI_File handle, enum participation participation, const char *argument, struct file **file);
#define file_find(handle, argument, file) file_find_for(handle, INDEPENDENT, argument, file)

/* For a collective call that moves no data: also waits for this rank's nonblocking accesses to the file. */
int file_find_idle(MPI_File handle, const char *argument, struct file **file);

/* The ranks have all started these before any blocking collective that follows, so that may wait for them. */
void file_finish_collectives(struct file *file);

void file_release(struct file *file);

/* Refuses a file that was not opened for this direction. */
int file_check_direction(const struct file *file, enum file_direction direction);

/* Refuses a file that was opened with MPI_MODE_SEQUENTIAL. */
int file_check_seekable(const struct file *file);

/* For an error that means lost data, which few programs look for: prints it, if it is the file's first and the handler
 * is the default. Returns its argument, which may be MPI_SUCCESS. */
int file_complain(struct file *file, int error);

/* The next call on a handle that is no file explains itself with this error. */
void file_note_failed_open(int error, bool is_first_rank);

/* Whether the ranks may have a cache each. All get the same answer. */
bool file_spans_nodes(const struct file *file);

/* Whether what one rank writes reaches another only by disk_flush() and disk_refresh(). */
static inline bool file_has_separate_caches(const struct file *file)
{
    return file->disk.is_close_to_open && file_spans_nodes(file);
}

#endif
