/* Two ranks. A whole epoch finishes while the target is outside MPI: it stays there until the origin's signal, which
 * comes after the unlock. */
#include "tests/window/paths.h"

#include <signal.h>
#include <unistd.h>

enum { BYTES = 4 << 20 };

static sigset_t wake_signal;

static void test_epoch(struct test_window *w)
{
    int process = getpid();

    MPI_Bcast(&process, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (w->rank == 0) {
        CHECK_THAT(sigtimedwait(&wake_signal, NULL, &(struct timespec){.tv_sec = 20}) == SIGUSR1,
                   "the epoch waited for the target to call MPI");
    } else {
        char *buffer = allocate(BYTES);

        fill(buffer, BYTES, 5);
        sleep_milliseconds(10);
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
        MPI_Put(buffer, BYTES, MPI_BYTE, 0, w->starts[0], BYTES, MPI_BYTE, w->win);
        MPI_Win_flush(0, w->win);
        memset(buffer, 0, BYTES);
        MPI_Get(buffer, BYTES, MPI_BYTE, 0, w->starts[0], BYTES, MPI_BYTE, w->win);
        CHECK_EQUAL(fetch_and_add(w, 0, BYTES, 7), 0);
        MPI_Win_unlock(0, w->win);
        kill(process, SIGUSR1);
        CHECK(holds(buffer, BYTES, 5));
        free(buffer);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(w->rank != 0 || (holds(w->memory, BYTES, 5) && ((long *)w->memory)[BYTES / sizeof(long)] == 7));
}

int main(void)
{
    sigemptyset(&wake_signal);
    sigaddset(&wake_signal, SIGUSR1);
    sigprocmask(SIG_BLOCK, &wake_signal, NULL);
    MPI_Init(NULL, NULL);
    on_each_path(BYTES + sizeof(long), test_epoch);
    return MPI_Finalize();
}
