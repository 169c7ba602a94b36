/* Frames: single-writer rings of cache-line slots. */
#include "transports/shm/ring.h"
#include "support/copy.h"
#include "transports/shm/doorbell.h"

enum {
    FETCH_AHEAD = 2, /* slots */
    ROOM_STEP = 32,  /* slots that are given back together, or a sender that waits for room would slow each of them */
    CHUNK_HEAD = 8 * CACHE_LINE,
};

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

bool ring_reclaim(struct endpoint *endpoint)
{
    /* Pairs with the store in show_consumed(): the peer has finished reading what it counts. */
    bool has_room = reclaim_to(endpoint, atomic_load_explicit(&endpoint->out->consumed, memory_order_acquire));

    endpoint->shm->has_late_room |= has_room && endpoint->shm->was_refused;
    return has_room;
}

static inline bool is_full(const struct endpoint *endpoint)
{
    return endpoint->sent - endpoint->reclaimed == endpoint->capacity;
}

static inline bool fits_in_slot(size_t header_size, size_t size)
{
    return header_size + size <= MINIMPI_HEADER_MAX;
}

static inline struct slot *next_slot(const struct endpoint *endpoint)
{
    return lane_slot(endpoint->out_lane, endpoint->sent);
}

/* Finishes a slot whose payload is in place. The receiver is polling it, and if that takes the line back between two of
 * our stores, the message needs another trip between the cores. So they are few, and none to another line is among
 * them. */
static ALWAYS_INLINE void publish(struct endpoint *endpoint, struct slot *slot, const void *header, size_t header_size,
                                  size_t size, uint64_t chunk)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the order of a mark's members");
    uint64_t sent = endpoint->sent, receipts = MIN(endpoint->received - endpoint->reported, RECEIPTS_MAX);

    /* Word by word, as it was written, since a wider load would stall. */
#pragma GCC unroll 7
    for (size_t i = 0; i < MINIMPI_HEADER_MAX && i < header_size; i += sizeof(uint64_t))
        memcpy(slot->bytes + i, (const char *)header + i, sizeof(uint64_t));
    /* Pairs with the load in mark_of(): whoever sees the turn sees the frame. */
    atomic_store_explicit(&slot->mark, ring_turn(sent) | header_size << 8 | size << 16 | chunk << 32 | receipts << 54,
                          memory_order_release);
    endpoint->sent = sent + 1;
    endpoint->reported += receipts;
    /* The processor may still let the load below overtake that store: see watching.h. */
    atomic_signal_fence(memory_order_seq_cst);
    /* In a burst, start to fetch a later slot, so that the misses overlap. The receiver is not polling that one yet. */
    if (receipts == 0)
        prefetch_to_write(lane_slot(endpoint->out_lane, endpoint->sent + FETCH_AHEAD));
    if (UNLIKELY(!atomic_load_explicit(&endpoint->out->is_watched, memory_order_relaxed)))
        doorbell_announce(endpoint);
}

static inline char *chunk_address(uint32_t name, char *sender_pool, char *receiver_pool)
{
    return (name & CHUNK_RETURNED ? receiver_pool : sender_pool) + (size_t)(name & CHUNK_NUMBER) * CHUNK_UNIT;
}

static enum minimpi_result refuse(struct shm *shm)
{
    shm->was_refused = true;
    return MINIMPI_RETRY;
}

/* For a full ring. Its last slot either names a spare ring, or holds frames from now on. Returns false if that has been
 * decided before. */
static bool lengthen(struct endpoint *endpoint)
{
    if (endpoint->capacity > endpoint->out_lane.mask)
        return false;
    endpoint->capacity++;

    unsigned spare = atomic_fetch_add_explicit(&endpoint->mailbox->spare_rings_asked, 1, memory_order_relaxed);
    if (spare < SPARE_RINGS) {
        publish(endpoint, next_slot(endpoint), NULL, 0, UINT16_MAX, spare);
        endpoint->out_lane =
            (struct lane){segment_spare_ring(&endpoint->shm->segment, endpoint->place, spare), RING_SLOTS - 1};
        endpoint->capacity = RING_SLOTS;
    }
    return true;
}

