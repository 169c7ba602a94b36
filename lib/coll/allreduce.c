#include "lib/coll/algorithms.h"

/* A tiny message costs far less to send than to wait for, so a rank exchanges with several others in a round. */
enum { WIDE_RADIX_BITS = 3 };

/* The ranks that take part in the rounds. To make their number fit, the first ranks pair off, and the odd one of each
 * pair plays for both. */
struct players {
    int count, pairs, self;
};

static int rank_of_player(const struct players *players, int player)
{
    return player < players->pairs ? 2 * player + 1 : player + players->pairs;
}

/* One round: `count` players that are 2^shift apart exchange their sums. Each combines the same operands in the same
 * order, so all get the same bits. */
static void exchange_sums(struct schedule *schedule, const struct players *players, int shift, int count, int own,
                          const struct cursor *sum, const struct cursor *result)
{
    int first = players->self - (own << shift);
    size_t size = cursor_remaining(sum);
    struct scratch_top top = schedule->scratch.top;
    struct cursor incoming[1 << WIDE_RADIX_BITS];

    for (int step = 1; step < count; step++)
        step_send(schedule, rank_of_player(players, first + (rank_after(own, step, count) << shift)), sum);
    for (int step = 1; step < count; step++) {
        int index = rank_before(own, step, count), rank = rank_of_player(players, first + (index << shift));

        incoming[index] = (struct cursor){.base = schedule_memory(schedule, size), .size = size};
        (step < count - 1 ? step_receive : step_receive_and_wait)(schedule, rank, &incoming[index]);
    }
    /* `sum` may be `result`, which so is written last. Until then the total grows in the first incoming operand. */
    const struct cursor *total = own == 0 ? sum : &incoming[0];

    for (int index = 1; index < count; index++) {
        const struct cursor *target = index == count - 1 ? result : &incoming[own == 0 ? 1 : 0];

        step_reduce(schedule, total, index == own ? sum : &incoming[index], target);
        total = target;
    }
    schedule->scratch.top = top;
}

/* Recursive doubling, with any power of two as the radix. A round is a digit of a player's number; the players are the
 * ranks rounded down to their leading digit. */
static void allreduce_in_rounds(struct schedule *schedule, int bits, const struct cursor *sum,
                                const struct cursor *result)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;
    int radix = 1 << bits, last_shift = 0;

    while (size >> last_shift > radix)
        last_shift += bits;
    struct players players = {.count = size >> last_shift << last_shift};

    players.pairs = size - players.count;
    bool is_paired = rank < 2 * players.pairs;

    players.self = is_paired ? rank / 2 : rank - players.pairs;
    if (is_paired && rank % 2 == 0) {
        schedule_send_and_wait(schedule, rank + 1, *sum);
        schedule_receive_and_wait(schedule, rank + 1, *result);
        return;
    }
    if (is_paired) {
        struct cursor incoming = schedule_scratch(schedule, cursor_remaining(sum));

        schedule_receive_and_wait(schedule, rank - 1, incoming);
        schedule_reduce(schedule, incoming, *sum, *result);
        sum = result;
    }
    for (int shift = 0; shift <= last_shift; shift += bits, sum = result)
        exchange_sums(schedule, &players, shift, MIN(radix, players.count >> shift),
                      players.self >> shift & (radix - 1), sum, result);
    if (is_paired)
        schedule_send_and_wait(schedule, rank - 1, *result);
}

/* Each rank reduces a block and hands it to the others while it is still in the cache. That overlaps with the
 * start of the next piece, so a rank that is slightly ahead has work to do. */
