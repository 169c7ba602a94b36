/* An exclusive lock excludes all others, MPI_Win_lock_all included, whichever way each rank takes it. */
#include "tests/window/paths.h"

enum { ROUNDS = 150 };

static long get(const struct test_window *w, int index)
{
    long value;

    MPI_Get(&value, 1, MPI_LONG, 0, w->starts[0] + index * (MPI_Aint)sizeof value, 1, MPI_LONG, w->win);
    MPI_Win_flush(0, w->win);
    return value;
}

static void test_exclusion(struct test_window *w)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        long value = get(w, 0) + 1;
        MPI_Put(&value, 1, MPI_LONG, 0, w->starts[0], 1, MPI_LONG, w->win);
        MPI_Win_flush(0, w->win);
        MPI_Put(&value, 1, MPI_LONG, 0, w->starts[0] + (MPI_Aint)sizeof value, 1, MPI_LONG, w->win);
        MPI_Win_unlock(0, w->win);

        if (round % 2)
            MPI_Win_lock_all(0, w->win);
        else
            MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
        value = get(w, 0);
        CHECK_EQUAL(get(w, 1), value);
        if (round % 2)
            MPI_Win_unlock_all(w->win);
        else
            MPI_Win_unlock(0, w->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (w->rank == 0)
        CHECK_EQUAL(*(long *)w->memory, ROUNDS * w->size);
}

/* MPI_Win_lock_all guards the caller's own loads and stores, though it makes no access that the library sees. */
static void test_own_memory(struct test_window *w)
{
    long value = 1;

    if (w->rank == 0)
        MPI_Win_lock_all(0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (w->rank == 0) {
        sleep_milliseconds(5);
        CHECK_EQUAL(*(long *)w->memory, 0);
        MPI_Win_unlock_all(w->win);
    } else {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
        MPI_Put(&value, 1, MPI_LONG, 0, w->starts[0], 1, MPI_LONG, w->win);
        MPI_Win_unlock(0, w->win);
    }
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_path(2 * sizeof(long), test_exclusion);
    on_each_path(sizeof(long), test_own_memory);
    return MPI_Finalize();
}
