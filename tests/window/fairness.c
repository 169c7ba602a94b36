/* Four ranks. Neither kind of lock starves the other, and the queue deadlocks no correct program. Failure is a hang. */
#include "tests/window/paths.h"

/* Ranks 1 to 3 keep the lock held between them until rank 0 has had it in the other mode. */
static void outlast(struct test_window *w, int many, int one, MPI_Aint flag)
{
    if (w->rank == 0) {
        sleep_milliseconds(5);
        MPI_Win_lock(one, 1, 0, w->win);
        fetch_and_add(w, 1, flag, 1);
        MPI_Win_unlock(1, w->win);
    }
    for (long seen = w->rank == 0; !seen;) {
        MPI_Win_lock(many, 1, 0, w->win);
        seen = fetch_and_add(w, 1, flag, 0);
        sleep_milliseconds(w->rank);
        MPI_Win_unlock(1, w->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void test_starvation(struct test_window *w)
{
    outlast(w, MPI_LOCK_SHARED, MPI_LOCK_EXCLUSIVE, 0);
    outlast(w, MPI_LOCK_EXCLUSIVE, MPI_LOCK_SHARED, sizeof(long));
}

/* Ranks 0 and 1 each hold their own lock through MPI_Win_lock_all, and want the other's behind an exclusive request. */
static void test_crossed_queues(struct test_window *w)
{
    if (w->rank < 2)
        MPI_Win_lock_all(0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (w->rank < 2) {
        sleep_milliseconds(5);
        CHECK_EQUAL(fetch_and_add(w, 1 - w->rank, 0, 1) % 10, 0);
        MPI_Win_unlock_all(w->win);
    } else {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->rank - 2, 0, w->win);
        fetch_and_add(w, w->rank - 2, 0, 10);
        MPI_Win_unlock(w->rank - 2, w->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (w->rank < 2)
        CHECK_EQUAL(*(long *)w->memory, 11);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_path(2 * sizeof(long), test_starvation);
    on_each_path(sizeof(long), test_crossed_queues);
    return MPI_Finalize();
}
