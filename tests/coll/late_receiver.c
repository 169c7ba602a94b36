/* A rank that comes late to a large reduction is not sent the whole message ahead of its call. */
#include "tests/harness/check.h"

#include <minimpi/minimpi.h>

enum { COUNT = 2 << 20, ALLOWED = 4 << 20 }; /* a message is 16 MiB */

static int rank, last;
static int64_t *input, *result;

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static void keep_right(void *left, void *right, int *count, MPI_Datatype *datatype)
{
    (void)left, (void)right, (void)count, (void)datatype;
}

/* It takes in whatever comes meanwhile. */
static void be_late(void)
{
    int found;

    MPI_Barrier(MPI_COMM_WORLD);
    for (double end = MPI_Wtime() + 0.05; rank == last && MPI_Wtime() < end;)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void check_last(const char *call, int64_t expected)
{
    MPI_Count peak;

    MPIX_Counter_read(MPIX_COUNTER_PEAK_UNEXPECTED_BYTES, &peak);
    CHECK_THAT(peak < ALLOWED, "%s left %lld bytes with rank %d", call, (long long)peak, rank);
    for (int index = 0; rank == last && index < COUNT; index++)
        CHECK_EQUAL(result[index], expected);
    memset(result, 0, COUNT * sizeof *result);
}

int main(int argc, char **argv)
{
    MPI_Request request;
    MPI_Op in_order;

    MPI_Init(&argc, &argv);
    MPI_Op_create(keep_right, false, &in_order);
    rank = rank_in(MPI_COMM_WORLD);
    last = size_of(MPI_COMM_WORLD) - 1;
    input = allocate(COUNT * sizeof *input);
    result = allocate(COUNT * sizeof *result);
    for (int index = 0; index < COUNT; index++)
        input[index] = 1;

    be_late();
    MPI_Reduce(input, result, COUNT, MPI_INT64_T, MPI_SUM, last, MPI_COMM_WORLD);
    check_last("Reduce", last + 1);
    be_late();
    MPI_Ireduce(input, result, COUNT, MPI_INT64_T, in_order, last, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_last("Ireduce", 1);
    be_late();
    MPI_Scan(input, result, COUNT, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    check_last("Scan", last + 1);
    be_late();
    MPI_Exscan(input, result, COUNT, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    check_last("Exscan", last);

    MPI_Op_free(&in_order);
    free(input);
    free(result);
    MPI_Finalize();
    return 0;
}
