/* Correct programs that come close to what the checker looks for, on 3 ranks or more. It must say nothing. */
#include "tests/diagnosis/check/cases.h"

static int data[4096], other[4096];

/* It frees derived types. */
static void pass(int sent, MPI_Datatype sent_type, int taken, MPI_Datatype taken_type)
{
    MPI_Datatype types[] = {sent_type, taken_type};
    int combiner, ignored;

    MPI_Sendrecv(data, sent, sent_type, (rank + 1) % ranks, 0, other, taken, taken_type, (rank + ranks - 1) % ranks, 0,
                 WORLD, MPI_STATUS_IGNORE);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        MPI_Type_get_envelope(types[i], &ignored, &ignored, &ignored, &combiner);
        if (combiner != MPI_COMBINER_NAMED)
            MPI_Type_free(&types[i]);
    }
}

static void signatures(void)
{
    MPI_Datatype inner = pair_of(MPI_FLOAT, MPI_INT), longer = pair_of(inner, MPI_FLOAT), real;

    pass(6, MPI_INT, 2, vector_of(4, 3));
    pass(3, MPI_2INT, 7, MPI_INT);
    pass(1, MPI_INT, 1, pair_of(MPI_INT, MPI_DOUBLE));
    pass(3, pair_of(MPI_FLOAT, MPI_INT), 4, MPI_FLOAT_INT);
    pass(1, pair_of(MPI_INT, longer), 2, pair_of(MPI_INT, MPI_FLOAT));
    pass(2, MPI_DOUBLE, 16, MPI_PACKED);
    pass(16, MPI_BYTE, 4, MPI_INT);
    pass(0, MPI_FLOAT, 1, MPI_INT);
    MPI_Type_create_f90_real(6, MPI_UNDEFINED, &real);
    MPI_Sendrecv_replace(data, 2, real, rank, 0, rank, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&inner);
    MPI_Type_free(&longer);
}

static void cancelled(void)
{
    MPI_Request request;
    MPI_Status status;
    int is_cancelled;

    MPI_Isend(data, 1, MPI_FLOAT, rank, 9, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &is_cancelled);
    CHECK(is_cancelled);
    MPI_Sendrecv(data, 1, MPI_INT, rank, 9, other, 1, MPI_INT, rank, 9, WORLD, MPI_STATUS_IGNORE);
}

