/* Carrying out a read or write whose arguments have been checked. It is the same in the caller's thread and in the
 * background. */
#ifndef LIB_IO_TRANSFER_H
#define LIB_IO_TRANSFER_H

#include "lib/io/conversion.h"
#include "lib/io/file.h"

struct file_transfer {
    struct file *file;
    enum file_direction direction;
    enum participation participation;
    bool may_interleave;          /* the places of different ranks */
    struct datatype *type;        /* a reference to that of the memory; may be NULL */
    struct portion rest;          /* under a conversion, its two sides differ in size */
    struct conversion conversion; /* its representation is NULL if there is none */
};

/* With an error, a collective one only tells the other ranks. Afterwards the position of `rest.memory` is the number of
 * bytes that were moved. Returns an error code. */
int transfer_run(struct file_transfer *transfer, int error);

void transfer_close(struct file_transfer *transfer);

#endif
