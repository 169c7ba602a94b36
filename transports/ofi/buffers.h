#ifndef TRANSPORTS_OFI_BUFFERS_H
#define TRANSPORTS_OFI_BUFFERS_H

#include "transports/ofi/ofi.h"

/* Opens the stages and the three kinds of buffers, and sets the port's payloads. */
int buffers_open(struct net *net);

/* The first closes all that is registered, and the second frees the memory. Both are safe on zeros. */
void buffers_deregister(struct ofi *ofi);
void buffers_close(struct ofi *ofi);

/* NULL if its `limit` is reached, or a spare one cannot be registered. */
struct net_buffer *buffer_take(struct ofi *ofi, struct buffers *buffers);

void *buffer_descriptor(const struct buffers *buffers, const struct net_buffer *buffer);

static inline bool buffers_have(const struct buffers *buffers, const void *context)
{
    return (uintptr_t)context - (uintptr_t)buffers->pool.memory < buffers->pool.memory_size;
}

#endif
