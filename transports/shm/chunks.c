/* This rank's pool of payload chunks. Only this rank allocates from it, so that takes no atomics: a chunk is free again
 * when the frame that points to it is known to be consumed. */
#include "transports/shm/state.h"

#ifdef SHM_TINY_RINGS
#define CHUNKS(count) 8
#else
#define CHUNKS(count) (count)
#endif

enum { CHUNKS_MAX = 1024 };

static const struct chunk_class {
    uint32_t size;
    uint16_t count, first; /* `first` is in CHUNK_UNITs */
} classes[CHUNK_CLASSES] = {
    {256, CHUNKS(1024), 0},
    {2048, CHUNKS(384), 1024},
    {8192, CHUNKS(128), 4096},
    {PAYLOAD_MAX, CHUNKS(64), 8192},
};

/* The chunks that were given back are taken again before any new one is touched. */
static struct stock {
    uint16_t touched, spare;
    uint16_t spares[CHUNKS_MAX];
} stocks[CHUNK_CLASSES];

void chunks_init(void)
{
    for (unsigned i = 0; i < CHUNK_CLASSES; i++)
        stocks[i].touched = stocks[i].spare = 0;
}

/* A peer may hold less than half of what is left, so that several slow ones still leave chunks for the others. */
static bool has_share_left(const struct endpoint *endpoint, unsigned which)
{
    return 2 * endpoint->held[which] < classes[which].count - stocks[which].touched + stocks[which].spare;
}

static bool make_room(struct endpoint *endpoint, unsigned which)
{
    if (ring_reclaim(endpoint) && has_share_left(endpoint, which))
        return true;
    for (struct endpoint *other = shm.first; other; other = other->next)
        if (other != endpoint && other->held[which])
            ring_reclaim(other);
    return has_share_left(endpoint, which);
}

uint16_t chunk_take(struct endpoint *endpoint, size_t size)
{
    unsigned which = 0;

    while (size > classes[which].size)
        which++;
    if (!has_share_left(endpoint, which) && !make_room(endpoint, which))
        return NO_CHUNK;

    struct stock *stock = &stocks[which];
    endpoint->held[which]++;
    endpoint->chunks_held++;
    if (stock->spare)
        return stock->spares[--stock->spare];
    return (uint16_t)(classes[which].first + stock->touched++ * (classes[which].size / CHUNK_UNIT));
}

void chunk_give(struct endpoint *endpoint, uint16_t chunk)
{
    unsigned which = CHUNK_CLASSES - 1;

    while (chunk < classes[which].first)
        which--;
    endpoint->held[which]--;
    endpoint->chunks_held--;
    stocks[which].spares[stocks[which].spare++] = chunk;
}