static NOINLINE void allreduce_divided(struct schedule *schedule, struct cursor input, struct cursor result)
{
    int size = schedule->comm->size;
    size_t step = reduction_fit(&schedule->reduction, PIECE) * (size_t)size;
    struct scratch_top top = schedule->scratch.top;

    for (size_t done = 0; done < length_of(input); done += step) {
        struct blocks inputs = blocks_dividing(piece_of(input, done, step), size, schedule->reduction.unit);
        struct blocks results = blocks_of_size(piece_of(result, done, step), inputs.block_size);

        reduce_scatter_steps(schedule, &inputs, blocks_at(&results, schedule->comm->rank));
        schedule->scratch.top = top;
        allgather_begin(schedule, &results, -1);
    }
    schedule_wait(schedule);
}

static NOINLINE void allreduce_across(struct schedule *schedule, struct cursor input, struct cursor result)
{
    size_t step = reduction_fit(&schedule->reduction, PIECE_ACROSS);
    struct scratch_top top = schedule->scratch.top;

    for (size_t done = 0; done < length_of(input); done += step) {
        reduce_across(schedule, piece_of(input, done, step), piece_of(result, done, step));
        bcast_in_group(schedule, piece_of(result, done, step));
        schedule->scratch.top = top;
    }
}

static inline void allreduce_flat(struct schedule *schedule, const struct cursor *input, const struct cursor *result)
{
    size_t size = cursor_remaining(input);
    enum algorithm algorithm = choose(CHOICE_ALLREDUCE, reduction_traits(schedule, size), schedule->comm->size, size);

    if (algorithm == NODE_TREE)
        node_reduce_whole(schedule, arena_find(schedule, size), input, result, ALL_RANKS);
    else if (algorithm == NODE_SLICES)
        node_reduce_sliced(schedule, arena_find(schedule, size), *input, *result, ALL_RANKS);
    else if (schedule->comm->size == 1)
        schedule_copy(schedule, *input, *result);
    else if (algorithm == DIVIDED)
        allreduce_divided(schedule, *input, *result);
    else
        allreduce_in_rounds(schedule, algorithm == WIDE_DOUBLING ? WIDE_RADIX_BITS : 1, input, result);
}

/* The leaders all get the same bits, and the others copy theirs. Returns false, having added no step, where teams do
 * not apply. */
static NOINLINE bool allreduce_by_nodes(struct schedule *schedule, struct cursor input, struct cursor result)
{
    struct teams teams;

    if (!teams_find(schedule, 0, &teams))
        return false;
    reduce_in_team(schedule, &teams.node, input, result);
    if (teams.is_leader) {
        schedule_enter_team(schedule, &teams.leaders);
        allreduce_flat(schedule, &result, &result);
        schedule_leave_team(schedule);
    }
    bcast_in_team(schedule, &teams.node, result);
    return true;
}

static void allreduce_anywhere(struct schedule *schedule, const struct cursor *input, const struct cursor *result)
{
    if (comm_is_inter(schedule->comm))
        allreduce_across(schedule, *input, *result);
    else if (!teams_are_possible() || !allreduce_by_nodes(schedule, *input, *result))
        allreduce_flat(schedule, input, result);
}

int coll_allreduce(struct comm *comm, const int *send, int *receive, int count, MPI_Op op)
{
    size_t size = (size_t)count * sizeof *receive;
    struct cursor input = cursor_of_bytes(send == MPI_IN_PLACE ? receive : send, size);
    struct cursor result = cursor_of_bytes(receive, size);
    struct schedule schedule;

    schedule_init(&schedule, comm, FORM_BLOCKING);
    int error = reduction_open(op, MPI_INT, &schedule.reduction);

    if (error == MPI_SUCCESS)
        allreduce_anywhere(&schedule, &input, &result);
    return schedule_close(&schedule, error);
}

static int allreduce(struct schedule *schedule, struct buffer send, struct buffer receive, MPI_Op op)
{
    struct cursor input, result;

    schedule_set_kind(schedule, COLLECTIVE_ALLREDUCE);
    TRY(operands_open(schedule, send, receive, op, &input, &result));
    allreduce_anywhere(schedule, COPY_OF(input), COPY_OF(result));
    return MPI_SUCCESS;
}

#include "api/coll/allreduce.inc"
