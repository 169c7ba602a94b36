/* The first rank of every node comes first, then the second of every node, and so on. */
#include "lib/io/aggregators.h"

#include "lib/coll/teams.h"

#include <stdlib.h>

/* One core cannot fill a fast network or disk, and a few can. More would only make more messages. */
enum { DEFAULT_PER_NODE = 4 };

struct candidate {
    uint32_t key; /* first its node, and then its place on that */
    int rank;
};

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;

    return a->key != b->key ? compare_uint32(&a->key, &b->key) : a->rank - b->rank;
}

/* Returns how many the default takes. */
static int sort_candidates(struct candidate candidates[], const struct comm *comm)
{
    uint32_t place = 0, node = 0;
    int default_count = 0;

    for (int rank = 0; rank < comm->size; rank++)
        candidates[rank] = (struct candidate){teams_node_of(comm->group, rank), rank};
    qsort(candidates, (size_t)comm->size, sizeof *candidates, compare_candidates);
    for (int i = 0; i < comm->size; i++) {
        place = i > 0 && candidates[i].key == node ? place + 1 : 0;
        node = candidates[i].key;
        candidates[i].key = place;
        default_count += place < DEFAULT_PER_NODE;
    }
    qsort(candidates, (size_t)comm->size, sizeof *candidates, compare_candidates);
    return default_count;
}

int aggregators_choose(struct aggregators *aggregators, const struct comm *comm, int wanted)
{
    if (aggregators->ranks)
        return MPI_SUCCESS;

    struct candidate *candidates = calloc((size_t)comm->size, sizeof *candidates);
    if (!candidates)
        return ERROR_NO_MEMORY();

    int default_count = sort_candidates(candidates, comm), count = wanted ? MIN(wanted, comm->size) : default_count;
    *aggregators = (struct aggregators){calloc((size_t)MAX(count, 1), sizeof(int)), count, -1};
    for (int i = 0; aggregators->ranks && i < count; i++) {
        aggregators->ranks[i] = candidates[i].rank;
        if (candidates[i].rank == comm->rank)
            aggregators->own_index = i;
    }
    free(candidates);
    return aggregators->ranks ? MPI_SUCCESS : ERROR_NO_MEMORY();
}

void aggregators_clear(struct aggregators *aggregators)
{
    free(aggregators->ranks);
    aggregators->ranks = NULL;
}
