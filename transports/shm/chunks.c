/* This rank's pool of payload chunks. Only this rank allocates from it, so that takes no atomics: a chunk is free again
 * when the frame that points to it is known to be consumed.
 *
 * A chunk's lines move to the core that reads them, and must move back before the next write. Where payloads go both
 * ways, that trip can carry one too: so the chunk is lent to the receiver, whose next frame returns it. A loan may
 * never come back, so at most half of the pool is lent, and none of it to another job. */
#include "transports/shm/chunks.h"
#include "transports/shm/ring.h"

#ifdef SHM_TINY_RINGS
#define CHUNKS(count) 8
#else
#define CHUNKS(count) (count)
#endif

static const struct chunk_class {
    uint32_t size;
    uint16_t count, first; /* `first` is in CHUNK_UNITs */
} classes[CHUNK_CLASSES] = {
    {256, CHUNKS(1024), 0},
    {2048, CHUNKS(384), 1024},
    {8192, CHUNKS(128), 4096},
    {PAYLOAD_MAX, CHUNKS(64), 8192},
};

static struct stock *stock_of(const struct endpoint *endpoint, unsigned side, unsigned which)
{
    return &endpoint->shm->stocks[side * CHUNK_CLASSES + which];
}

/* Another job maps only the first. */
static unsigned side_of(const struct endpoint *endpoint)
{
    return endpoint->place < endpoint->shm->host->local_size
               ? atomic_load_explicit(&endpoint->mailbox->side, memory_order_relaxed)
               : 0;
}

/* A peer may hold less than half of what is left, so that several slow ones still leave chunks for the others. */
static bool has_share_left(const struct endpoint *endpoint, const struct stock *stock, unsigned which)
{
    return 2 * endpoint->held[which] < classes[which].count - stock->touched + stock->spare[false] + stock->spare[true];
}

static bool make_room(struct endpoint *endpoint, const struct stock *stock, unsigned which)
{
    if (ring_reclaim(endpoint) && has_share_left(endpoint, stock, which))
        return true;
    for (struct endpoint *other = endpoint->shm->first; other; other = other->next)
        if (other != endpoint && other->held[which])
            ring_reclaim(other);
    return has_share_left(endpoint, stock, which);
}

static struct chunk take_from_stock(struct stock *stock, unsigned side, unsigned which)
{
    bool is_warm = stock->spare[true] > 0;

    if (stock->spare[is_warm])
        return (struct chunk){stock->spares[is_warm][--stock->spare[is_warm]], is_warm};
    return (struct chunk){
        side * SIDE_UNITS + classes[which].first + stock->touched++ * (classes[which].size / CHUNK_UNIT), false};
}

static bool may_lend(const struct endpoint *endpoint, const struct stock *stock, unsigned which)
{
    const struct shm *shm = endpoint->shm;

    return endpoint->loans[which].lent < LOANS_MAX && stock->lent < classes[which].count / 2 &&
           endpoint->place < shm->host->local_size && endpoint->mailbox != shm->mailbox;
}

struct chunk chunk_take(struct endpoint *endpoint, size_t size)
{
    unsigned which = 0, side = side_of(endpoint);

    while (size > classes[which].size)
        which++;

    struct stock *stock = stock_of(endpoint, side, which);
    struct loans *loans = &endpoint->loans[which];
    if (!loans->borrowed && !has_share_left(endpoint, stock, which) && !make_room(endpoint, stock, which))
        return (struct chunk){NO_CHUNK, false};

    bool is_answer = loans->answers > 0;
    loans->answers -= is_answer;
    if (loans->borrowed)
        return (struct chunk){loans->chunks[--loans->borrowed] | CHUNK_RETURNED, true};

    struct chunk chunk = take_from_stock(stock, side, which);
    if (is_answer && may_lend(endpoint, stock, which)) {
        chunk.name |= CHUNK_LENT;
        loans->lent++;
        stock->lent++;
    } else {
        endpoint->held[which]++;
        endpoint->chunks_held++;
    }
    return chunk;
}

static unsigned class_of(uint32_t chunk)
{
    unsigned which = CHUNK_CLASSES - 1;

    while (chunk % SIDE_UNITS < classes[which].first)
        which--;
    return which;
}

void chunk_give(struct endpoint *endpoint, uint32_t chunk)
{
    unsigned which = class_of(chunk);
    struct stock *stock = stock_of(endpoint, chunk / SIDE_UNITS, which);

    endpoint->held[which]--;
    endpoint->chunks_held--;
    stock->spares[false][stock->spare[false]++] = chunk;
}

void chunk_note_read(struct endpoint *endpoint, uint32_t name)
{
    uint32_t chunk = name & CHUNK_NUMBER;
    unsigned which = class_of(chunk);
    struct loans *loans = &endpoint->loans[which];

    loans->answers += loans->answers < LOANS_MAX;
    if (name & CHUNK_LENT && loans->borrowed < LOANS_MAX) {
        loans->chunks[loans->borrowed++] = chunk;
    } else if (name & CHUNK_RETURNED && loans->lent > 0) {
        struct stock *stock = stock_of(endpoint, chunk / SIDE_UNITS, which);

        loans->lent--;
        stock->lent--;
        stock->spares[true][stock->spare[true]++] = chunk;
    }
}
