/* Three ranks. Those that wait 3 s for a lock sleep: they use under 2% of a core, mapped or not. */
#include "tests/window/paths.h"

static double processor_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

int main(void)
{
    MPI_Init(NULL, NULL);
    struct test_window w = open_window(&(struct path){"mixed", MPI_WIN_FLAVOR_CREATE, NULL}, sizeof(long));

    if (w.rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
    MPI_Barrier(MPI_COMM_WORLD);

    double before = processor_seconds();
    if (w.rank == 0) {
        sleep_milliseconds(3000);
        *(long *)w.memory = 5;
    } else {
        MPI_Win_lock(w.rank == 1 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, w.win);
        CHECK_EQUAL(fetch_and_add(&w, 0, 0, 0), 5);
    }
    MPI_Win_unlock(0, w.win);
    CHECK_THAT(SANITIZED || processor_seconds() - before < 0.06, "used %.3f s", processor_seconds() - before);
    close_window(&w);
    return MPI_Finalize();
}
