/* With MINIMPI_UNEXPECTED_LIMIT=1M: blocking senders wait, Isends return, and matched messages get through. */
#include "traffic.h"

enum { LIMIT = MIB, BLOCKING_SENDS = 20000, SMALL = 500, ISENDS = 300, MEDIUM = 32 * KIB, LAST_TAG = ISENDS };

/* Rank 1 is inside MPI, but waits for rank 2. */
static void flood(int rank)
{
    if (rank == 2) {
        sleep_milliseconds(200);
        signal_to(1);
    } else if (rank == 1) {
        await_signal(2);
    }
    for (int i = 0; i < BLOCKING_SENDS; i++) {
        if (rank == 0)
            send_pattern(SMALL, 1, i % 7);
        else if (rank == 1)
            receive_pattern(SMALL, 0, i % 7);
    }
    CHECK_THAT(read_counter(MPIX_COUNTER_PEAK_UNEXPECTED_BYTES) < 2LL * LIMIT, "%lld bytes were held",
               (long long)read_counter(MPIX_COUNTER_PEAK_UNEXPECTED_BYTES));
}

static void overtake(int rank)
{
    static char buffers[ISENDS][MEDIUM];
    MPI_Request requests[ISENDS];

    if (rank == 1) {
        receive_pattern(MIB, 0, LAST_TAG);
        CHECK(read_counter(MPIX_COUNTER_UNEXPECTED_BYTES) < 2LL * LIMIT);
        for (int tag = ISENDS - 1; tag >= 0; tag--)
            receive_pattern(MEDIUM, 0, tag);
    } else if (rank == 0) {
        for (int tag = 0; tag < ISENDS; tag++) {
            fill(buffers[tag], MEDIUM, tag);
            MPI_Isend(buffers[tag], MEDIUM, MPI_BYTE, 1, tag, WORLD, &requests[tag]);
        }
        send_pattern(MIB, 1, LAST_TAG);
        MPI_Waitall(ISENDS, requests, MPI_STATUSES_IGNORE);
    }
}

int main(void)
{
    int rank = start();

    flood(rank);
    MPI_Barrier(WORLD);
    overtake(rank);
    MPI_Barrier(WORLD);

    /* Under the limit again, a send needs no posted receive. */
    if (rank == 0)
        send_pattern(64 * KIB, 1, 0);
    MPI_Barrier(WORLD);
    if (rank == 1)
        receive_pattern(64 * KIB, 0, 0);
    return MPI_Finalize();
}
