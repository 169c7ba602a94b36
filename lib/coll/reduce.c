#include "lib/coll/algorithms.h"

/* The children's ranges lie ever farther from this rank, on either side, so the sum grows in rank order. */
static void reduce_along_tree(struct schedule *schedule, const struct tree *tree, struct cursor input,
                              struct cursor result)
{
    struct cursor sum = input, incoming = NO_DATA;

    if (tree->child_count > 0) {
        incoming = schedule_scratch(schedule, length_of(input));
        if (tree->parent >= 0)
            result = schedule_scratch(schedule, length_of(input));
    }
    for (int index = tree->child_count - 1; index >= 0; index--) {
        int child = tree->children[index].root;

        schedule_receive_and_wait(schedule, child, incoming);
        if (child < tree->own.root)
            schedule_reduce(schedule, incoming, sum, result);
        else
            schedule_reduce(schedule, sum, incoming, result);
        sum = result;
    }
    if (tree->parent >= 0)
        schedule_send_and_wait(schedule, tree->parent, sum);
    else
        schedule_copy(schedule, sum, result);
}

/* Each rank reduces a block, and the root gathers them. */
static void reduce_divided(struct schedule *schedule, struct cursor input, struct cursor result, int root)
{
    int rank = schedule->comm->rank;
    struct blocks inputs = blocks_dividing(input, schedule->comm->size, schedule->reduction.unit);
    struct blocks results = blocks_of_size(result, inputs.block_size);
    struct cursor own = blocks_at(&results, rank);

    if (rank != root)
        own = schedule_scratch(schedule, length_of(own));
    reduce_scatter_steps(schedule, &inputs, own);
    gather_steps(schedule, own, &results, root);
}

static void reduce_in_pieces(struct schedule *schedule, bool divides, struct cursor input, struct cursor result,
                             int root)
{
    const struct comm *comm = schedule->comm;
    size_t step = reduction_fit(&schedule->reduction, PIECE) * (divides ? (size_t)comm->size : 1), done = 0;
    size_t index = 0;
    struct tree tree;

    tree_build(comm, root, &tree);
    do {
        struct scratch_top top = schedule_begin_piece(schedule, index++);

        if (divides)
            reduce_divided(schedule, piece_of(input, done, step), piece_of(result, done, step), root);
        else
            reduce_along_tree(schedule, &tree, piece_of(input, done, step), piece_of(result, done, step));
        schedule_end_piece(schedule, top);
        done += step;
    } while (done < length_of(input));
}

static void reduce_flat(struct schedule *schedule, struct cursor input, struct cursor result, int root)
{
    size_t size = length_of(input);
    enum algorithm algorithm = choose(CHOICE_REDUCE, reduction_traits(schedule, size), schedule->comm->size, size);

    if (schedule->comm->rank != root)
        result = cursor_of_bytes(NULL, size);
    if (algorithm == NODE_TREE)
        node_reduce_whole(schedule, arena_find(schedule, size), &input, &result, root);
    else if (algorithm == NODE_SLICES)
        node_reduce_sliced(schedule, arena_find(schedule, size), input, result, root);
    else
        reduce_in_pieces(schedule, algorithm == DIVIDED && schedule->comm->size > 1, input, result, root);
}

void reduce_in_team(struct schedule *schedule, struct team *team, struct cursor input, struct cursor result)
{
    schedule_enter_team(schedule, team);
    reduce_flat(schedule, input, result, team->root);
    schedule_leave_team(schedule);
}

/* Returns false, having added no step, where teams do not apply. */
static NOINLINE bool reduce_by_nodes(struct schedule *schedule, struct cursor input, struct cursor result, int root)
{
    size_t step = reduction_fit(&schedule->reduction, PIECE_ACROSS), done = 0;
    struct scratch_top top = schedule->scratch.top;
    bool is_root = schedule->comm->rank == root;
    struct teams teams;

    if (!teams_find(schedule, root, &teams))
        return false;
    do {
        struct cursor own = piece_of(input, done, step), sum = NO_DATA;

        if (teams.is_leader)
            sum = is_root ? piece_of(result, done, step) : schedule_scratch(schedule, length_of(own));
        reduce_in_team(schedule, &teams.node, own, sum);
        if (teams.is_leader)
            reduce_in_team(schedule, &teams.leaders, sum, sum);
        schedule->scratch.top = top;
        done += step;
    } while (done < length_of(input));
    return true;
}

void reduce_steps(struct schedule *schedule, struct cursor input, struct cursor result, int root)
{
    if (!teams_are_possible() || !reduce_by_nodes(schedule, input, result, root))
        reduce_flat(schedule, input, result, root);
}

/* Returns the sum of this group's inputs, in scratch, at its rank 0. */
static struct cursor reduce_in_group(struct schedule *schedule, struct cursor input)
{
    struct cursor sum = schedule->comm->rank == 0 ? schedule_scratch(schedule, length_of(input)) : NO_DATA;

    schedule_enter_group(schedule);
    reduce_steps(schedule, input, sum, 0);
    schedule_leave_group(schedule);
    return sum;
}

void reduce_across(struct schedule *schedule, struct cursor input, struct cursor result)
{
    swap_across(schedule, reduce_in_group(schedule, input), result);
}

/* `data` is the result at the root, and the input in the other group. */
static void reduce_to_other_group(struct schedule *schedule, struct cursor data, int root)
{
    size_t step = reduction_fit(&schedule->reduction, PIECE_ACROSS);
    struct scratch_top top = schedule->scratch.top;

    for (size_t done = 0; done < length_of(data); done += step) {
        if (root == MPI_ROOT) {
            schedule_receive_and_wait(schedule, 0, piece_of(data, done, step));
            continue;
        }
        struct cursor sum = reduce_in_group(schedule, piece_of(data, done, step));

        if (schedule->comm->rank == 0)
            schedule_send_and_wait(schedule, root, sum);
        schedule->scratch.top = top;
    }
}

static int reduce(struct schedule *schedule, struct buffer send, struct buffer receive, MPI_Op op, int root)
{
    const struct comm *comm = schedule->comm;
    struct cursor input, result = NO_DATA;

    schedule_set_kind(schedule, COLLECTIVE_REDUCE);
    TRY(check_root(schedule, root));
    if (root == MPI_PROC_NULL)
        return MPI_SUCCESS;
    if (!comm_is_inter(comm) && root == comm->rank) {
        TRY(operands_open(schedule, send, receive, op, &input, &result));
    } else {
        TRY(buffer_open(schedule, root == MPI_ROOT ? receive : send, &input));
        TRY(schedule_set_reduction(schedule, op, send.datatype));
    }
    if (comm_is_inter(comm))
        reduce_to_other_group(schedule, input, root);
    else
        reduce_steps(schedule, input, result, root);
    return MPI_SUCCESS;
}

#include "api/coll/reduce.inc"
