/* Usage: lost_wakeup [SECONDS], with 2 ranks. Accumulates and flushes, at random intervals, never wait for a target
 * that sleeps outside MPI. The target stays away until it has seen the last, so a wake-up that is lost hangs the job.
 */
#include "tests/harness/check.h"

int main(int argc, char **argv)
{
    static _Atomic long cells[2];
    const long one = 1;
    uint64_t random = 0;
    long flushes = 0;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Win_create(cells, sizeof cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (rank_in(MPI_COMM_WORLD) == 0) {
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
        for (double end = MPI_Wtime() + (argc > 1 ? strtod(argv[1], NULL) : 0.1); MPI_Wtime() < end; flushes++) {
            MPI_Accumulate(&one, 1, MPI_LONG, 1, 0, 1, MPI_LONG, MPI_SUM, win);
            MPI_Win_flush(1, win);
            for (double time = MPI_Wtime() + (double)random_below(&random, 600) * 1e-6; MPI_Wtime() < time;)
                continue;
        }
        flushes++;
        MPI_Put(&flushes, 1, MPI_LONG, 1, 1, 1, MPI_LONG, win);
        MPI_Win_unlock(1, win);
    } else {
        while (!cells[1])
            sleep_milliseconds(10);
    }
    MPI_Win_free(&win);
    CHECK(rank_in(MPI_COMM_WORLD) == 0 || cells[0] == cells[1] - 1);
    return MPI_Finalize();
}
