#include "lib/coll/algorithms.h"

/* Returns false, having done nothing, if there is no arena. */
static inline bool meet_in_arena(struct schedule *schedule, int root)
{
    static const struct cursor nothing;
    struct arena *arena = arena_find(schedule, 0);

    if (choose(CHOICE_BARRIER, arena ? IN_ARENA : 0, schedule->comm->size, 0) != NODE_TREE)
        return false;
    node_reduce_whole(schedule, arena, &nothing, &nothing, root);
    return true;
}

/* After the round at distance d a rank has heard, at first or second hand, from the 2d - 1 ranks before it. */
static void disseminate(struct schedule *schedule)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;

    for (int distance = 1; distance < size; distance = doubled(distance, size)) {
        schedule_send(schedule, rank_after(rank, distance, size), NO_DATA);
        schedule_receive_and_wait(schedule, rank_before(rank, distance, size), NO_DATA);
    }
}

/* Afterwards the root has heard from every rank. */
static void report_to_root(struct schedule *schedule, int root)
{
    struct tree tree;

    if (meet_in_arena(schedule, root))
        return;
    tree_build(schedule->comm, root, &tree);
    for (int child = tree.child_count - 1; child >= 0; child--)
        schedule_receive_and_wait(schedule, tree.children[child].root, NO_DATA);
    if (tree.parent >= 0)
        schedule_send_and_wait(schedule, tree.parent, NO_DATA);
}

/* Returns false, having added no step, where teams do not apply. */
static NOINLINE bool barrier_by_nodes(struct schedule *schedule)
{
    struct teams teams;

    if (!teams_find(schedule, 0, &teams))
        return false;
    schedule_enter_team(schedule, &teams.node);
    report_to_root(schedule, teams.node.root);
    schedule_leave_team(schedule);
    if (teams.is_leader) {
        schedule_enter_team(schedule, &teams.leaders);
        disseminate(schedule);
        schedule_leave_team(schedule);
    }
    bcast_in_team(schedule, &teams.node, NO_DATA);
    return true;
}

void barrier_steps(struct schedule *schedule)
{
    if ((!teams_are_possible() || !barrier_by_nodes(schedule)) && !meet_in_arena(schedule, ALL_RANKS))
        disseminate(schedule);
}

static inline void barrier_anywhere(struct schedule *schedule)
{
    if (LIKELY(!comm_is_inter(schedule->comm))) {
        barrier_steps(schedule);
        return;
    }
    schedule_enter_group(schedule);
    barrier_steps(schedule);
    schedule_leave_group(schedule);
    swap_across(schedule, NO_DATA, NO_DATA);
    bcast_in_group(schedule, NO_DATA);
}

static int internal_barrier(struct comm *comm, enum form form)
{
    struct schedule schedule;

    schedule_init(&schedule, comm, form);
    barrier_anywhere(&schedule);
    return schedule_close(&schedule, MPI_SUCCESS);
}

int coll_barrier(struct comm *comm)
{
    return internal_barrier(comm, FORM_BLOCKING);
}

int coll_final_barrier(struct comm *comm)
{
    return internal_barrier(comm, FORM_FINAL);
}

static int barrier(struct schedule *schedule)
{
    schedule_set_kind(schedule, COLLECTIVE_BARRIER);
    barrier_anywhere(schedule);
    return MPI_SUCCESS;
}

#include "api/coll/barrier.inc"
