/* What stands in for a transport before the way to a peer is open and after the peer is lost, so that no sender has to
 * ask. Regions are still exposed and given back through the real one. */
#include "progress/jobs/foreign.h"

#include <stdlib.h>

struct placeholders {
    struct minimpi_transport waiting, lost;
    struct minimpi_memory memory;
};

static enum minimpi_result keep_waiting(void *endpoint, const struct minimpi_frame *frame)
{
    (void)endpoint;
    (void)frame;
    return MINIMPI_RETRY;
}

/* The peer stays among the awaited, to be urged once the way is open. */
static bool urge_later(void *endpoint, bool insist)
{
    (void)endpoint;
    (void)insist;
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

static const struct placeholders *placeholders_for(const struct path *path)
{
    static struct placeholders local, network;
    struct placeholders *result = path == &progress.local ? &local : &network;
    const struct minimpi_transport *real = path->transport;
    const struct minimpi_memory *memory = real->memory ? &result->memory : NULL;

    if (memory) {
        result->memory = *real->memory;
        result->memory.attach = attach_nothing;
        result->memory.copy = copy_nothing;
    }
    result->waiting =
        (struct minimpi_transport){.name = real->name, .send = keep_waiting, .urge = urge_later, .memory = memory};
    result->lost = (struct minimpi_transport){.name = real->name, .send = drop, .memory = memory};
    return result;
}

const struct minimpi_transport *placeholder_waiting(const struct path *path)
{
    return &placeholders_for(path)->waiting;
}

const struct minimpi_transport *placeholder_lost(const struct path *path)
{
    return &placeholders_for(path)->lost;
}
