/* A rank's view of a file. Functions that return int give an error code. */
#ifndef LIB_IO_VIEW_H
#define LIB_IO_VIEW_H

#include "lib/io/disk.h"
#include "lib/io/place.h"

struct file;

struct file_view {
    MPI_Offset displacement;
    struct datatype *etype, *filetype; /* references to the user's */
    struct representation *representation;
    struct datatype *layout;  /* a reference to the filetype as it lies in the file */
    int64_t etype_size;       /* in the file */
    bool is_ordered;          /* one filetype is, as place.h means it */
    size_t piece_size;        /* the average of the layout's runs; SIZE_MAX if it has no gaps */
    size_t finest_piece_size; /* of all ranks */
};

/* The view of a file that has just been opened. */
struct file_view file_view_of_bytes(void);

void file_view_release(struct file_view *view);

/* Sets all of a portion but its memory, for `size` bytes of the file from `offset`, which counts etypes. */
int file_view_place(const struct file *file, enum file_direction direction, MPI_Offset offset, size_t size,
                    struct portion *portion);

/* The byte at which the etype of this offset starts. */
int file_view_byte_offset(const struct file *file, MPI_Offset offset, MPI_Offset *byte);

/* The offset of the first etype that starts beyond the end of the file. */
int file_view_end(const struct file *file, MPI_Offset *offset);

#endif
