#include "lib/coll/algorithms.h"

/* For commutative operations. A rank answers for the partial sums of the `held` blocks from its own on. In each round
 * it hands the farther half to the rank whose own block starts that half, so it sends each block once. */
static void reduce_scatter_by_halving(struct schedule *schedule, const struct blocks *input, struct cursor result)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;
    struct blocks sums = *input, incoming = *input;
    const struct blocks *current = input;

    sums.whole = schedule_scratch(schedule, length_of(input->whole));
    incoming.whole = schedule_scratch(schedule, length_of(input->whole));
    /* With an odd number of ranks, one block is neither sent nor added to in the first round. */
    if (size % 2 == 1)
        schedule_copy(schedule, blocks_at(input, rank_after(rank, size / 2, size)),
                      blocks_at(&sums, rank_after(rank, size / 2, size)));
    for (int held = size; held > 1; held -= held / 2, current = &sums) {
        int count = held / 2, to = rank_after(rank, held - count, size), from = rank_before(rank, held - count, size);
        struct cursor given[2], taken[2], kept[2], summed[2];

        blocks_around(current, to, count, size, given);
        blocks_around(&incoming, rank, count, size, taken);
        blocks_around(current, rank, count, size, kept);
        blocks_around(&sums, rank, count, size, summed);
        for (int run = 0; run < 2; run++) {
            receive_unless_empty(schedule, from, taken[run]);
            send_unless_empty(schedule, to, given[run]);
        }
        schedule_wait(schedule);
        schedule_reduce(schedule, taken[0], kept[0], held == 2 ? result : summed[0]);
        schedule_reduce(schedule, taken[1], kept[1], summed[1]);
    }
}

/* Every rank sends `step` bytes from `start` on of each block straight to its owner. They come from ever lower ranks
 * and then from the highest downwards; to keep their order, those from above this rank have a sum of their own. */
static void reduce_scatter_piece(struct schedule *schedule, const struct blocks *input, struct cursor result,
                                 size_t start, size_t step)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;
    bool sums_above = !schedule->reduction.op->is_commutative && rank < size - 1;
    struct cursor sum = piece_of(blocks_at(input, rank), start, step);
    /* In place, the result's piece lies where those of other blocks do, which have left only when this round ends. */
    bool is_staged = is_same_place(result, input->whole) && !is_same_place(result, blocks_at(input, rank));
    struct cursor target = is_staged ? schedule_scratch(schedule, length_of(sum)) : piece_of(result, start, step);
    struct cursor incoming = schedule_scratch(schedule, length_of(sum));
    struct cursor above = sums_above ? schedule_scratch(schedule, length_of(sum)) : NO_DATA;

    for (int distance = 1; distance < size; distance++) {
        int to = rank_after(rank, distance, size), from = rank_before(rank, distance, size);

        receive_unless_empty(schedule, from, sums_above && from == size - 1 ? above : incoming);
        send_unless_empty(schedule, to, piece_of(blocks_at(input, to), start, step));
        schedule_wait(schedule);
        if (!sums_above || from < rank) {
            schedule_reduce(schedule, incoming, sum, target);
            sum = target;
        } else if (from < size - 1) {
            schedule_reduce(schedule, incoming, above, above);
        }
    }
    if (sums_above)
        schedule_reduce(schedule, sum, above, target);
    if (is_staged)
        schedule_copy(schedule, target, piece_of(result, start, step));
}

static void reduce_scatter_directly(struct schedule *schedule, const struct blocks *input, struct cursor result)
{
    size_t step = reduction_fit(&schedule->reduction, PIECE), largest = 0;
    struct scratch_top top = schedule->scratch.top;

    for (int rank = 0; rank < schedule->comm->size; rank++)
        largest = MAX(largest, length_of(blocks_at(input, rank)));
    for (size_t done = 0; done < largest; done += step) {
        reduce_scatter_piece(schedule, input, result, done, step);
        schedule->scratch.top = top;
    }
}

static void reduce_then_scatter(struct schedule *schedule, const struct blocks *input, struct cursor result)
{
    struct blocks sums = *input;

    if (schedule->comm->rank == 0)
        sums.whole = schedule_scratch(schedule, length_of(input->whole));
    reduce_steps(schedule, input->whole, sums.whole, 0);
    scatter_steps(schedule, &sums, result, 0);
}

void reduce_scatter_steps(struct schedule *schedule, const struct blocks *input, struct cursor result)
{
    int size = schedule->comm->size;
    size_t total = length_of(input->whole);
    enum algorithm algorithm =
        choose(CHOICE_REDUCE_SCATTER, reduction_traits(schedule, total), size, total / (size_t)size);

    if (size == 1)
        schedule_copy(schedule, input->whole, result);
    else if (algorithm == NODE_SHARES)
        node_reduce_scatter(schedule, arena_find(schedule, total), input, result);
    else if (algorithm == DIRECTLY)
        reduce_scatter_directly(schedule, input, result);
    else if (algorithm == HALVING)
        reduce_scatter_by_halving(schedule, input, result);
    else
        reduce_then_scatter(schedule, input, result);
}

