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
 * communicator match nothing. */
struct context_ring {
    uint32_t next;
    struct list owners; /* struct comm, in the order in which `next` will reach their contexts */
};

/* Sets `comm->context`, in constant amortised time. list_remove() of `comm->link` gives it back. There is always one
 * left, since there are more contexts than handles. */
static inline void network_context_claim(struct context_ring *ring, struct comm *comm)
{
    for (;;) {
        struct list *soonest = ring->owners.next;

        comm->context = ring->next;
        ring->next = ring->next + CONTEXT_STEP < CONTEXT_RESERVED ? ring->next + CONTEXT_STEP : CONTEXT_FIRST;
        if (soonest == &ring->owners || CONTAINER_OF(soonest, struct comm, link)->context != comm->context)
            break;
        list_remove(soonest);
        list_append(&ring->owners, soonest);
    }
    list_append(&ring->owners, &comm->link);
}

#endif
