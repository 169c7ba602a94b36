/* Writing frames to a ring of cache-line slots, which has no other writer. */
#include "support/copy.h"
#include "transports/shm/doorbell.h"
#include "transports/shm/slots.h"

enum { FETCH_AHEAD = 2 /* frames */ };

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

static inline struct slot *next_slot(const struct endpoint *endpoint)
{
    return lane_slot(endpoint->out_lane, endpoint->sent);
}

/* Finishes a slot whose payload is in place. The receiver is polling it, and if that takes the line back between two of
 * our stores, the message needs another trip between the cores. So they are few, and none to another line is among
 * them. */
static ALWAYS_INLINE void publish(struct endpoint *endpoint, struct slot *slot, const void *header, size_t header_size,
                                  size_t size, uint64_t chunk, unsigned tail)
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
    endpoint->sent = sent + 1 + tail;
    endpoint->reported += receipts;
    endpoint->out_tail = tail;
    /* The processor may still let the load below overtake that store: see watching.h. */
    atomic_signal_fence(memory_order_seq_cst);
    /* In a burst, start to fetch a later slot, so that the misses overlap. The receiver is not polling that one yet. */
    if (receipts == 0)
        fetch_slots(endpoint, endpoint->sent + FETCH_AHEAD * (1 + (uint64_t)tail), tail);
    if (UNLIKELY(!atomic_load_explicit(&endpoint->out->is_watched, memory_order_relaxed)))
        doorbell_announce(endpoint);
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
        publish(endpoint, next_slot(endpoint), NULL, 0, UINT16_MAX, spare, 0);
        endpoint->out_lane =
            (struct lane){segment_spare_ring(&endpoint->shm->segment, endpoint->place, spare), RING_SLOTS - 1};
        endpoint->capacity = RING_SLOTS;
    }
    return true;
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

static inline bool would_pass_half(const struct endpoint *endpoint, unsigned tail)
{
    return endpoint->sent + tail - endpoint->reclaimed >= endpoint->capacity / 2;
}

/* Tails keep to half of the ring, so that it still holds many frames for a receiver that is away. One that stays behind
 * is not asked at each frame how far it is, which would take that line from it each time. */
static inline bool has_room_for_tail(struct endpoint *endpoint, unsigned tail)
{
    if (would_pass_half(endpoint, tail) && endpoint->sent >= endpoint->next_room_look) {
        ring_reclaim(endpoint);
        endpoint->next_room_look = endpoint->sent + endpoint->capacity / 4;
    }
    return !would_pass_half(endpoint, tail);
}

/* The receiver learns where a chunk is only from the slot, and so waits for one line after the other. The lines of a
 * tail come side by side. */
static bool send_with_tail(struct endpoint *endpoint, const struct minimpi_frame *frame)
{
    alignas(uint64_t) char packed[TAILED_MAX];
    size_t header_size = frame->header_size, size = frame->size, done = MINIMPI_HEADER_MAX - header_size;
    unsigned tail = tail_length(header_size, size);
    const char *data = frame->pack ? packed : frame->data;

    if (!has_room_for_tail(endpoint, tail))
        return false;
    if (frame->pack)
        frame->pack((void *)frame->data, packed, size);
    fetch_slots(endpoint, endpoint->sent, tail);
    for (uint64_t number = endpoint->sent + 1; done < size; number++, done += MINIMPI_HEADER_MAX) {
        struct slot *slot = lane_slot(endpoint->out_lane, number);

        copy_short(slot->bytes, data + done, MIN(size - done, MINIMPI_HEADER_MAX));
        /* Or the turn of two laps ago would make the slot seem full in the next. */
        atomic_store_explicit(&slot->mark, ring_turn(number), memory_order_relaxed);
    }
    copy_short(next_slot(endpoint)->bytes + header_size, data, MINIMPI_HEADER_MAX - header_size);
    publish(endpoint, next_slot(endpoint), frame->header, header_size, size, CHUNK_TAIL, tail);
    return true;
}

static NOINLINE enum minimpi_result send_any(struct endpoint *endpoint, const struct minimpi_frame *frame)
{
    if (!fits_in_slot(frame->header_size, frame->size) && frame->size <= TAILED_MAX && send_with_tail(endpoint, frame))
        return MINIMPI_DONE;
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
    publish(endpoint, slot, frame->header, frame->header_size, frame->size, chunk.name, 0);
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
    publish(endpoint, slot, header, header_size, size, 0, 0);
    return MINIMPI_DONE;
}

void ring_abandon(struct endpoint *endpoint)
{
    struct shm *shm = endpoint->shm;

    /* A peer that is given up may still run, and must not find these frames once their chunks hold others. */
    for (uint64_t i = endpoint->reclaimed; i < endpoint->sent; i++)
        atomic_fetch_and(&lane_slot(endpoint->out_lane, i)->mark, ~(uint64_t)UINT8_MAX); /* the turn */
    shm->has_late_room |= reclaim_to(endpoint, endpoint->sent) && shm->was_refused;
}
