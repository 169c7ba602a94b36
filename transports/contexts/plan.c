#include "transports/contexts/plan.h"

#include "support/compiler.h"

#include <stdlib.h>

struct budget plan_budget(uint32_t limit, const struct adapter *adapter)
{
    if (!adapter)
        return (struct budget){limit, 1};
    return (struct budget){MIN(limit, adapter->free), adapter->sharing};
}

uint32_t plan_owner_count(struct budget budget, uint32_t ranks)
{
    return (uint32_t)MIN((uint64_t)budget.contexts * budget.sharing, ranks);
}

static int by_rank(const void *a, const void *b)
{
    const struct seat *first = a, *second = b;

    return (first->rank > second->rank) - (first->rank < second->rank);
}

static int by_place(const void *a, const void *b)
{
    const struct seat *first = a, *second = b;

    return first->place == second->place ? by_rank(a, b) : first->place > second->place ? 1 : -1;
}

/* Cuts the row of seats into groups of neighbours whose sizes differ by at most one. The lowest rank of each owns. */
void plan_make(struct seat *seats, uint32_t ranks, uint32_t owners)
{
    for (uint32_t rank = 0; rank < ranks; rank++)
        seats[rank].rank = rank;
    qsort(seats, ranks, sizeof *seats, by_place);
    for (uint64_t group = 0; group < owners; group++) {
        struct seat *first = seats + group * ranks / owners, *end = seats + (group + 1) * ranks / owners;
        uint32_t owner = UINT32_MAX;

        for (const struct seat *seat = first; seat < end; seat++)
            owner = MIN(owner, seat->rank);
        for (struct seat *seat = first; seat < end; seat++)
            seat->owner = owner;
    }
    qsort(seats, ranks, sizeof *seats, by_rank);
}
