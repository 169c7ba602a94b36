/* With MINIMPI_UNEXPECTED_LIMIT=4M: two ranks flood each other, so that each has a long backlog when it must throttle
 * the other. */
#include "traffic.h"

enum { LIMIT = 4 * MIB, COUNT = 1000, SIZE = 64 * KIB };

static void check_peak(void)
{
    long long peak = read_counter(MPIX_COUNTER_PEAK_UNEXPECTED_BYTES);

    CHECK_THAT(peak < 2LL * LIMIT, "%lld bytes were held", peak);
}

/* These must not depend on a send that needs no receive. */
static void run_collectives(void)
{
    MPI_Comm copy;
    int sum = 1;

    MPI_Barrier(WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK_EQUAL(sum, 2);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_free(&copy);
}

int main(void)
{
    static MPI_Request requests[COUNT];
    int other = 1 - start();
    char *message = filled(SIZE, 0);

    MPI_Barrier(WORLD);
    for (int i = 0; i < COUNT; i++)
        MPI_Isend(message, SIZE, MPI_BYTE, other, 0, WORLD, &requests[i]);
    run_collectives();
    check_peak();
    for (int i = 0; i < COUNT; i++)
        receive_pattern(SIZE, other, 0);
    MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
    free(message);
    return MPI_Finalize();
}
