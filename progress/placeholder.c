/* What stands in for a peer's transport while frames may not simply be given to it, so that no sender has to ask.
 * Regions are still registered and deregistered through the real one. */
#include "progress/placeholder.h"
#include "progress/network_context.h"
#include "progress/path.h"

#include <stdlib.h>

struct placeholders {
    bool is_made;
    const struct minimpi_memory *real_memory;
    struct minimpi_transport transports[PLACEHOLDER_KINDS];
    struct minimpi_memory memory;
};

static enum minimpi_result keep_waiting(void *endpoint, const struct minimpi_frame *frame)
{
    (void)endpoint;
    (void)frame;
    return MINIMPI_RETRY;
}

/* The peer stays among the awaited, to be woken once the way is open. */
static bool wake_later(void *endpoint, enum minimpi_urgency urgency)
{
    (void)endpoint;
    (void)urgency;
    return false;
}

/* Packing is what moves its sender on. */
static enum minimpi_result drop(void *endpoint, const struct minimpi_frame *frame)
{
    (void)endpoint;
    if (!frame->pack)
        return MINIMPI_DONE;

    void *payload = malloc(frame->size + 1);
    if (!payload)
        return MINIMPI_RETRY;
    frame->pack((void *)frame->data, payload, frame->size);
    free(payload);
    return MINIMPI_DONE;
}

static bool attach_nothing(void *endpoint, const void *key, size_t key_size, size_t size, struct minimpi_remote *remote)
{
    (void)endpoint;
    (void)key;
    (void)key_size;
    (void)size;
    (void)remote;
    return false;
}

static enum minimpi_result copy_nothing(void *endpoint, const struct minimpi_remote *remote,
                                        const struct minimpi_copy *copy)
{
    (void)endpoint;
    (void)remote;
    (void)copy;
    return MINIMPI_FAILED;
}

static void make(struct placeholders *made, const struct minimpi_memory *real_memory)
{
    const struct minimpi_memory *memory = real_memory ? &made->memory : NULL;

    made->is_made = true;
    made->real_memory = real_memory;
    made->transports[PLACEHOLDER_WAITING] =
        (struct minimpi_transport){.send = keep_waiting, .wake = wake_later, .memory = memory};
    made->transports[PLACEHOLDER_LOST] = (struct minimpi_transport){.send = drop, .memory = memory};
    made->transports[PLACEHOLDER_METERED] = (struct minimpi_transport){.send = meter_send, .memory = memory};
    if (memory) {
        made->memory = *real_memory;
        made->memory.attach = attach_nothing;
        made->memory.copy = copy_nothing;
    }
}

void peer_use_placeholder(struct peer *peer, const struct path *path, enum placeholder kind)
{
    static struct placeholders local, network;
    struct placeholders *made = path == &paths.local ? &local : &network;

    /* A later start of the runtime may load another network. */
    if (!made->is_made || made->real_memory != path->transport->memory)
        make(made, path->transport->memory);
    peer_use(peer, path, &made->transports[kind], kind == PLACEHOLDER_METERED ? peer : NULL);
}
