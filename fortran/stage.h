/* Buffers of mpi_f08 that are copied. In a collective one datatype serves several buffers or blocks, so it cannot be
 * changed to suit an array section. The call gets a contiguous copy, a stage, in the section's place. */
#ifndef FORTRAN_STAGE_H
#define FORTRAN_STAGE_H

#include "fortran/abi.h"
#include "fortran/descriptor.h"

enum stage_flags {
    STAGE_WRITTEN = 1, /* the call may change it */
    STAGE_LASTING = 2, /* the call gives a request */
};

/* Returns the address for C, which is the buffer's own if it is contiguous. */
void *stage_buffer(struct frame *frame, const struct descriptor *buffer, unsigned flags);

/* After a call with lasting stages: leaves them to its request, or with NULL to the frame. */
void stages_follow(struct frame *frame, MPI_Request request);

#endif