static void ready(void)
{
    MPI_Request request;

    MPI_Irecv(other, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
    MPI_Barrier(WORLD);
    MPI_Rsend(data, 1, MPI_INT, (rank + 1) % ranks, 3, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void take_from_any(void)
{
    if (rank == 0)
        MPI_Recv(other, 1, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, MPI_STATUS_IGNORE);
}

/* Each sender knows that the one before has been received: from a barrier, or from a synchronous send. */
static void ordered_wildcards(void)
{
    for (int sender = 1; sender < ranks; sender++) {
        if (rank == sender)
            MPI_Send(data, 1, MPI_INT, 0, 1, WORLD);
        take_from_any();
        MPI_Barrier(WORLD);
    }
    if (rank > 1)
        MPI_Recv(NULL, 0, MPI_INT, rank - 1, 2, WORLD, MPI_STATUS_IGNORE);
    if (rank > 0)
        MPI_Ssend(data, 1, MPI_INT, 0, 1, WORLD);
    if (rank > 0 && rank + 1 < ranks)
        MPI_Send(NULL, 0, MPI_INT, rank + 1, 2, WORLD);
    for (int sender = 1; sender < ranks; sender++)
        take_from_any();
}

static void interleaved(void)
{
    MPI_Datatype even = vector_of(500, 2), odd = vector_of(250, 4);
    MPI_Request requests[4];

    MPI_Irecv(other, 1, even, rank, 0, WORLD, &requests[0]);
    MPI_Irecv(other + 1, 1, odd, rank, 1, WORLD, &requests[1]);
    MPI_Isend(data, 1, even, rank, 0, WORLD, &requests[2]);
    MPI_Isend(data, 1, odd, rank, 1, WORLD, &requests[3]);
    MPI_Type_free(&even);
    MPI_Type_free(&odd);
    data[1]++;
    other[3]++;
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void known_to_be_complete(void)
{
    MPI_Request request;

    MPI_Isend(data, 1, MPI_INT, rank, 0, WORLD, &request);
    MPI_Recv(other, 1, MPI_INT, rank, 0, WORLD, MPI_STATUS_IGNORE);
    for (int is_done = false; !is_done;)
        MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
    data[0]++;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
    MPI_Recv(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    data[0]++;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* It would run out of time if each were compared with all. */
static void many_pending(void)
{
    enum { COUNT = 100000 };

    if (rank > 0)
        return;
    MPI_Request *requests = allocate(COUNT * sizeof(MPI_Request));
    int *values = allocate(COUNT * sizeof *values);

    for (int i = 0; i < COUNT; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, 0, i, WORLD, &requests[i]);
    for (int i = 0; i < COUNT; i++)
        MPI_Send(&i, 1, MPI_INT, 0, i, WORLD);
    MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
    free(values);
    free((void *)requests);
}

static void ignored_arguments(void)
{
    MPI_Comm both = halves();
    int root = rank % 2 ? 0 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL;

    MPI_Reduce(rank ? data : MPI_IN_PLACE, data, 2, MPI_INT, MPI_SUM, 0, WORLD);
    MPI_Gather(data, 1, MPI_INT, rank ? data : other, rank ? -1 : 1, rank ? MPI_FLOAT : MPI_INT, 0, WORLD);
    MPI_Allgather(MPI_IN_PLACE, 5, MPI_DOUBLE, data, 1, MPI_INT, WORLD);
    MPI_Exscan(data, rank ? other : NULL, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Bcast(data, root == MPI_PROC_NULL ? 0 : 1, MPI_INT, root, both);
    MPI_Reduce(data, data, 1, MPI_INT, MPI_SUM, root, both);
    MPI_Comm_free(&both);
}

static void fences(MPI_Win window)
{
    MPI_Datatype column = vector_of(8, ranks);

    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    for (int round = 0; round < 20; round++) {
        data[0]++;
        MPI_Put(data, 8, MPI_INT, 0, (rank + round) % ranks, 1, column, window);
        MPI_Accumulate(data, 1, MPI_INT, 0, 500, 1, MPI_INT, MPI_SUM, window);
        MPI_Win_fence(MPI_MODE_NOSTORE | MPI_MODE_NOPUT, window);
        MPI_Get(other, 8, MPI_INT, 0, 0, 8, MPI_INT, window);
        MPI_Win_fence(MPI_MODE_NOSTORE, window);
    }
    MPI_Win_fence(MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED, window);
    MPI_Type_free(&column);
}

static void locks(MPI_Win window)
{
    MPI_Request request;

    for (int round = 0; round < 20; round++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Get(data, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_flush_local(0, window);
        MPI_Rget(data, 1, MPI_INT, 0, 0, 1, MPI_INT, window, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        data[0]++;
        MPI_Put(data, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_unlock(0, window);
    }
    MPI_Barrier(WORLD);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
    for (int turn = 0; turn < ranks; turn++) {
        if (turn == rank)
            MPI_Put(data, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_flush_all(window);
        MPI_Barrier(WORLD);
    }
    MPI_Win_unlock_all(window);
    MPI_Barrier(WORLD);
}

static void posts(MPI_Win window)
{
    for (int round = 0; round < 20; round++) {
        int origin = 1 + round % 2, assertions = round % 3 ? 0 : MPI_MODE_NOCHECK;
        MPI_Group partner = group_of(rank ? 0 : origin);

        if (rank == 0)
            MPI_Win_post(partner, assertions, window);
        if (assertions)
            MPI_Barrier(WORLD);
        if (rank == 0)
            MPI_Win_wait(window);
        if (rank == origin) {
            MPI_Win_start(partner, assertions, window);
            MPI_Put(data, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
            MPI_Win_complete(window);
        }
        MPI_Group_free(&partner);
    }
}

static void windows(void)
{
    for (int allocates = 0; allocates < 2; allocates++) {
        int local[512] = {0}, *base;
        MPI_Win window;

        if (allocates)
            MPI_Win_allocate(sizeof local, sizeof *local, MPI_INFO_NULL, WORLD, (void *)&base, &window);
        else
            MPI_Win_create(local, sizeof local, sizeof *local, MPI_INFO_NULL, WORLD, &window);
        fences(window);
        locks(window);
        posts(window);
        MPI_Win_free(&window);
    }
}

/* One datatype may span variables, and the optimiser may give two blocks' variables the same memory. */
static void variables(void)
{
    int first = 1, second = 2;
    MPI_Aint addresses[2];
    MPI_Datatype both;

    MPI_Get_address(&first, &addresses[0]);
    MPI_Get_address(&second, &addresses[1]);
    MPI_Type_create_hindexed_block(2, 1, (MPI_Aint[]){0, addresses[1] - addresses[0]}, MPI_INT, &both);
    MPI_Type_commit(&both);
    MPI_Bcast(&first, 1, both, 0, WORLD);
    MPI_Type_free(&both);
    {
        float few[2] = {0};

        MPI_Bcast(few, 2, MPI_FLOAT, 0, WORLD);
    }
    {
        long many[64] = {0};

        MPI_Bcast(many, 64, MPI_LONG, 0, WORLD);
    }
}

/* Rank 0 hears of both accesses at once, and of rank 1's first. */
static void put_after_request(void)
{
    MPI_Request request;
    MPI_Win window;
    int *memory;

    MPI_Win_allocate(sizeof *memory, 1, MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_lock_all(0, window);
    for (int round = 0; round < 3; round++) {
        MPI_Barrier(WORLD);
        sleep_milliseconds(rank == 0 ? 30 : 5);
        if (rank == 2) {
            MPI_Rget(other, 1, MPI_INT, 0, 0, 1, MPI_INT, window, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
        } else if (rank == 1) {
            MPI_Recv(NULL, 0, MPI_INT, 2, 0, WORLD, MPI_STATUS_IGNORE);
            MPI_Put(data, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        }
        MPI_Barrier(WORLD);
        MPI_Win_flush_all(window);
    }
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

int main(int count, char **arguments)
{
    static const struct test_case cases[] = {
        CASE(signatures),        CASE(cancelled),         CASE(ready),
        CASE(ordered_wildcards), CASE(interleaved),       CASE(known_to_be_complete),
        CASE(many_pending),      CASE(ignored_arguments), CASE(windows),
        CASE(variables),         CASE(put_after_request),
    };

    (void)count;
    return run_cases(arguments, MPI_THREAD_SINGLE, cases, COUNT_OF(cases));
}
