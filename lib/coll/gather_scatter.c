/* Gather and Scatter, which are one algorithm run in opposite directions. */
#include "lib/coll/aggregated_blocks.h"
#include "lib/coll/aliasing.h"

enum direction { TO_ROOT, FROM_ROOT };

/* A transfer between a rank and one that is nearer to the root, as the nearer or the farther one sees it. */
static void with_farther(struct schedule *schedule, enum direction direction, int rank, struct cursor data)
{
    (direction == TO_ROOT ? schedule_receive : schedule_send)(schedule, rank, data);
}

static void with_nearer(struct schedule *schedule, enum direction direction, int rank, struct cursor data)
{
    (direction == TO_ROOT ? schedule_send_and_wait : schedule_receive_and_wait)(schedule, rank, data);
}

static void copy_own(struct schedule *schedule, enum direction direction, struct cursor own, struct cursor place)
{
    if (direction == TO_ROOT)
        schedule_copy(schedule, own, place);
    else
        schedule_copy(schedule, place, own);
}

/* The part of `held`, the blocks of this rank's subtree, that belongs to the ranks from `first` to `end`. */
static struct cursor held_range(const struct tree *tree, const struct blocks *blocks, struct cursor held, int first,
                                int end)
{
    size_t start = blocks_offset(blocks, tree->own.first);

    return slice(held, blocks_offset(blocks, first) - start, blocks_offset(blocks, end) - start);
}

static void move_along_tree(struct schedule *schedule, enum direction direction, const struct tree *tree,
                            const struct blocks *blocks, struct cursor held)
{
    if (direction == FROM_ROOT && tree->parent >= 0)
        with_nearer(schedule, direction, tree->parent, held);
    for (const struct subtree *child = tree->children; child < tree->children + tree->child_count; child++)
        with_farther(schedule, direction, child->root, held_range(tree, blocks, held, child->first, child->end));
    schedule_wait(schedule);
    if (direction == TO_ROOT && tree->parent >= 0)
        with_nearer(schedule, direction, tree->parent, held);
}

void tree_scatter(struct schedule *schedule, const struct tree *tree, const struct blocks *blocks, struct cursor held)
{
    move_along_tree(schedule, FROM_ROOT, tree, blocks, held);
}

static void move_by_tree(struct schedule *schedule, enum direction direction, struct cursor own,
                         const struct blocks *all, int root)
{
    int rank = schedule->comm->rank;
    struct tree tree;

    tree_build(schedule->comm, root, &tree);
    struct cursor held = blocks_range(all, tree.own.first, tree.own.end);

    if (rank != root)
        held = tree.child_count == 0 ? own : schedule_scratch(schedule, length_of(held));
    struct cursor place = held_range(&tree, all, held, rank, rank + 1);

    if (direction == TO_ROOT)
        copy_own(schedule, direction, own, place);
    move_along_tree(schedule, direction, &tree, all, held);
    if (direction == FROM_ROOT)
        copy_own(schedule, direction, own, place);
}

/* The root's side of moving directly every block that is not in `aggregated`, which may be NULL. */
static void move_with_each(struct schedule *schedule, enum direction direction, struct cursor own,
                           const struct blocks *all, struct aggregated_blocks *aggregated)
{
    const struct comm *comm = schedule->comm;
    int self = comm_is_inter(comm) ? -1 : comm->rank;

    for (int rank = 0; rank < comm->remote_size; rank++) {
        struct cursor block = blocks_at(all, rank);

        if (rank != self && direction == TO_ROOT)
            aggregated_take(schedule, aggregated, rank, rank, block);
        else if (rank != self)
            aggregated_follow(schedule, aggregated, rank, length_of(block), block);
        if (rank % BATCH == BATCH - 1)
            schedule_wait(schedule);
    }
    if (self >= 0)
        copy_own(schedule, direction, own, blocks_at(all, self));
    schedule_wait(schedule);
}

static bool is_root(const struct comm *comm, int root)
{
    return root == (comm_is_inter(comm) ? MPI_ROOT : comm->rank);
}