static COLD void follow_to_spare_ring(struct endpoint *endpoint, uint32_t spare)
{
    endpoint->in_lane =
        (struct lane){segment_spare_ring(&endpoint->shm->segment, endpoint->own_place, spare), RING_SLOTS - 1};
}

/* Packing writes in small steps, each of which would wait for its line unless the chunk is warm. */
static void fill_payload(struct store_choice *choice, bool is_warm, char *payload, const struct minimpi_frame *frame)
{
    static alignas(CACHE_LINE) char packed[PAYLOAD_MAX];

    if (!frame->pack) {
        shared_store(choice, payload, frame->data, frame->size);
    } else if ((is_warm || frame->size < STREAMED_MIN) && shared_store_skip(choice, frame->size)) {
        frame->pack((void *)frame->data, payload, frame->size);
    } else {
        frame->pack((void *)frame->data, packed, frame->size);
        shared_store(choice, payload, packed, frame->size);
    }
}

static NOINLINE enum minimpi_result send_any(struct endpoint *endpoint, const struct minimpi_frame *frame)
{
    if (is_full(endpoint) && !ring_reclaim(endpoint) && !lengthen(endpoint))
        return refuse(endpoint->shm);

    struct slot *slot = next_slot(endpoint);
    char *payload = slot->bytes + frame->header_size;
    struct chunk chunk = {0, false};

    if (!fits_in_slot(frame->header_size, frame->size)) {
        chunk = chunk_take(endpoint, frame->size);
        if (chunk.name == NO_CHUNK)
            return refuse(endpoint->shm);
        if (chunk.name <= CHUNK_NUMBER)
            endpoint->chunks[endpoint->sent % RING_SLOTS] = chunk.name;
        payload = chunk_address(chunk.name, endpoint->shm->pool, endpoint->pool);
    }
    fill_payload(&endpoint->stores[chunk.is_warm], chunk.is_warm, payload, frame);
    publish(endpoint, slot, frame->header, frame->header_size, frame->size, chunk.name);
    return MINIMPI_DONE;
}

enum minimpi_result ring_send(void *argument, const struct minimpi_frame *frame)
{
    struct endpoint *endpoint = argument;
    struct slot *slot = next_slot(endpoint);
    const void *header = frame->header;
    size_t header_size = frame->header_size, size = frame->size;

    if (UNLIKELY(is_full(endpoint) || frame->pack || !fits_in_slot(header_size, size)))
        return send_any(endpoint, frame);
    copy_short(slot->bytes + header_size, frame->data, size);
    publish(endpoint, slot, header, header_size, size, 0);
    return MINIMPI_DONE;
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

/* Whether the next poll will follow at once, unless this frame ends the application's wait. */
static inline bool is_polled_closely(const struct endpoint *endpoint)
{
    return endpoint->is_watched &&
           __atomic_load_n(&endpoint->shm->mailbox->attendance, __ATOMIC_RELAXED) == MINIMPI_POLLING;
}

static inline void show_consumed(struct endpoint *endpoint)
{
    /* Pairs with the load in ring_reclaim(). */
    atomic_store_explicit(&endpoint->in->consumed, endpoint->received, memory_order_release);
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
        bool has_chunk = !fits_in_slot(header_size, size);

        may_pause = has_chunk || mark.receipts > 0 || endpoint->shm->was_quiet;
        if (mark.receipts > 0) {
            /* We are likely to answer, so the wait for that slot's line can overlap the work until then. */
            prefetch_to_write(next_slot(endpoint));
            reclaim_to(endpoint, endpoint->receipts += mark.receipts);
        }
        if (!has_chunk)
            endpoint->deliver(endpoint->peer, slot->bytes, header_size, slot->bytes + header_size, size);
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

void ring_abandon(struct endpoint *endpoint)
{
    struct shm *shm = endpoint->shm;

    /* A peer that is given up may still run, and must not find these frames once their chunks hold others. */
    for (uint64_t i = endpoint->reclaimed; i < endpoint->sent; i++)
        atomic_fetch_and(&lane_slot(endpoint->out_lane, i)->mark, ~(uint64_t)UINT8_MAX); /* the turn */
    shm->has_late_room |= reclaim_to(endpoint, endpoint->sent) && shm->was_refused;
}
