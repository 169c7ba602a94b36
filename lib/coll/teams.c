#include "lib/coll/teams.h"

#include <stdlib.h>

/* Where a group's members are. Nodes are numbered in the order of their first ranks. */
struct placement {
    int node_count, local_count;
    bool is_in_blocks; /* the ranks of each node are consecutive */
    int *firsts;       /* the first rank of each node */
    int *locals;       /* the ranks of this node */
    int nodes[];       /* by rank; the two lists follow */
};

static int compare_keys(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) - (*(const uint64_t *)left < *(const uint64_t *)right);
}

static bool is_one_job(const struct group *group)
{
    for (int rank = 0; rank < group->size; rank++)
        if (peer_name(group->members[rank]).job != own_job->id)
            return false;
    return true;
}

/* Gives each rank the first rank of its node. No launcher knows where the members of several jobs are, so they count
 * as one node. Returns false without memory. */
static bool find_firsts(const struct group *group, int firsts[])
{
    uint64_t *keys = malloc((size_t)group->size * sizeof *keys);
    bool is_known = is_one_job(group);

    if (!keys)
        return false;
    for (int rank = 0; rank < group->size; rank++) {
        uint64_t node = is_known ? launcher_node_of(peer_name(group->members[rank]).rank) : 0;

        keys[rank] = node << 32 | (uint32_t)rank;
    }
    qsort(keys, (size_t)group->size, sizeof *keys, compare_keys);
    for (int index = 0, first = 0; index < group->size; index++) {
        if (keys[index] >> 32 != keys[first] >> 32)
            first = index;
        firsts[(uint32_t)keys[index]] = (int)(uint32_t)keys[first];
    }
    free(keys);
    return true;
}

static struct placement *place(const struct group *group)
{
    /* The two lists have only one rank in common. */
    struct placement *placement = calloc(1, sizeof *placement + (2 * (size_t)group->size + 1) * sizeof(int));

    if (!placement || !find_firsts(group, placement->nodes)) {
        free(placement);
        return NULL;
    }
    int *nodes = placement->nodes;

    placement->firsts = nodes + group->size;
    placement->is_in_blocks = true;
    for (int rank = 0; rank < group->size; rank++) {
        if (nodes[rank] == rank) {
            placement->firsts[placement->node_count] = rank;
            nodes[rank] = placement->node_count++;
        } else {
            nodes[rank] = nodes[nodes[rank]];
        }
        placement->is_in_blocks &= nodes[rank] == placement->node_count - 1;
    }
    placement->locals = placement->firsts + placement->node_count;
    for (int rank = 0; rank < group->size; rank++)
        if (nodes[rank] == nodes[group->rank])
            placement->locals[placement->local_count++] = rank;
    return placement;
}

static int local_index(const struct placement *placement, int rank)
{
    int index = 0;

    while (placement->locals[index] != rank)
        index++;
    return index;
}

static struct comm view_of(int rank, int size)
{
    return (struct comm){.rank = rank, .size = size, .remote_size = size};
}

bool teams_find(struct schedule *schedule, int root, struct teams *teams)
{
    struct comm *comm = schedule->comm;
    const struct op *op = schedule->reduction.op;

    if (schedule->team || comm->size <= 2)
        return false;
    if (!comm->group->placement && !(comm->group->placement = place(comm->group))) {
        /* This rank cannot know what the others expect of it. A recording has sent nothing yet, and is refused. */
        if (!schedule->is_recording)
            coll_out_of_memory(schedule_call_name(schedule));
        schedule_fail(schedule, ERROR_NO_MEMORY());
        return false;
    }
    const struct placement *placement = comm->group->placement;

    if (placement->node_count == 1 || placement->node_count == comm->size ||
        (op && !op->is_commutative && !placement->is_in_blocks))
        return false;

    int node = placement->nodes[comm->rank];
    int leader = placement->nodes[root] == node ? root : placement->firsts[node];

    teams->is_leader = leader == comm->rank;
    teams->node = (struct team){view_of(local_index(placement, comm->rank), placement->local_count), comm,
                                placement->locals, local_index(placement, leader), leader};
    teams->leaders =
        (struct team){view_of(node, placement->node_count), comm, placement->firsts, placement->nodes[root], root};
    return true;
}
