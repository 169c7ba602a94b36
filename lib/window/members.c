#include "lib/window/members.h"

#include "lib/coll/algorithms.h"
#include "support/capacity.h"

#include <stdlib.h>

static uint32_t node_of(const struct comm *comm, int rank)
{
    return launcher_node_of(peer_name(comm_peer(comm, rank)).rank);
}

/* Narrows a schedule to this node's ranks, and returns false if this is the only one. */
static bool enter_node(struct schedule *schedule, struct teams *teams)
{
    const struct comm *comm = schedule->comm;

    if (!teams_are_possible() || comm->group->has_foreign || comm->size == 1)
        return true;
    /* Without teams, all ranks are on one node or each is on its own. */
    if (!teams_find(schedule, 0, teams))
        return node_of(comm, 0) == node_of(comm, 1);
    schedule_enter_team(schedule, &teams->node);
    return true;
}

static int leave_node(struct schedule *schedule)
{
    if (schedule->team)
        schedule_leave_team(schedule);
    return schedule_close(schedule, MPI_SUCCESS);
}

int members_allocate(struct window *window, size_t largest_key)
{
    struct schedule schedule;
    struct teams teams;

    schedule_init(&schedule, window->comm, FORM_BLOCKING);
    window->member_count = enter_node(&schedule, &teams) ? schedule.comm->size : 1;
    TRY(leave_node(&schedule));
    window->member_size = sizeof(struct member) + round_up(largest_key, alignof(struct member));
    window->members = calloc((size_t)window->member_count, window->member_size);
    return window->members ? MPI_SUCCESS : ERROR_NO_MEMORY();
}

int members_gather(struct window *window, const struct memory_key *own_key)
{
    struct cursor bytes = cursor_of_bytes(window->members, (size_t)window->member_count * window->member_size);
    struct blocks all = blocks_of_size(bytes, window->member_size);
    struct schedule schedule;
    struct teams teams;

    schedule_init(&schedule, window->comm, FORM_BLOCKING);
    bool is_alone = !enter_node(&schedule, &teams);
    struct member *own = member_at(window, is_alone ? 0 : schedule.comm->rank);

    own->rank = window->comm->rank;
    own->size = (uint64_t)window->size;
    own->unit = (uint64_t)window->unit;
    own->cgroup = window_allocates(window->flavor) && window->size > 0 ? capacity_group() : 0;
    own->key_size = own_key->size;
    memcpy(own->key, own_key->bytes, own_key->size);
    if (!is_alone)
        allgather_steps(&schedule, &all, -1);
    return leave_node(&schedule);
}

static int compare_to_member(const void *rank, const void *member)
{
    int64_t left = *(const int *)rank, right = ((const struct member *)member)->rank;

    return (left > right) - (left < right);
}

const struct member *member_of(const struct window *window, int rank)
{
    if (window->member_count == window->rank_count)
        return member_at(window, rank);
    return bsearch(&rank, window->members, (size_t)window->member_count, window->member_size, compare_to_member);
}
