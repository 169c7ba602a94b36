#include "lib/coll/algorithms.h"

static void bcast_flat(struct schedule *schedule, struct cursor data, int root)
{
    int size = schedule->comm->size;
    struct arena *arena = arena_find(schedule, length_of(data));
    enum algorithm algorithm = choose(CHOICE_BCAST, arena ? IN_ARENA : 0, size, length_of(data));
    struct tree tree;

    if (algorithm == NODE_TREE) {
        node_bcast(schedule, arena, data, root);
        return;
    }
    tree_build(schedule->comm, root, &tree);
    /* Dividing moves the message twice, whatever the number of ranks; the tree moves it once for each level. */
    if (algorithm == DIVIDED) {
        struct blocks blocks = blocks_dividing(data, size, CACHE_LINE);

        tree_scatter(schedule, &tree, &blocks, blocks_range(&blocks, tree.own.first, tree.own.end));
        allgather_steps(schedule, &blocks, root);
        return;
    }
    if (tree.parent >= 0)
        schedule_receive_and_wait(schedule, tree.parent, data);
    for (int child = 0; child < tree.child_count; child++)
        schedule_send(schedule, tree.children[child].root, data);
    schedule_wait(schedule);
}

void bcast_in_team(struct schedule *schedule, struct team *team, struct cursor data)
{
    schedule_enter_team(schedule, team);
    bcast_flat(schedule, data, team->root);
    schedule_leave_team(schedule);
}

/* Returns false, having added no step, where teams do not apply. */
static NOINLINE bool bcast_by_nodes(struct schedule *schedule, struct cursor data, int root)
{
    struct teams teams;

    if (!teams_find(schedule, root, &teams))
        return false;
    if (teams.is_leader)
        bcast_in_team(schedule, &teams.leaders, data);
    bcast_in_team(schedule, &teams.node, data);
    return true;
}

void bcast_steps(struct schedule *schedule, struct cursor data, int root)
{
    if (!teams_are_possible() || !bcast_by_nodes(schedule, data, root))
        bcast_flat(schedule, data, root);
}

void bcast_in_group(struct schedule *schedule, struct cursor data)
{
    schedule_enter_group(schedule);
    bcast_steps(schedule, data, 0);
    schedule_leave_group(schedule);
}

static void bcast_anywhere(struct schedule *schedule, struct cursor data, int root)
{
    if (!comm_is_inter(schedule->comm)) {
        bcast_steps(schedule, data, root);
    } else if (root == MPI_ROOT) {
        schedule_send_and_wait(schedule, 0, data);
    } else if (root != MPI_PROC_NULL) {
        if (schedule->comm->rank == 0)
            schedule_receive_and_wait(schedule, root, data);
        bcast_in_group(schedule, data);
    }
}

int coll_bcast(struct comm *comm, void *buffer, size_t size, int root)
{
    struct schedule schedule;

    schedule_init(&schedule, comm, FORM_BLOCKING);
    bcast_anywhere(&schedule, cursor_of_bytes(buffer, size), root);
    return schedule_close(&schedule, MPI_SUCCESS);
}

static int bcast(struct schedule *schedule, struct buffer buffer, int root)
{
    struct cursor data = NO_DATA;

    schedule_set_kind(schedule, COLLECTIVE_BCAST);
    TRY(check_root(schedule, root));
    if (root != MPI_PROC_NULL)
        TRY(buffer_open(schedule, buffer, &data));
    bcast_anywhere(schedule, data, root);
    return MPI_SUCCESS;
}

#include "api/coll/bcast.inc"
