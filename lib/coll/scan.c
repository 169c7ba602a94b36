/* Scan and Exscan. */
#include "lib/coll/algorithms.h"

/* A scan among the ranks from `first` on. After the round at distance d, a rank's sum covers the 2d ranks up to it. */
static void scan_by_doubling(struct schedule *schedule, int first, struct cursor sum, struct cursor result)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;
    struct cursor incoming = schedule_scratch(schedule, length_of(sum));

    for (int distance = 1; distance < size - first; distance = doubled(distance, size)) {
        if (distance < size - rank)
            schedule_send(schedule, rank + distance, sum);
        if (rank - distance >= first) {
            schedule_receive_and_wait(schedule, rank - distance, incoming);
            schedule_reduce(schedule, incoming, sum, result);
            sum = result;
        }
    }
    schedule_copy(schedule, sum, result);
    schedule_wait(schedule);
}

int coll_scan(struct comm *comm, uint64_t *sum)
{
    struct schedule schedule;

    schedule_init(&schedule, comm, FORM_BLOCKING);
    int error = reduction_open(MPI_SUM, MPI_UINT64_T, &schedule.reduction);

    if (error == MPI_SUCCESS)
        scan_by_doubling(&schedule, 0, cursor_of_bytes(sum, sizeof *sum), cursor_of_bytes(sum, sizeof *sum));
    return schedule_close(&schedule, error);
}

/* Exscan is a scan, without rank 0, of the inputs moved up by one rank. */
static void exscan_by_doubling(struct schedule *schedule, struct cursor input, struct cursor result)
{
    int rank = schedule->comm->rank;

    if (rank + 1 < schedule->comm->size)
        schedule_send(schedule, rank + 1, input);
    if (rank == 0) {
        schedule_wait(schedule);
        return;
    }
    struct cursor moved = schedule_scratch(schedule, length_of(input));

    schedule_receive_and_wait(schedule, rank - 1, moved);
    scan_by_doubling(schedule, 1, moved, result);
}

/* A rank adds its input to the sum of those before it, and passes that on. Successive pieces make a pipeline. */
static void scan_along_chain(struct schedule *schedule, bool is_exclusive, struct cursor input, struct cursor result)
{
    int rank = schedule->comm->rank;
    bool is_last = rank == schedule->comm->size - 1;
    struct cursor before = NO_DATA, sum = input;

    if (rank > 0) {
        before = schedule_scratch(schedule, length_of(input));
        sum = is_exclusive ? schedule_scratch(schedule, length_of(input)) : result;
        schedule_receive_and_wait(schedule, rank - 1, before);
        if (!is_exclusive || !is_last)
            schedule_reduce(schedule, before, input, sum);
    }
    if (!is_last)
        schedule_send(schedule, rank + 1, sum);
    if (rank > 0 || !is_exclusive)
        schedule_copy(schedule, is_exclusive ? before : sum, result);
    schedule_wait(schedule);
}

/* The chain takes a step for each rank and each piece; doubling takes log(ranks) steps for each piece. */
static bool chain_is_shorter(int size, size_t pieces)
{
    size_t rounds = size > 1 ? 32 - (size_t)__builtin_clz((unsigned)size - 1) : 0;

    return (size_t)size + pieces <= pieces * rounds + 2;
}

static int scan_either(struct schedule *schedule, bool is_exclusive, struct buffer send, struct buffer receive,
                       MPI_Op op)
{
    const struct comm *comm = schedule->comm;
    struct cursor input, result = NO_DATA;

    if (comm_is_inter(comm))
        return ERROR(MPI_ERR_COMM, "comm is an intercommunicator, on which a scan is not defined");
    /* Rank 0 of an Exscan has no result, and need not give a buffer for one. */
    if (is_exclusive && comm->rank == 0 && !receive.address && send.address != MPI_IN_PLACE) {
        TRY(buffer_open(schedule, send, &input));
        TRY(schedule_set_reduction(schedule, op, send.datatype));
    } else {
        TRY(operands_open(schedule, send, receive, op, &input, &result));
    }
    size_t step = reduction_fit(&schedule->reduction, LARGE_MESSAGE);
    bool uses_chain = chain_is_shorter(comm->size, (length_of(input) + step - 1) / step);

    for (size_t done = 0, index = 0; done < length_of(input); done += step) {
        struct scratch_top top = schedule_begin_piece(schedule, index++);
        struct cursor from = piece_of(input, done, step), to = piece_of(result, done, step);

        if (uses_chain)
            scan_along_chain(schedule, is_exclusive, from, to);
        else if (is_exclusive)
            exscan_by_doubling(schedule, from, to);
        else
            scan_by_doubling(schedule, 0, from, to);
        schedule_end_piece(schedule, top);
    }
    return MPI_SUCCESS;
}

static int scan(struct schedule *schedule, struct buffer send, struct buffer receive, MPI_Op op)
{
    schedule_set_kind(schedule, COLLECTIVE_SCAN);
    return scan_either(schedule, false, send, receive, op);
}

static int exscan(struct schedule *schedule, struct buffer send, struct buffer receive, MPI_Op op)
{
    schedule_set_kind(schedule, COLLECTIVE_EXSCAN);
    return scan_either(schedule, true, send, receive, op);
}

#include "api/coll/scan.inc"
