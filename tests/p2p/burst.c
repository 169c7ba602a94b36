/* The memory for a burst of requests and unexpected messages is given back afterwards. */
#include "traffic.h"

enum { COUNT = 100000, SIZE = 200 };

/* A relay's rings become resident in their first lap. One message at a time leaves nothing else behind. */
static void touch_transport(int rank)
{
    static char bytes[32 << 10];

    for (int i = 0; i < 100; i++)
        MPI_Sendrecv_replace(bytes, sizeof bytes, MPI_BYTE, 1 - rank, 1, 1 - rank, 1, WORLD, MPI_STATUS_IGNORE);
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
    touch_transport(rank);
    MPI_Barrier(WORLD);
    before = resident_kib();
    for (int i = 0; i < COUNT && rank == 0; i++)
        MPI_Isend(message, SIZE, MPI_BYTE, 1, 0, WORLD, &requests[i]);
    (rank == 0 ? signal_to : await_signal)(1 - rank);
    peak = resident_kib() - before;
    for (int i = 0; i < COUNT && rank == 1; i++)
        receive_pattern(SIZE, 0, 0);
    MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
    MPI_Barrier(WORLD);
    after = resident_kib() - before;
    CHECK_THAT(SANITIZED || after < 2048 + peak / 10, "rank %d keeps %ld of the %ld KiB that it took", rank, after,
               peak);
    return MPI_Finalize();
}
