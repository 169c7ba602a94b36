/* One call through a binding, which is Fortran's or a front: what its arguments need while it lasts, and the first
 * failure to convert one. */
#ifndef BINDING_FRAME_H
#define BINDING_FRAME_H

#define MINIMPI_ABI_PROTOTYPES
#include "lib/init/binding.h"

/* Exports a procedure under one of its names. A profiling library may replace it. */
#define EXPORT(function, name) extern EXPORTED __typeof__(function)(name) __attribute__((weak, alias(#function)))

#define FOR_HANDLE_TYPES(apply)                                                                                        \
    apply(comm, MPI_Comm) apply(datatype, MPI_Datatype) apply(errhandler, MPI_Errhandler) apply(file, MPI_File)        \
        apply(group, MPI_Group) apply(info, MPI_Info) apply(message, MPI_Message) apply(op, MPI_Op)                    \
            apply(request, MPI_Request) apply(session, MPI_Session) apply(win, MPI_Win)

/* The library's reports name this place in place of the binding: see lib/core/call.h. */
extern EXPORTED THREAD_LOCAL const void *minimpi_caller;

/* The start of a block from malloc(), which the frame frees after it has called `finish`, if there is one. */
struct temporary {
    struct temporary *next;
    void (*finish)(struct temporary *temporary);
};

struct frame {
    const char *function; /* the PMPI_ name */
    struct temporary *temporaries;
    struct staging *staging; /* see fortran/stage.h */
    size_t used;             /* of `room` */
    int error_class;         /* unless it is MPI_SUCCESS, the call must not be made */
    char problem[256];
    _Alignas(void *) char room[1024];
};

static inline void frame_init(struct frame *frame, const char *function)
{
    frame->function = function;
    frame->temporaries = NULL;
    frame->staging = NULL;
    frame->used = 0;
    frame->error_class = MPI_SUCCESS;
}

void frame_free_temporaries(struct frame *frame);

static inline void frame_finish(struct frame *frame)
{
    if (UNLIKELY(frame->temporaries))
        frame_free_temporaries(frame);
}

/* Only the first problem counts. */
COLD PRINTF(3) void frame_refuse(struct frame *frame, int error_class, const char *format, ...);
COLD void frame_lacks_memory(struct frame *frame);

/* Gives the problem to the error handler of `handle`, and returns the code. Both are the library's own. */
COLD int frame_fail(const struct frame *frame, const void *handle);

/* The same for want of memory, without a frame. */
COLD int fail_for_memory(const char *function, const void *handle);

/* Each returns NULL without memory, and notes that. A negative count is taken for zero, and left to the library. */
void *frame_allocate(struct frame *frame, MPI_Count count, size_t size);
void *frame_add_temporary(struct frame *frame, size_t size, void (*finish)(struct temporary *temporary));

#endif