static void move_directly(struct schedule *schedule, enum direction direction, struct cursor own,
                          const struct blocks *all, int root)
{
    if (is_root(schedule->comm, root))
        move_with_each(schedule, direction, own, all, NULL);
    else
        with_nearer(schedule, direction, root, own);
}

/* On an intercommunicator the root deals with the other group's rank 0 alone, which heads the tree of its group. */
static void move_through_leader(struct schedule *schedule, enum direction direction, struct cursor own,
                                struct blocks all, int root)
{
    bool is_leader = schedule->comm->rank == 0;

    if (root == MPI_ROOT) {
        with_farther(schedule, direction, 0, all.whole);
        schedule_wait(schedule);
        return;
    }
    if (is_leader)
        all.whole = schedule_scratch(schedule, length_of(all.whole));
    if (is_leader && direction == FROM_ROOT)
        with_nearer(schedule, direction, root, all.whole);
    schedule_enter_group(schedule);
    move_by_tree(schedule, direction, own, &all, 0);
    schedule_leave_group(schedule);
    if (is_leader && direction == TO_ROOT)
        with_nearer(schedule, direction, root, all.whole);
}

static void move_aggregated(struct schedule *schedule, enum direction direction, struct aggregated_blocks *aggregated,
                            const struct tree *tree)
{
    (direction == TO_ROOT ? aggregated_gather : aggregated_scatter)(schedule, aggregated, tree);
}

static void forward_at_root(struct schedule *schedule, enum direction direction, struct cursor own,
                            const struct blocks *all)
{
    const struct comm *comm = schedule->comm;
    struct aggregated_blocks *aggregated = aggregated_new(schedule, 0, comm->remote_size);
    struct tree tree = {.parent = -1, .child_count = 1, .children = {{0, 0, comm->remote_size}}};

    if (!comm_is_inter(comm))
        tree_build(comm, comm->rank, &tree);
    for (int rank = 0; direction == FROM_ROOT && rank < comm->remote_size; rank++)
        aggregated_put(schedule, aggregated, rank, blocks_at(all, rank));
    move_aggregated(schedule, direction, aggregated, &tree);
    move_with_each(schedule, direction, own, all, aggregated);
}

/* On an intercommunicator the tree is that of this group, and its rank 0 has the root for a parent. */
static void forward_elsewhere(struct schedule *schedule, enum direction direction, struct cursor own, int root)
{
    const struct comm *comm = schedule->comm;
    bool is_inter = comm_is_inter(comm), is_leader = is_inter && comm->rank == 0;
    struct tree tree;

    tree_build(comm, is_inter ? 0 : root, &tree);
    struct aggregated_blocks *aggregated = aggregated_new(schedule, tree.own.first, tree.own.end);

    if (direction == TO_ROOT)
        aggregated_put(schedule, aggregated, comm->rank, own);
    else if (is_leader)
        aggregated_scatter(schedule, aggregated, &(struct tree){.parent = root, .own = tree.own});
    if (is_inter)
        schedule_enter_group(schedule);
    move_aggregated(schedule, direction, aggregated, &tree);
    schedule_leave_group(schedule);
    if (direction == TO_ROOT && is_leader)
        aggregated_gather(schedule, aggregated, &(struct tree){.parent = root, .own = tree.own});
    if (direction == TO_ROOT)
        aggregated_follow(schedule, aggregated, root, length_of(own), own);
    else
        aggregated_take(schedule, aggregated, comm->rank, root, own);
    schedule_wait(schedule);
}

/* For blocks whose sizes only the root and their own rank know. */
static void move_varying(struct schedule *schedule, enum direction direction, struct cursor own,
                         const struct blocks *all, int root)
{
    const struct comm *comm = schedule->comm;

    schedule->allows_short = true;
    if (choose(CHOICE_GATHERV, 0, root == MPI_ROOT ? comm->remote_size : comm->size, 0) == DIRECTLY)
        move_directly(schedule, direction, own, all, root);
    else if (is_root(comm, root))
        forward_at_root(schedule, direction, own, all);
    else
        forward_elsewhere(schedule, direction, own, root);
}

