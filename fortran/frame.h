/* One call from Fortran: its caller, what its arguments need while it lasts, and the first failure to convert one. */
#ifndef FORTRAN_FRAME_H
#define FORTRAN_FRAME_H

#include "fortran/abi.h"

/* Exports a procedure under one of its names. A profiling library may replace it. */
#define EXPORT(function, name) extern EXPORTED __typeof__(function)(name) __attribute__((weak, alias(#function)))

/* The library's reports name this place in place of the binding: see lib/core/call.h. */
extern EXPORTED THREAD_LOCAL const void *minimpi_caller;

/* These two go around a call that needs no frame. In mpi_f08, `ierror` may be absent. */
#define CALLER_ENTER() (minimpi_caller = __builtin_return_address(0))

static inline void caller_leave(MPI_Fint *ierror, int code)
{
    minimpi_caller = NULL;
    if (ierror)
        *ierror = code;
}

/* The start of a block from malloc(), which the frame frees after it has called `finish`, if there is one. */
struct temporary {
    struct temporary *next;
    void (*finish)(struct temporary *temporary);
};

struct frame {
    const char *function; /* the PMPI_ name */
    struct temporary *temporaries;
    struct staging *staging; /* see stage.h */
    size_t used;             /* of `room` */
    int error_class;         /* unless it is MPI_SUCCESS, the call must not be made */
    char problem[256];
    _Alignas(void *) char room[1024];
};

#define FRAME_ENTER(frame, name) (CALLER_ENTER(), frame_init(frame, name))

static inline void frame_init(struct frame *frame, const char *function)
{
    frame->function = function;
    frame->temporaries = NULL;
    frame->staging = NULL;
    frame->used = 0;
    frame->error_class = MPI_SUCCESS;
}

void frame_free_temporaries(struct frame *frame);

static inline void frame_leave(struct frame *frame, MPI_Fint *ierror, int code)
{
    if (UNLIKELY(frame->temporaries))
        frame_free_temporaries(frame);
    caller_leave(ierror, code);
}

/* Only the first problem counts. */
COLD PRINTF(3) void frame_refuse(struct frame *frame, int error_class, const char *format, ...);
COLD void frame_lacks_memory(struct frame *frame);

/* Gives the problem to the error handler of `handle`, and returns the code. */
COLD int frame_fail(const struct frame *frame, const void *handle);

/* Each returns NULL without memory, and notes that. A negative count is taken for zero, and left to the library. */
void *frame_allocate(struct frame *frame, MPI_Count count, size_t size);
void *frame_add_temporary(struct frame *frame, size_t size, void (*finish)(struct temporary *temporary));

#endif
