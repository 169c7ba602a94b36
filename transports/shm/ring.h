#ifndef TRANSPORTS_SHM_RING_H
#define TRANSPORTS_SHM_RING_H

#include "transports/shm/endpoint.h"
#include "transports/shm/watching.h"

enum minimpi_result ring_send(void *argument, const struct minimpi_frame *frame);

/* Reads how far the peer has consumed, and frees that room. Returns whether there was any. */
bool ring_reclaim(struct endpoint *endpoint);

/* Rings our own doorbell if the peer has written a frame that we have not read, and returns whether it has. */
bool ring_announce_unread(struct endpoint *endpoint);

/* Takes back the frames that the peer has not read, with their chunks. */
void ring_abandon(struct endpoint *endpoint);

/* ---- Polling. It is inline, since a waiter does little else. ---- */

/* Each returns the number of frames that it has delivered. */
unsigned ring_drain(struct endpoint *endpoint, const struct slot *slot);
unsigned rings_answer_doorbell(struct shm *shm, unsigned word);

/* Marks a slot as full. It is never zero, and differs from that of the lap before in a ring of any length. */
static inline uint8_t ring_turn(uint64_t frame_number)
{
    _Static_assert(RING_SLOTS_MIN >= 2 && RING_SLOTS <= 128, "a lap changes a bit of the turn");
    return (uint8_t)(frame_number | 1);
}

static inline struct slot *lane_slot(struct lane lane, uint64_t frame_number)
{
    return &lane.slots[frame_number & lane.mask];
}

static inline union mark mark_of(const struct slot *slot)
{
    /* Pairs with the store in publish(). */
    return (union mark){.word = atomic_load_explicit(&slot->mark, memory_order_acquire)};
}

/* Returns the next unread slot, or NULL. */
static inline const struct slot *ring_peek(const struct endpoint *endpoint)
{
    uint64_t number = endpoint->received;
    const struct slot *slot = lane_slot(endpoint->in_lane, number);

    return mark_of(slot).turn == ring_turn(number) ? slot : NULL;
}

static inline unsigned rings_poll(struct shm *shm)
{
    unsigned count = 0;

    shm->was_refused = shm->has_late_room = false;
    if (UNLIKELY(shm->has_chores))
        watching_do_chores(shm);
    for (unsigned word = 0; word < shm->doorbell_words; word++)
        if (UNLIKELY(atomic_load_explicit(&shm->mailbox->doorbell[word], memory_order_relaxed)))
            count += rings_answer_doorbell(shm, word);
    for (unsigned i = 0; i < shm->watched_count; i++) {
        struct endpoint *endpoint = shm->watched[i];
        const struct slot *slot = ring_peek(endpoint);

        for (unsigned tail = endpoint->in_tail; UNLIKELY(tail > 0); tail--)
            __builtin_prefetch(lane_slot(endpoint->in_lane, endpoint->received + tail));
        if (slot)
            count += ring_drain(endpoint, slot);
    }
    shm->was_quiet = count == 0;
    return count;
}

#endif
