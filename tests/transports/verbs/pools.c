/* Usage: pools, with a dozen ranks on Soft-RoCE.
 * Rank 0 meets one peer, and then all. What it pins grows with them, and stays within `ulimit -l`. */
#include "tests/transports/verbs/device.h"

#include <sys/resource.h>

enum { BURST = 40, SIZE = 4000, RANKS_MAX = 16 };

/* Rank 0 has a burst on its way to each of the ranks from 1 to `last` at once, and then takes their answers. */
static void meet(int rank, int last)
{
    static char bytes[SIZE];
    static MPI_Request requests[BURST * RANKS_MAX];

    for (int i = 0; rank == 0 && i < BURST * last; i++)
        MPI_Isend(bytes, SIZE, MPI_BYTE, 1 + i % last, 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Waitall(rank == 0 ? BURST * last : 0, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; rank <= last && i < (rank == 0 ? last : BURST); i++)
        MPI_Recv(bytes, SIZE, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank > 0 && rank <= last)
        MPI_Send(bytes, SIZE, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

int main(void)
{
    struct rlimit limit;

    MPI_Init(NULL, NULL);
    int rank = rank_in(MPI_COMM_WORLD), peers = size_of(MPI_COMM_WORLD) - 1;
    CHECK(peers <= RANKS_MAX && getrlimit(RLIMIT_MEMLOCK, &limit) == 0);

    meet(rank, 1);
    long first = pinned_kib();
    meet(rank, peers);
    long all = pinned_kib();

    report("%ld KiB pinned for the first peer, and %ld KiB for %d", first, all, peers);
    CHECK(rank || first < 8 << 10);
    CHECK(rank || (limit.rlim_cur == RLIM_INFINITY ? all > first : (rlim_t)all <= limit.rlim_cur >> 10));
    return MPI_Finalize();
}
