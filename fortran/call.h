/* The start and the end of a call from Fortran. */
#ifndef FORTRAN_CALL_H
#define FORTRAN_CALL_H

#include "fortran/abi.h"

/* These two go around a call that needs no frame. In mpi_f08, `ierror` may be absent. */
#define CALLER_ENTER() (minimpi_caller = __builtin_return_address(0))

static inline void caller_leave(MPI_Fint *ierror, int code)
{
    minimpi_caller = NULL;
    if (ierror)
        *ierror = code;
}

#define FRAME_ENTER(frame, name) (CALLER_ENTER(), frame_init(frame, name))

static inline void frame_leave(struct frame *frame, MPI_Fint *ierror, int code)
{
    frame_finish(frame);
    caller_leave(ierror, code);
}

#endif
