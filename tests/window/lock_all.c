/* Four ranks. MPI_Win_lock_all holds every rank's lock when it returns, and none while it waits. Most failures are
 * hangs. */
#include "tests/window/paths.h"

#include <signal.h>
#include <unistd.h>

static sigset_t wake_signal;

static void tell(int rank)
{
    MPI_Send(NULL, 0, MPI_BYTE, rank, 0, MPI_COMM_WORLD);
}

static void hear(int rank)
{
    MPI_Recv(NULL, 0, MPI_BYTE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void increment_exclusively(const struct test_window *w, int rank)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w->win);
    fetch_and_add(w, rank, 0, 1);
    MPI_Win_unlock(rank, w->win);
}

/* The second round starts with locks that exclusive holders have had. */
static void test_untouched_ranks(struct test_window *w)
{
    for (int round = 0; round < 2; round++) {
        if (w->rank == round)
            MPI_Win_lock_all(0, w->win);
        MPI_Barrier(MPI_COMM_WORLD);
        if (w->rank == round) {
            sleep_milliseconds(3);
            for (int rank = 0; rank < w->size; rank++)
                CHECK_EQUAL(fetch_and_add(w, rank, 0, 0), round == 1 && rank != 0);
            MPI_Win_unlock_all(w->win);
        } else {
            increment_exclusively(w, w->rank);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* While rank 1 waits for all locks, rank 2 holds one, takes another, and then waits for rank 3 to take two more. */
static void test_waiting_holds_nothing(struct test_window *w)
{
    if (w->rank == 2)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, 0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (w->rank == 1) {
        MPI_Win_lock_all(0, w->win);
        for (int rank = 0; rank < w->size; rank++)
            CHECK_EQUAL(fetch_and_add(w, rank, 0, 0), 1);
        MPI_Win_unlock_all(w->win);
    } else if (w->rank == 2) {
        sleep_milliseconds(3);
        increment_exclusively(w, 1);
        tell(3);
        hear(3);
        fetch_and_add(w, 2, 0, 1);
        MPI_Win_unlock(2, w->win);
    } else if (w->rank == 3) {
        hear(2);
        increment_exclusively(w, 0);
        increment_exclusively(w, 3);
        tell(2);
    }
}

static void lock_shared(const struct test_window *w, bool all)
{
    all ? MPI_Win_lock_all(0, w->win) : MPI_Win_lock(MPI_LOCK_SHARED, 3, 0, w->win);
}

static void unlock_shared(const struct test_window *w, bool all)
{
    all ? MPI_Win_unlock_all(w->win) : MPI_Win_unlock(3, w->win);
}

/* Rank 1 keeps its shared lock until rank 2 has had one, which comes after the exclusive request of rank 0. */
static void pass_exclusive_request(struct test_window *w, bool first_locks_all, bool second_locks_all, long before)
{
    if (w->rank == 1)
        lock_shared(w, first_locks_all);
    MPI_Barrier(MPI_COMM_WORLD);
    if (w->rank == 0) {
        increment_exclusively(w, 3);
    } else if (w->rank == 1) {
        hear(2);
        unlock_shared(w, first_locks_all);
    } else if (w->rank == 2) {
        sleep_milliseconds(3);
        lock_shared(w, second_locks_all);
        CHECK_EQUAL(fetch_and_add(w, 3, 0, 0), before);
        unlock_shared(w, second_locks_all);
        tell(1);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void test_overtaking(struct test_window *w)
{
    pass_exclusive_request(w, true, true, 0);
    pass_exclusive_request(w, false, true, 1);
    pass_exclusive_request(w, true, false, 2);
}

/* Epochs with MPI_MODE_NOCHECK neither take a lock nor give one up. */
static void test_unchecked(struct test_window *w)
{
    for (int round = 0; round < 2; round++) {
        MPI_Win_lock_all(w->rank % 2 ? 0 : MPI_MODE_NOCHECK, w->win);
        CHECK_EQUAL(fetch_and_add(w, w->next, 0, 1), 3 * round);
        MPI_Win_unlock_all(w->win);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->next, MPI_MODE_NOCHECK, w->win);
        fetch_and_add(w, w->next, 0, 1);
        MPI_Win_unlock(w->next, w->win);
        increment_exclusively(w, w->next);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* The other ranks stay outside MPI until the signal of rank 1. */
static void test_sleeping_ranks(struct test_window *w)
{
    int process = getpid(), processes[4];

    MPI_Allgather(&process, 1, MPI_INT, processes, 1, MPI_INT, MPI_COMM_WORLD);
    if (w->rank != 1) {
        CHECK_THAT(sigtimedwait(&wake_signal, NULL, &(struct timespec){.tv_sec = 20}) == SIGUSR1,
                   "a lock waited for a rank to call MPI");
        return;
    }
    sleep_milliseconds(3);
    for (int rank = 0; rank < w->size; rank++) {
        increment_exclusively(w, rank);
        MPI_Win_lock_all(0, w->win);
        CHECK_EQUAL(fetch_and_add(w, rank, 0, 0), 1);
        MPI_Win_unlock_all(w->win);
    }
    for (int rank = 0; rank < w->size; rank++)
        if (rank != w->rank)
            kill(processes[rank], SIGUSR1);
}

int main(void)
{
    sigemptyset(&wake_signal);
    sigaddset(&wake_signal, SIGUSR1);
    sigprocmask(SIG_BLOCK, &wake_signal, NULL);
    MPI_Init(NULL, NULL);
    CHECK_EQUAL(size_of(MPI_COMM_WORLD), 4);
    on_each_path(sizeof(long), test_untouched_ranks);
    on_each_path(sizeof(long), test_waiting_holds_nothing);
    on_each_path(sizeof(long), test_overtaking);
    on_each_path(sizeof(long), test_unchecked);
    on_each_path(sizeof(long), test_sleeping_ranks);
    return MPI_Finalize();
}
