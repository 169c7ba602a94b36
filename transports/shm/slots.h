/* What the two ends of a ring have in common. A payload lies beside its header, or runs on through the frame's *tail*
 * of further slots, or lies in a chunk. */
#ifndef TRANSPORTS_SHM_SLOTS_H
#define TRANSPORTS_SHM_SLOTS_H

#include "transports/shm/ring.h"

static inline bool reclaim_to(struct endpoint *endpoint, uint64_t consumed)
{
    if (consumed <= endpoint->reclaimed)
        return false;
    for (uint64_t i = endpoint->reclaimed; endpoint->chunks_held && i < consumed; i++) {
        uint32_t *chunk = &endpoint->chunks[i % RING_SLOTS];

        if (*chunk != NO_CHUNK)
            chunk_give(endpoint, *chunk);
        *chunk = NO_CHUNK;
    }
    endpoint->reclaimed = consumed;
    return true;
}

static inline bool fits_in_slot(size_t header_size, size_t size)
{
    return header_size + size <= MINIMPI_HEADER_MAX;
}

static inline unsigned tail_length(size_t header_size, size_t size)
{
    return (unsigned)(header_size + size - 1) / MINIMPI_HEADER_MAX;
}

static inline char *chunk_address(uint32_t name, char *sender_pool, char *receiver_pool)
{
    return (name & CHUNK_RETURNED ? receiver_pool : sender_pool) + (size_t)(name & CHUNK_NUMBER) * CHUNK_UNIT;
}

/* Starts to take the lines that a frame will be written to. */
static inline void fetch_slots(const struct endpoint *endpoint, uint64_t first, unsigned tail)
{
    prefetch_to_write(lane_slot(endpoint->out_lane, first));
    for (; UNLIKELY(tail > 0); tail--)
        prefetch_to_write(lane_slot(endpoint->out_lane, first + tail));
}

#endif
