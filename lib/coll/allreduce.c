#include "lib/coll/algorithms.h"

/* Recursive doubling among a power of two of the ranks. To get there the first ranks pair off, and the odd one of each
 * pair stands for both. Partners combine the same operands in the same order, so they get the same bits. */
static void allreduce_by_doubling(struct schedule *schedule, struct cursor input, struct cursor result)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;
    int players = 1 << (31 - __builtin_clz((unsigned)size)), pairs = size - players;
    bool is_paired = rank < 2 * pairs;

    if (is_paired && rank % 2 == 0) {
        schedule_send_and_wait(schedule, rank + 1, input);
        schedule_receive_and_wait(schedule, rank + 1, result);
        return;
    }
    struct cursor sum = input, incoming = schedule_scratch(schedule, length_of(input));
    int player = is_paired ? rank / 2 : rank - pairs;

    if (is_paired) {
        schedule_receive_and_wait(schedule, rank - 1, incoming);
        schedule_reduce(schedule, incoming, sum, result);
        sum = result;
    }
    for (int bit = 1; bit < players; bit *= 2) {
        int other = player ^ bit, partner = other < pairs ? 2 * other + 1 : other + pairs;

        schedule_send(schedule, partner, sum);
        schedule_receive_and_wait(schedule, partner, incoming);
        if (partner < rank)
            schedule_reduce(schedule, incoming, sum, result);
        else
            schedule_reduce(schedule, sum, incoming, result);
        sum = result;
    }
    if (is_paired)
        schedule_send_and_wait(schedule, rank - 1, result);
}

/* Each rank reduces a block and hands it to the others while it is still in the cache. */
static void allreduce_divided(struct schedule *schedule, struct cursor input, struct cursor result)
{
    int size = schedule->comm->size;
    size_t step = reduction_fit(&schedule->reduction, PIECE) * (size_t)size;
    struct scratch_top top = schedule->scratch.top;

    for (size_t done = 0; done < length_of(input); done += step) {
        struct blocks inputs = blocks_dividing(piece_of(input, done, step), size, schedule->reduction.unit);
        struct blocks results = blocks_of_size(piece_of(result, done, step), inputs.block_size);

        reduce_scatter_steps(schedule, &inputs, blocks_at(&results, schedule->comm->rank));
        allgather_steps(schedule, &results, -1);
        schedule->scratch.top = top;
    }
}

static void allreduce_across(struct schedule *schedule, struct cursor input, struct cursor result)
{
    size_t step = reduction_fit(&schedule->reduction, PIECE_ACROSS);
    struct scratch_top top = schedule->scratch.top;

    for (size_t done = 0; done < length_of(input); done += step) {
        reduce_across(schedule, piece_of(input, done, step), piece_of(result, done, step));
        bcast_in_group(schedule, piece_of(result, done, step));
        schedule->scratch.top = top;
    }
}

static void allreduce_anywhere(struct schedule *schedule, struct cursor input, struct cursor result)
{
    if (comm_is_inter(schedule->comm))
        allreduce_across(schedule, input, result);
    else if (schedule->comm->size == 1)
        schedule_copy(schedule, input, result);
    else if (length_of(input) >= LARGE_MESSAGE && reduction_divides(schedule, length_of(input)))
        allreduce_divided(schedule, input, result);
    else
        allreduce_by_doubling(schedule, input, result);
}

int coll_allreduce(struct comm *comm, const int *send, int *receive, int count, MPI_Op op)
{
    size_t size = (size_t)count * sizeof *receive;
    struct schedule schedule;

    schedule_init(&schedule, comm, FORM_BLOCKING);
    int error = reduction_open(op, MPI_INT, &schedule.reduction);

    if (error == MPI_SUCCESS)
        allreduce_anywhere(&schedule, cursor_of_bytes(send == MPI_IN_PLACE ? receive : send, size),
                           cursor_of_bytes(receive, size));
    return schedule_close(&schedule, error);
}

static int allreduce(struct schedule *schedule, struct buffer send, struct buffer receive, MPI_Op op)
{
    struct cursor input, result;

    TRY(operands_open(schedule, send, receive, op, &input, &result));
    allreduce_anywhere(schedule, input, result);
    return MPI_SUCCESS;
}

API(MPI_Allreduce, const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    return BLOCKING(comm, allreduce(schedule, BUFFER(sendbuf, count, datatype), BUFFER(recvbuf, count, datatype), op));
}

API(MPI_Allreduce_c, const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype, MPI_Op op,
    MPI_Comm comm)
{
    return BLOCKING(comm, allreduce(schedule, BUFFER(sendbuf, count, datatype), BUFFER(recvbuf, count, datatype), op));
}

API(MPI_Iallreduce, const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
    MPI_Request *request)
{
    return NONBLOCKING(comm, request,
                       allreduce(schedule, BUFFER(sendbuf, count, datatype), BUFFER(recvbuf, count, datatype), op));
}

API(MPI_Iallreduce_c, const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype, MPI_Op op,
    MPI_Comm comm, MPI_Request *request)
{
    return NONBLOCKING(comm, request,
                       allreduce(schedule, BUFFER(sendbuf, count, datatype), BUFFER(recvbuf, count, datatype), op));
}

API(MPI_Allreduce_init, const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
    MPI_Info info, MPI_Request *request)
{
    return PERSISTENT(comm, info, request,
                      allreduce(schedule, BUFFER(sendbuf, count, datatype), BUFFER(recvbuf, count, datatype), op));
}

API(MPI_Allreduce_init_c, const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype, MPI_Op op,
    MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return PERSISTENT(comm, info, request,
                      allreduce(schedule, BUFFER(sendbuf, count, datatype), BUFFER(recvbuf, count, datatype), op));
}