/* Each piece of the other group's sum reaches rank 0, which scatters the parts of the blocks that lie in it. */
static int reduce_scatter_across(struct schedule *schedule, const struct blocks *input, struct cursor result)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;
    size_t step = reduction_fit(&schedule->reduction, PIECE_ACROSS), received = 0;
    size_t *offsets = scratch_take(&schedule->scratch, ((size_t)size + 1) * sizeof *offsets);
    struct scratch_top top = schedule->scratch.top;

    if (!offsets)
        return ERROR_NO_MEMORY();
    for (size_t done = 0; done < length_of(input->whole); done += step) {
        struct cursor piece = piece_of(input->whole, done, step);
        struct blocks sums = {.whole = rank == 0 ? schedule_scratch(schedule, length_of(piece)) : piece,
                              .offsets = offsets};

        for (int index = 0; index <= size; index++)
            offsets[index] = MIN(MAX(blocks_offset(input, index), done) - done, length_of(piece));
        struct cursor own = piece_of(result, received, length_of(blocks_at(&sums, rank)));

        reduce_across(schedule, piece, sums.whole);
        schedule_enter_group(schedule);
        scatter_steps(schedule, &sums, own, 0);
        schedule_leave_group(schedule);
        received += length_of(own);
        schedule->scratch.top = top;
    }
    return MPI_SUCCESS;
}

/* A result that starts with the input, or with this rank's block of it, becomes that part of the input. */
static int open_input(struct schedule *schedule, struct buffer send, struct buffer receive, struct blocks *input,
                      struct cursor *result)
{
    TRY(buffer_open(schedule, send, &input->whole));
    if (LIKELY(!input->whole.type && !cursors_overlap(input->whole, *result)))
        return MPI_SUCCESS;
    struct cursor own = blocks_at(input, schedule->comm->rank);

    if (send.address == receive.address)
        *result = slice(input->whole, 0, length_of(own));
    else if (cursors_start_together(own, *result))
        *result = own;
    else if (cursors_overlap(input->whole, *result))
        return buffer_reject_overlap(schedule, input->whole, send.names, *result, receive.names);
    return MPI_SUCCESS;
}

/* `input` has the sizes of its blocks already. `send` has the count of them all, and `receive` that of this rank's. */
static int reduce_scatter_blocks(struct schedule *schedule, struct buffer send, struct buffer receive,
                                 struct blocks *input)
{
    struct cursor result = NO_DATA;

    schedule_set_kind(schedule, COLLECTIVE_REDUCE_SCATTER);
    if (send.address == MPI_IN_PLACE && !comm_is_inter(schedule->comm)) {
        receive.count = send.count;
        TRY(buffer_open(schedule, receive, &input->whole));
        result = slice(input->whole, 0, length_of(blocks_at(input, schedule->comm->rank)));
    } else {
        TRY(buffer_open(schedule, receive, &result));
        TRY(open_input(schedule, send, receive, input, &result));
    }
    if (comm_is_inter(schedule->comm))
        return reduce_scatter_across(schedule, input, result);
    reduce_scatter_steps(schedule, input, result);
    return MPI_SUCCESS;
}

static int reduce_scatter_block(struct schedule *schedule, struct buffer send, struct buffer receive, MPI_Op op)
{
    struct cursor block;
    size_t total;

    TRY(buffer_check(receive, &block));
    TRY(total_size(length_of(block), schedule->comm->size, "recvcount", &total));
    TRY(schedule_set_reduction(schedule, op, receive.datatype));
    send.count = total ? receive.count * schedule->comm->size : 0;
    return reduce_scatter_blocks(schedule, send, receive, &(struct blocks){.block_size = length_of(block)});
}

static int reduce_scatter(struct schedule *schedule, const void *sendbuf, void *recvbuf, struct numbers counts,
                          MPI_Datatype datatype, MPI_Op op)
{
    static const struct buffer_names send_names = {"sendbuf", "the sum of recvcounts", "datatype"};
    static const struct buffer_names receive_names = {"recvbuf", "recvcounts", "datatype"};
    int size = schedule->comm->size;
    size_t *offsets = scratch_take(&schedule->scratch, ((size_t)size + 1) * sizeof *offsets);
    MPI_Count total = 0, count;

    if (!offsets)
        return ERROR_NO_MEMORY();
    TRY(check_pointer(counts.array, counts.name));
    TRY(schedule_set_reduction(schedule, op, datatype));
    offsets[0] = 0;
    for (int rank = 0; rank < size; rank++) {
        TRY(count_at(counts, rank, &count));
        if (__builtin_add_overflow(total, count, &total) ||
            __builtin_mul_overflow(total, schedule->reduction.type->size, &offsets[rank + 1]))
            return ERROR(MPI_ERR_COUNT, "the sum of recvcounts overflows in bytes");
    }
    return reduce_scatter_blocks(
        schedule, (struct buffer){sendbuf, total, datatype, &send_names, NULL},
        (struct buffer){recvbuf, numbers_at(counts, schedule->comm->rank), datatype, &receive_names, NULL},
        &(struct blocks){.offsets = offsets});
}

#include "api/coll/reduce_scatter.inc"