/* For consecutive blocks, whose sizes every rank knows. */
static void move_known(struct schedule *schedule, enum direction direction, struct cursor own, const struct blocks *all,
                       int root)
{
    const struct comm *comm = schedule->comm;
    int count = root == MPI_ROOT ? comm->remote_size : comm->size;

    if (choose(CHOICE_GATHER, is_on_node(schedule) ? ON_NODE : 0, count, length_of(all->whole) / (size_t)count) ==
        DIRECTLY)
        move_directly(schedule, direction, own, all, root);
    else if (comm_is_inter(comm))
        move_through_leader(schedule, direction, own, *all, root);
    else
        move_by_tree(schedule, direction, own, all, root);
}

void gather_steps(struct schedule *schedule, struct cursor own, const struct blocks *all, int root)
{
    move_known(schedule, TO_ROOT, own, all, root);
}

void scatter_steps(struct schedule *schedule, const struct blocks *all, struct cursor own, int root)
{
    move_known(schedule, FROM_ROOT, own, all, root);
}

static void move_blocks(struct schedule *schedule, enum direction direction, struct cursor own,
                        const struct blocks *all, bool varies, int root)
{
    (varies ? move_varying : move_known)(schedule, direction, own, all, root);
}

/* The root's own block would overwrite others, so it is delivered when they have left. */
static NOINLINE int scatter_onto_itself(struct schedule *schedule, struct cursor own, const struct blocks *all,
                                        int root)
{
    struct cursor place = blocks_at(all, root), saved = place;

    TRY(snapshot_take(schedule, &saved));
    move_blocks(schedule, FROM_ROOT, place, all, all->list, root);
    schedule_copy(schedule, saved, own);
    return MPI_SUCCESS;
}

static int move_at_root(struct schedule *schedule, enum direction direction, struct buffer own_buffer,
                        struct buffer all_buffer, int root)
{
    struct cursor own = NO_DATA;
    struct blocks all;
    bool is_aliased = false;

    TRY(blocks_open(schedule, all_buffer, schedule->comm->remote_size, &all));
    if (!comm_is_inter(schedule->comm))
        TRY(own_block_open(schedule, own_buffer, all_buffer, &all, &own, &is_aliased));
    if (UNLIKELY(is_aliased)) {
        if (direction == FROM_ROOT)
            return scatter_onto_itself(schedule, own, &all, root);
        TRY(snapshot_take(schedule, &own));
    }
    move_blocks(schedule, direction, own, &all, all.list, root);
    return MPI_SUCCESS;
}

static int move(struct schedule *schedule, enum direction direction, struct buffer own_buffer, struct buffer all_buffer,
                int root)
{
    struct cursor own;
    size_t total;

    TRY(check_root(schedule, root));
    if (root == MPI_PROC_NULL)
        return MPI_SUCCESS;
    if (is_root(schedule->comm, root))
        return move_at_root(schedule, direction, own_buffer, all_buffer, root);
    TRY(buffer_open(schedule, own_buffer, &own));
    TRY(total_size(length_of(own), schedule->comm->size, own_buffer.names->count, &total));
    struct blocks all = blocks_of_size(cursor_of_bytes(NULL, total), length_of(own));

    move_blocks(schedule, direction, own, &all, all_buffer.variation, root);
    return MPI_SUCCESS;
}

static int gather(struct schedule *schedule, struct buffer send, struct buffer receive, int root)
{
    schedule_set_kind(schedule, COLLECTIVE_GATHER);
    return move(schedule, TO_ROOT, send, receive, root);
}

static int scatter(struct schedule *schedule, struct buffer send, struct buffer receive, int root)
{
    schedule_set_kind(schedule, COLLECTIVE_SCATTER);
    return move(schedule, FROM_ROOT, receive, send, root);
}

#include "api/coll/gather_scatter.inc"
