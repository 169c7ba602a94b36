/* Reading frames from the rings. */
#include "support/copy.h"
#include "transports/shm/doorbell.h"
#include "transports/shm/slots.h"

enum {
    ROOM_STEP = 32, /* slots that are given back together, or a sender that waits for room would slow each of them */
    CHUNK_HEAD = 8 * CACHE_LINE,
};

static COLD void follow_to_spare_ring(struct endpoint *endpoint, uint32_t spare)
{
    endpoint->in_lane =
        (struct lane){segment_spare_ring(&endpoint->shm->segment, endpoint->own_place, spare), RING_SLOTS - 1};
}

static inline void show_consumed(struct endpoint *endpoint)
{
    /* Pairs with the load in ring_reclaim(). */
    atomic_store_explicit(&endpoint->in->consumed, endpoint->received, memory_order_release);
}

static inline void wake_if_room_is_wanted(struct endpoint *endpoint)
{
    if (UNLIKELY(atomic_load_explicit(&endpoint->in->wants_room, memory_order_relaxed))) {
        atomic_store(&endpoint->in->wants_room, false);
        doorbell_wake(endpoint);
    }
}

/* The payload's first lines come while the frame is being matched, and the next slot while it is being copied. */
static inline void deliver_chunk(struct endpoint *endpoint, const struct slot *slot)
{
    union mark mark = mark_of(slot);
    const char *chunk = chunk_address(mark.chunk, endpoint->pool, endpoint->shm->pool);

    for (size_t i = 0; i < MIN(mark.size, CHUNK_HEAD); i += CACHE_LINE)
        __builtin_prefetch(chunk + i);
    if (mark.size >= BULK_COPY_MIN)
        __builtin_prefetch(lane_slot(endpoint->in_lane, endpoint->received + 1));
    endpoint->deliver(endpoint->peer, slot->bytes, mark.header_size, chunk, mark.size);
    chunk_note_read(endpoint, mark.chunk);
}

static NOINLINE void deliver_with_tail(struct endpoint *endpoint, const struct slot *slot)
{
    alignas(uint64_t) char bytes[TAILED_MAX + 2 * MINIMPI_HEADER_MAX];
    union mark mark = mark_of(slot);
    unsigned tail = endpoint->in_tail = tail_length(mark.header_size, mark.size);
    uint64_t first = endpoint->received;

    for (unsigned i = 0; i <= tail; i++)
        memcpy(bytes + (size_t)i * MINIMPI_HEADER_MAX, lane_slot(endpoint->in_lane, first + i)->bytes,
               MINIMPI_HEADER_MAX);
    endpoint->deliver(endpoint->peer, slot->bytes, mark.header_size, bytes + mark.header_size, mark.size);
    endpoint->received += tail;
    if (first / ROOM_STEP != endpoint->received / ROOM_STEP)
        show_consumed(endpoint);
}

/* Whether the next poll will follow at once, unless this frame ends the application's wait. */
static inline bool is_polled_closely(const struct endpoint *endpoint)
{
    return endpoint->is_watched &&
           __atomic_load_n(&endpoint->shm->mailbox->attendance, __ATOMIC_RELAXED) == MINIMPI_POLLING;
}

/* Delivers `slot` and those after it, at most one ring's worth: all that was there when the poll began.
 *
 * A waiting application gets its turn earlier in two cases. After a reply, or a frame that ends a quiet time, the next
 * slot is likely to be empty or being written, and looking at it would put a cache miss before our answer. After a
 * chunk, the next one may be for a receive that is about to be posted, and taking it now would cost a second copy. */
NOINLINE unsigned ring_drain(struct endpoint *endpoint, const struct slot *slot)
{
    unsigned count = 0;
    bool may_pause;

    do {
        union mark mark = mark_of(slot);
        size_t header_size = mark.header_size, size = mark.size;
        bool is_whole = fits_in_slot(header_size, size), has_chunk = !is_whole && mark.chunk != CHUNK_TAIL;

        endpoint->in_tail = 0;
        may_pause = has_chunk || mark.receipts > 0 || endpoint->shm->was_quiet;
        if (mark.receipts > 0) {
            /* We are likely to answer, as we did before, so the wait for those lines can overlap the work until then.
             */
            fetch_slots(endpoint, endpoint->sent, endpoint->out_tail);
            reclaim_to(endpoint, endpoint->receipts += mark.receipts);
        }
        if (is_whole)
            endpoint->deliver(endpoint->peer, slot->bytes, header_size, slot->bytes + header_size, size);
        else if (!has_chunk)
            deliver_with_tail(endpoint, slot);
        else if (header_size > 0)
            deliver_chunk(endpoint, slot);
        else
            follow_to_spare_ring(endpoint, mark.chunk);
        if (++endpoint->received % ROOM_STEP == 0 || has_chunk)
            show_consumed(endpoint);
    } while (++count < RING_SLOTS && !(may_pause && is_polled_closely(endpoint)) && (slot = ring_peek(endpoint)));
    show_consumed(endpoint);
    /* The processor may still let the load of wants_room overtake the store above: see watching.h. */
    atomic_signal_fence(memory_order_seq_cst);
    wake_if_room_is_wanted(endpoint);
    return count;
}

static unsigned answer_place(struct shm *shm, uint32_t place)
{
    struct endpoint *endpoint = shm->endpoints[place];

    if (!endpoint && place < shm->host->local_size)
        endpoint = endpoint_accept(shm, place);

    const struct slot *slot = endpoint && endpoint->in ? ring_peek(endpoint) : NULL;
    if (!slot)
        return 0;
    unsigned count = ring_drain(endpoint, slot);
    if (!endpoint->is_watched)
        watching_note_frames(endpoint, count);
    return count;
}

NOINLINE unsigned rings_answer_doorbell(struct shm *shm, unsigned word)
{
    unsigned count = 0;

    /* Pairs with doorbell_set(): the frames that were announced are visible. */
    for (uint64_t bits = atomic_exchange(&shm->mailbox->doorbell[word], 0); bits; bits &= bits - 1)
        for (uint32_t place = 64 * word + __builtin_ctzll(bits); place < shm->places; place += DOORBELL_BITS)
            count += answer_place(shm, place);
    return count;
}

bool ring_announce_unread(struct endpoint *endpoint)
{
    if (!ring_peek(endpoint))
        return false;
    doorbell_set(endpoint->shm->mailbox, endpoint->place);
    return true;
}
