/* Mistakes in point-to-point messages, on 3 ranks. */
#include "tests/diagnosis/check/cases.h"

static char bytes[1 << 20];

static void pass(int sent, MPI_Datatype sent_type, int taken, MPI_Datatype taken_type)
{
    if (rank == 0)
        MPI_Send(bytes, sent, sent_type, 1, 7, WORLD);
    if (rank == 1)
        MPI_Recv(bytes, taken, taken_type, 0, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
}

static void types(void)
{
    pass(2, MPI_INT, 3, MPI_FLOAT);
}

static __attribute__((noinline)) void pass_as(MPI_Datatype type)
{
    pass(1, MPI_INT, 1, type);
    bytes[8]++;
}

static __attribute__((noinline)) void right_caller(void)
{
    pass_as(MPI_INT);
    bytes[9]++;
}

static __attribute__((noinline)) void wrong_caller(void)
{
    pass_as(MPI_FLOAT);
    bytes[10]++;
}

/* The two calls have the same site and depth. */
static void callers(void)
{
    right_caller();
    wrong_caller();
    bytes[11]++;
}

static void large_types(void)
{
    pass(100000, MPI_DOUBLE, 100000, MPI_LONG);
}

static void struct_types(void)
{
    pass(1, pair_of(MPI_INT, MPI_FLOAT), 1, pair_of(MPI_FLOAT, MPI_INT));
}

static void alike_types(void)
{
    for (int i = 0; i < 3; i++)
        pass(1, MPI_LONG, 1, MPI_INT64_T);
}

static void persistent_types(void)
{
    MPI_Request request;

    if (rank == 2)
        return;
    if (rank == 0)
        MPI_Send_init(bytes, 1, MPI_INT, 1, 0, WORLD, &request);
    else
        MPI_Recv_init(bytes, 1, MPI_FLOAT, 0, 0, WORLD, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* The message that the probe has claimed is the first, and is received last. */
static void probed_types(void)
{
    MPI_Request requests[2];
    MPI_Message message;

    if (rank == 0) {
        MPI_Isend(bytes, 1, MPI_FLOAT, 1, 0, WORLD, &requests[0]);
        MPI_Isend(bytes, 1, MPI_INT, 1, 0, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    } else if (rank == 1) {
        MPI_Mprobe(0, 0, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Recv(bytes, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Mrecv(bytes, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    }
}

static void exchanged_types(void)
{
    if (rank < 2)
        MPI_Sendrecv(bytes, 1, MPI_INT, 1 - rank, 0, bytes + 8, 1, rank ? MPI_FLOAT : MPI_INT, 1 - rank, 0, WORLD,
                     MPI_STATUS_IGNORE);
}

static void buffering(void)
{
    MPI_Send(bytes, 1, MPI_INT, (rank + 1) % ranks, 0, WORLD);
    MPI_Recv(bytes, 1, MPI_INT, (rank + ranks - 1) % ranks, 0, WORLD, MPI_STATUS_IGNORE);
}

static void exchange_buffering(void)
{
    if (rank == 0)
        MPI_Sendrecv(bytes, 1, MPI_INT, 1, 0, NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    if (rank == 1)
        MPI_Recv(bytes, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

/* Rank 0 tests for longer than MINIMPI_STALL_SECONDS before it lets rank 1 receive. */
static void tested_buffering(void)
{
    MPI_Request request = MPI_REQUEST_NULL;
    int is_done = false;

    if (rank == 0)
        MPI_Isend(bytes, 1, MPI_INT, 1, 0, WORLD, &request);
    for (int i = 0; rank == 0 && i < 30; i++) {
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
        sleep_milliseconds(10);
    }
    MPI_Barrier(WORLD);
    if (rank == 1)
        MPI_Recv(bytes, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void ready(void)
{
    if (rank == 0)
        MPI_Rsend(bytes, 1, MPI_INT, 1, 5, WORLD);
    MPI_Barrier(WORLD);
    if (rank == 1)
        MPI_Recv(bytes, 1, MPI_INT, 0, 5, WORLD, MPI_STATUS_IGNORE);
}

static void race_after(long milliseconds)
{
    if (rank == 2)
        sleep_milliseconds(milliseconds);
    if (rank > 0)
        MPI_Send(bytes, 1, MPI_INT, 0, 0, WORLD);
    for (int i = 1; rank == 0 && i < ranks; i++)
        MPI_Recv(bytes, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
}

static void race(void)
{
    if (rank == 0)
        sleep_milliseconds(50);
    race_after(0);
}

static void late_race(void)
{
    race_after(100);
}

static void abandoned(void)
{
    MPI_Request request;

    if (rank == 1) {
        MPI_Irecv(bytes, 1, MPI_INT, 0, 0, WORLD, &request);
        MPI_Request_free(&request);
    }
    if (rank == 0)
        MPI_Send(bytes, 1, MPI_INT, 1, 0, WORLD);
}

int main(int count, char **arguments)
{
    static const struct test_case cases[] = {
        CASE(types),
        CASE(callers),
        CASE(large_types),
        CASE(struct_types),
        CASE(alike_types),
        CASE(persistent_types),
        CASE(probed_types),
        CASE(exchanged_types),
        CASE(buffering),
        CASE(exchange_buffering),
        CASE(tested_buffering),
        CASE(ready),
        CASE(race),
        CASE(late_race),
        CASE(abandoned),
    };

    (void)count;
    return run_cases(arguments, MPI_THREAD_SINGLE, cases, COUNT_OF(cases));
}
