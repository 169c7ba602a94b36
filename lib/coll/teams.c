#include "lib/coll/teams.h"

#include <stdlib.h>

static int entry(const struct rank_table *table, int index)
{
    return (int)rank_table_at(table, (uint32_t)index);
}

uint32_t teams_node_of(const struct group *group, int rank)
{
    return group->has_foreign ? 0 : launcher_node_of(peer_name(group_peer(group, rank)).rank);
}

/* `slots` is a hash table of the numbers of the nodes so far, plus one, with two slots for each rank. */
static uint32_t number_node(const struct group *group, int rank, struct rank_table *firsts, uint32_t slots[])
{
    uint32_t host = teams_node_of(group, rank), count = 2 * (uint32_t)group->size, slot = host % count;

    while (slots[slot] && teams_node_of(group, entry(firsts, (int)slots[slot] - 1)) != host)
        slot = (slot + 1) % count;
    if (!slots[slot]) {
        rank_table_append(firsts, (uint32_t)rank);
        slots[slot] = firsts->size;
    }
    return slots[slot] - 1;
}

static bool fill_placement(const struct group *group, struct placement *placement, uint32_t slots[])
{
    uint32_t own_host = teams_node_of(group, group->rank);

    placement->is_in_blocks = true;
    for (int rank = 0; rank < group->size; rank++) {
        uint32_t node = number_node(group, rank, &placement->firsts, slots);

        rank_table_append(&placement->nodes, node);
        if (teams_node_of(group, rank) == own_host)
            rank_table_append(&placement->locals, (uint32_t)rank);
        placement->is_in_blocks &= node == placement->firsts.size - 1;
        if (placement->nodes.is_out_of_memory || placement->firsts.is_out_of_memory ||
            placement->locals.is_out_of_memory)
            return false;
    }
    return true;
}

/* Returns NULL without memory. */
static struct placement *place(const struct group *group)
{
    struct placement *placement = calloc(1, sizeof *placement);
    uint32_t *slots = calloc(2 * (size_t)group->size, sizeof *slots);

    if (!placement || !slots || !fill_placement(group, placement, slots)) {
        placement_free(placement);
        placement = NULL;
    }
    free(slots);
    return placement;
}

const struct placement *teams_placement(struct group *group)
{
    return group->placement ? group->placement : (group->placement = place(group));
}

static int local_index(const struct placement *placement, int rank)
{
    int index = 0;

    while (entry(&placement->locals, index) != rank)
        index++;
    return index;
}

static struct comm view_of(int rank, int size)
{
    return (struct comm){.rank = rank, .size = size, .remote_size = size};
}

static const struct placement *find_placement(struct schedule *schedule)
{
    struct group *group = schedule->comm->group;

    if (!group->placement && !teams_placement(group))
        schedule_fail_to_choose(schedule);
    return group->placement;
}

bool teams_are_one(struct schedule *schedule)
{
    const struct placement *placement = find_placement(schedule);

    return placement && placement->firsts.size == 1;
}

bool teams_find(struct schedule *schedule, int root, struct teams *teams)
{
    struct comm *comm = schedule->comm;
    const struct op *op = schedule->reduction.op;
    const struct placement *placement = schedule->team || comm->size <= 2 ? NULL : find_placement(schedule);

    if (!placement)
        return false;

    int node_count = (int)placement->firsts.size;

    if (node_count == 1 || node_count == comm->size || (op && !op->is_commutative && !placement->is_in_blocks))
        return false;

    int node = entry(&placement->nodes, comm->rank), root_node = entry(&placement->nodes, root);
    int leader = root_node == node ? root : entry(&placement->firsts, node);

    teams->is_leader = leader == comm->rank;
    teams->node = (struct team){view_of(local_index(placement, comm->rank), (int)placement->locals.size),
                                comm,
                                &placement->locals,
                                local_index(placement, leader),
                                leader,
                                true};
    teams->leaders = (struct team){view_of(node, node_count), comm, &placement->firsts, root_node, root, false};
    return true;
}
