#include "binding/frame.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define NO_MEMORY "out of memory while converting the arguments"

void frame_free_temporaries(struct frame *frame)
{
    for (struct temporary *temporary; (temporary = frame->temporaries); free(temporary)) {
        frame->temporaries = temporary->next;
        if (temporary->finish)
            temporary->finish(temporary);
    }
}

void frame_refuse(struct frame *frame, int error_class, const char *format, ...)
{
    va_list arguments;

    if (frame->error_class != MPI_SUCCESS)
        return;
    frame->error_class = error_class;
    va_start(arguments, format);
    vsnprintf(frame->problem, sizeof frame->problem, format, arguments);
    va_end(arguments);
}

void frame_lacks_memory(struct frame *frame)
{
    frame_refuse(frame, MPI_ERR_NO_MEM, NO_MEMORY);
}

int fail_for_memory(const char *function, const void *handle)
{
    return minimpi_fail(function, handle, MPI_ERR_NO_MEM, NO_MEMORY);
}

int frame_fail(const struct frame *frame, const void *handle)
{
    return minimpi_fail(frame->function, handle, frame->error_class, frame->problem);
}

void *frame_add_temporary(struct frame *frame, size_t size, void (*finish)(struct temporary *temporary))
{
    struct temporary *temporary = malloc(size);

    if (!temporary) {
        frame_lacks_memory(frame);
        return NULL;
    }
    *temporary = (struct temporary){frame->temporaries, finish};
    frame->temporaries = temporary;
    return temporary;
}

void *frame_allocate(struct frame *frame, MPI_Count count, size_t size)
{
    int64_t bytes;

    if (__builtin_mul_overflow(MAX(count, 0), size, &bytes)) {
        frame_lacks_memory(frame);
        return NULL;
    }
    if ((size_t)bytes <= sizeof frame->room - frame->used) {
        void *memory = &frame->room[frame->used];

        frame->used += round_up((size_t)bytes, sizeof(void *));
        return memory;
    }
    struct temporary *temporary = frame_add_temporary(frame, sizeof *temporary + (size_t)bytes, NULL);
    return temporary ? temporary + 1 : NULL;
}
