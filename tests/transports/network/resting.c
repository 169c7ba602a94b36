/* With a connection open, neither a rank that waits nor the engine of one that is away uses 2% of a core. */
#include "tests/harness/check.h"

enum { SECONDS = 3 };

int main(void)
{
    MPI_Init(NULL, NULL);
    double began = MPI_Wtime();
    MPI_Barrier(MPI_COMM_WORLD);

    clock_t before = clock();
    if (rank_in(MPI_COMM_WORLD) == 0)
        sleep_milliseconds(SECONDS * 1000L);
    MPI_Barrier(MPI_COMM_WORLD);

    double share = (double)(clock() - before) / CLOCKS_PER_SEC / SECONDS;
    CHECK(MPI_Wtime() - began >= SECONDS);
    printf("rank %d used %.2f%% of a core\n", rank_in(MPI_COMM_WORLD), 100 * share);
    CHECK_THAT(SANITIZED || share < 0.02, "rank %d used %.1f%% of a core", rank_in(MPI_COMM_WORLD), 100 * share);
    return MPI_Finalize();
}
