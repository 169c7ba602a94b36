/* The memory for a burst of requests and unexpected messages is given back afterwards. */
#include "traffic.h"

enum { COUNT = 100000, SIZE = 200 };

/* Not a transport's rings, which are of a fixed size, and which only a burst touches all of. */
static long private_kib(void)
{
    return proc_kib("/proc/self/status", "RssAnon:");
}

int main(void)
{
    static MPI_Request requests[COUNT];
    static char message[SIZE];
    int rank = start();
    long before, peak, after;

    for (int i = 0; i < COUNT; i++)
        requests[i] = MPI_REQUEST_NULL;
    fill(message, SIZE, 0);
    MPI_Barrier(WORLD);
    before = private_kib();
    for (int i = 0; i < COUNT && rank == 0; i++)
        MPI_Isend(message, SIZE, MPI_BYTE, 1, 0, WORLD, &requests[i]);
    (rank == 0 ? signal_to : await_signal)(1 - rank);
    peak = private_kib() - before;
    for (int i = 0; i < COUNT && rank == 1; i++)
        receive_pattern(SIZE, 0, 0);
    MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
    MPI_Barrier(WORLD);
    after = private_kib() - before;
    CHECK_THAT(SANITIZED || after < 2048 + peak / 10, "rank %d keeps %ld of the %ld KiB that it took", rank, after,
               peak);
    return MPI_Finalize();
}
