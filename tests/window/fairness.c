/* Four ranks. Neither kind of lock starves the other, and the queue deadlocks no correct program. Failure is a hang. */
#include "tests/window/paths.h"

enum { LOCK_ALL };

static void lock(const struct test_window *w, int type, int rank)
{
    type == LOCK_ALL ? MPI_Win_lock_all(0, w->win) : MPI_Win_lock(type, rank, 0, w->win);
}

static void unlock(const struct test_window *w, int type, int rank)
{
    type == LOCK_ALL ? MPI_Win_unlock_all(w->win) : MPI_Win_unlock(rank, w->win);
}

/* Ranks 1 to 3 keep a lock held between them until rank 0 has had one that conflicts. Against MPI_Win_lock_all each
 * takes its own. */
static void outlast(struct test_window *w, int many, int one, MPI_Aint flag)
{
    int target = one == LOCK_ALL ? w->rank : 1;

    if (w->rank == 0) {
        sleep_milliseconds(5);
        lock(w, one, 1);
        for (int rank = 1; rank < (one == LOCK_ALL ? w->size : 2); rank++)
            fetch_and_add(w, rank, flag, 1);
        unlock(w, one, 1);
    }
    for (long seen = w->rank == 0; !seen;) {
        lock(w, many, target);
        seen = fetch_and_add(w, target, flag, 0);
        sleep_milliseconds(w->rank);
        unlock(w, many, target);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void test_starvation(struct test_window *w)
{
    outlast(w, MPI_LOCK_SHARED, MPI_LOCK_EXCLUSIVE, 0);
    outlast(w, MPI_LOCK_EXCLUSIVE, MPI_LOCK_SHARED, sizeof(long));
    outlast(w, LOCK_ALL, MPI_LOCK_EXCLUSIVE, 2 * sizeof(long));
    outlast(w, MPI_LOCK_EXCLUSIVE, LOCK_ALL, 3 * sizeof(long));
}

/* Ranks 0 and 1 each hold their own lock as shared, and want the other's behind an exclusive request. */
static void test_crossed_queues(struct test_window *w)
{
    if (w->rank < 2)
        MPI_Win_lock(MPI_LOCK_SHARED, w->rank, 0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (w->rank < 2) {
        sleep_milliseconds(5);
        MPI_Win_lock(MPI_LOCK_SHARED, 1 - w->rank, 0, w->win);
        CHECK_EQUAL(fetch_and_add(w, 1 - w->rank, 0, 1) % 10, 0);
        MPI_Win_unlock(0, w->win);
        MPI_Win_unlock(1, w->win);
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
    on_each_path(4 * sizeof(long), test_starvation);
    on_each_path(sizeof(long), test_crossed_queues);
    return MPI_Finalize();
}
