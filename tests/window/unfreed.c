/* 2 ranks, over the test transport, which ends the job if it is closed with memory registered. A window that the
 * program never frees must not leave any. */
#include "tests/harness/check.h"

#include <minimpi/minimpi.h>

int main(void)
{
    static long cell;
    const long one = 1;
    MPI_Count before, after;
    MPI_Win win;

    MPI_Init(NULL, NULL);
    MPIX_Counter_read(MPIX_COUNTER_REGISTERED_BYTES, &before);
    MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Put(&one, 1, MPI_LONG, !rank_in(MPI_COMM_WORLD), 0, 1, MPI_LONG, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    MPIX_Counter_read(MPIX_COUNTER_REGISTERED_BYTES, &after);
    CHECK(cell == 1 && after > before);
    return MPI_Finalize();
}
