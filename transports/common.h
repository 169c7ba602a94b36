/* What every transport does in the same way. */
#ifndef TRANSPORTS_COMMON_H
#define TRANSPORTS_COMMON_H

#include "support/system.h"

#include <errno.h>
#include <minimpi/transport.h>
#include <stdlib.h>
#include <string.h>

/* Says that an action has failed with errno, and returns that. */
static inline int explain_errno(const struct minimpi_host *host, const char *action)
{
    int error = errno;

    host->explain("cannot %s: %s", action, resource_error(error));
    return error;
}

/* Returns `memory`, which has just been asked for, and ends the job if that is NULL. */
static inline void *require_memory(const struct minimpi_host *host, void *memory, size_t size, const char *purpose)
{
    if (memory)
        return memory;
    (host->fail)("out of memory for %zu bytes of %s (MPI_ERR_NO_MEM)", size, purpose); /* not cmocka's macro */
    abort();
}

static inline void write_payload(void *place, const struct minimpi_frame *frame)
{
    if (frame->pack)
        frame->pack((void *)frame->data, place, frame->size);
    else if (frame->size)
        memcpy(place, frame->data, frame->size);
}

#endif
