/* Ranks differ in the size of their parts, their units, or both, so an origin on another node has to ask. It does so
 * while the target stays outside MPI. Rank 0 has no memory, and the last rank is the target. */
#include "tests/harness/check.h"

#include <signal.h>
#include <unistd.h>

enum { SIZES_DIFFER = 1, UNITS_DIFFER = 2, LONGS = 40 };

static int rank, size, last, differences;
static sigset_t wake_signal;

static int size_at(int owner)
{
    return (int)sizeof(long) * (differences & SIZES_DIFFER ? LONGS * owner : LONGS * size);
}

static int unit_at(int owner)
{
    return (int)sizeof(long) * (differences & UNITS_DIFFER ? 1 + owner : 1);
}

static void access_last(MPI_Win win)
{
    int end = (size_at(last) + unit_at(last) - 1) / unit_at(last);
    long value = 100 + rank;
    char text[80];

    snprintf(text, sizeof text, "at offset %d, but rank %d's window has %d", end * unit_at(last), last, size_at(last));
    CHECK_EQUAL(MPI_Win_lock(MPI_LOCK_SHARED, last, 0, win), MPI_SUCCESS);
    CHECK_ERROR(MPI_Put(&value, 1, MPI_LONG, last, end, 1, MPI_LONG, win), MPI_ERR_RMA_RANGE, text);
    CHECK_EQUAL(MPI_Put(&value, 1, MPI_LONG, last, 1 + rank, 1, MPI_LONG, win), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Win_unlock(last, win), MPI_SUCCESS);
}

static void test_first_access(MPI_Comm origins, const long *memory, MPI_Win win)
{
    int process = getpid();

    MPI_Bcast(&process, 1, MPI_INT, last, MPI_COMM_WORLD);
    if (rank == last) {
        CHECK_THAT(sigtimedwait(&wake_signal, NULL, &(struct timespec){.tv_sec = 20}) == SIGUSR1,
                   "a first access waited for the target to call MPI");
    } else {
        sleep_milliseconds(10);
        access_last(win);
        MPI_Barrier(origins);
        if (rank == 0)
            kill(process, SIGUSR1);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    for (int origin = 0; rank == last && origin < last; origin++)
        CHECK_EQUAL(memory[(size_t)(1 + origin) * (size_t)unit_at(last) / sizeof(long)], 100 + origin);
}

static void test_queries(MPI_Win win)
{
    for (int index = 0; index <= size; index++) {
        int owner = index < size ? index : size_at(0) == 0, unit;
        MPI_Aint bytes;
        void *base;

        CHECK_EQUAL(MPI_Win_shared_query(win, index < size ? index : MPI_PROC_NULL, &bytes, &unit, &base), MPI_SUCCESS);
        CHECK_EQUAL(unit, unit_at(owner));
        CHECK_EQUAL(bytes, base ? size_at(owner) : 0);
    }
}

static void test_empty_target(MPI_Win win)
{
    long value;

    MPI_Win_fence(0, win);
    CHECK_ERROR(MPI_Get(&value, 1, MPI_LONG, 0, 0, 1, MPI_LONG, win), MPI_ERR_RMA_RANGE, "rank 0's window has 0");
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
}

int main(void)
{
    MPI_Comm origins, own;
    MPI_Win win;
    long *memory;

    sigemptyset(&wake_signal);
    sigaddset(&wake_signal, SIGUSR1);
    sigprocmask(SIG_BLOCK, &wake_signal, NULL);
    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    last = size - 1;
    MPI_Comm_split(MPI_COMM_WORLD, rank == last, 0, &origins);
    /* The ranks' next contexts and handles differ. */
    for (int count = 0; count < rank; count++) {
        MPI_Comm_dup(MPI_COMM_SELF, &own);
        MPI_Win_create_dynamic(MPI_INFO_NULL, own, &win);
        MPI_Win_free(&win);
        MPI_Comm_free(&own);
    }
    for (differences = 0; differences <= (SIZES_DIFFER | UNITS_DIFFER); differences++) {
        MPI_Win_allocate(size_at(rank), unit_at(rank), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
        MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
        test_first_access(origins, memory, win);
        if (differences & SIZES_DIFFER)
            test_empty_target(win);
        test_queries(win);
        CHECK_EQUAL(MPI_Win_free(&win), MPI_SUCCESS);
    }
    MPI_Comm_free(&origins);
    return MPI_Finalize();
}
