/* Two jobs. A whole epoch finishes while the server is outside MPI: it stays there until the client's signal, which
 * comes after the unlock. */
#include "tests/dynamic/jobs.h"

#include <signal.h>

enum { BYTES = 4 << 20 };

static void write_to_sleeper(MPI_Win win, int target, pid_t process)
{
    char *data = allocate(BYTES);

    fill(data, BYTES, 5);
    sleep_milliseconds(20);
    MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win);
    MPI_Put(data, BYTES, MPI_BYTE, target, 0, BYTES, MPI_BYTE, win);
    MPI_Win_flush(target, win);
    MPI_Win_unlock(target, win);
    kill(process, SIGUSR1);
    free(data);
}

int main(int count, char **arguments)
{
    bool is_server = !has_role(arguments, "client");
    char *memory = allocate(BYTES);
    pid_t job = 0, own = getpid(), other;
    sigset_t wake_signal;
    MPI_Comm both;
    MPI_Win win;

    (void)count;
    sigemptyset(&wake_signal);
    sigaddset(&wake_signal, SIGUSR1);
    sigprocmask(SIG_BLOCK, &wake_signal, NULL);
    MPI_Init(NULL, NULL);
    MPI_Comm inter =
        is_server ? accept_new_job(MPI_COMM_SELF, 0, 0, "client", &job) : connect_to(arguments[2], MPI_COMM_SELF);
    MPI_Sendrecv(&own, 1, MPI_INT, 0, 0, &other, 1, MPI_INT, 0, 0, inter, MPI_STATUS_IGNORE);
    MPI_Intercomm_merge(inter, true, &both);
    MPI_Comm_disconnect(&inter);
    MPI_Win_create(memory, is_server ? BYTES : 0, 1, MPI_INFO_NULL, both, &win);
    if (is_server)
        CHECK_THAT(sigtimedwait(&wake_signal, NULL, &(struct timespec){.tv_sec = 20}) == SIGUSR1,
                   "the epoch waited for the target to call MPI");
    else
        write_to_sleeper(win, 1 - rank_in(both), other);
    MPI_Win_free(&win);
    CHECK(!is_server || holds(memory, BYTES, 5));
    MPI_Comm_disconnect(&both);
    job_await(job);
    free(memory);
    return MPI_Finalize();
}
