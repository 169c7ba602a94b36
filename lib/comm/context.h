/* Contexts, which keep the messages of communicators apart. A communicator owns four in a row: one for each plane, one
 * for the leaders of an MPI_Intercomm_create that has it as peer_comm, and one for the collectives of its `local`. */
#ifndef LIB_COMM_CONTEXT_H
#define LIB_COMM_CONTEXT_H

#include "lib/comm/comm.h"

enum { CONTEXT_OF_LEADERS = 2, CONTEXT_OF_LOCAL = 3 - PLANE_COLLECTIVE, CONTEXT_STEP = 4 };
enum { CONTEXT_WORLD = 0, CONTEXT_SELF = CONTEXT_STEP, CONTEXT_FIRST = 2 * CONTEXT_STEP };

/* No communicator owns this context or a higher one. Processes that share no communicator meet there. */
#define CONTEXT_RESERVED UINT32_C(0x80000000)

/* The first of the four that this one is among, which is its communicator's `context`. */
static inline uint32_t context_base(uint32_t context)
{
    return context - context % CONTEXT_STEP;
}

/* Also true for the collectives of `local`, and for partitioned requests. */
static inline bool context_is_collective(uint32_t context)
{
    return context % 2 == PLANE_COLLECTIVE;
}

static inline bool context_is_of_local(uint32_t context)
{
    return context % CONTEXT_STEP == CONTEXT_OF_LOCAL + PLANE_COLLECTIVE;
}

/* Hands contexts out in turn, so that one is used again only after all the others, and the stray messages of a freed
 * communicator match nothing. A ticket is a context with the number of the lap above it, so tickets only grow. */
struct context_ring {
    uint32_t next, lap;
    struct list owners; /* struct comm, in the order in which `next` will reach their contexts */
};

static inline uint64_t context_ticket(const struct context_ring *ring, uint32_t context)
{
    return (uint64_t)(ring->lap + (context < ring->next)) << 32 | context;
}

/* The ticket at which the ring will next meet a context that is in use. */
static inline uint64_t context_soonest_owned(const struct context_ring *ring)
{
    if (list_is_empty(&ring->owners))
        return UINT64_MAX;
    return context_ticket(ring, CONTAINER_OF(ring->owners.next, struct comm, link)->context);
}

/* Moves on to just after `ticket`, which is `owner`'s. */
static inline void context_pass(struct context_ring *ring, uint64_t ticket, struct list *owner)
{
    bool is_last = (uint32_t)ticket + CONTEXT_STEP == CONTEXT_RESERVED;

    ring->next = is_last ? CONTEXT_FIRST : (uint32_t)ticket + CONTEXT_STEP;
    ring->lap = (uint32_t)(ticket >> 32) + is_last;
    list_append(&ring->owners, owner);
}

/* Moves on to the first free context whose ticket is at least `least`, in constant amortised time. There is always one,
 * since there are more contexts than handles. */
static inline void context_skip_to(struct context_ring *ring, uint64_t least)
{
    for (;;) {
        uint64_t owned = context_soonest_owned(ring);
        struct list *owner = ring->owners.next;

        least = MAX(least, context_ticket(ring, ring->next));
        if (least < owned)
            break;
        list_remove(owner);
        context_pass(ring, owned, owner);
    }
    ring->next = (uint32_t)least;
    ring->lap = (uint32_t)(least >> 32);
}

/* Sets `comm->context` as context_skip_to() finds it, and returns its ticket. list_remove() of `comm->link` gives it
 * back. */
static inline uint64_t context_claim(struct context_ring *ring, struct comm *comm, uint64_t least)
{
    context_skip_to(ring, least);

    uint64_t ticket = context_ticket(ring, ring->next);

    comm->context = comm->common_context = ring->next;
    context_pass(ring, ticket, &comm->link);
    return ticket;
}

#endif
