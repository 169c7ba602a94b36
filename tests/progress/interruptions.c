/* Timer signals, fork() and system() do no harm, between calls or during them, from MPI_Init to MPI_Finalize. */
#include "tests/progress/work.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 8, TICK_MICROSECONDS = 200 };

static atomic_int ticks, children;
static atomic_bool is_over;

static void on_tick(int signal)
{
    (void)signal;
    ticks++;
}

/* Without SA_RESTART, so that every blocking system call is interrupted. */
static void set_timer(long microseconds)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick}, NULL);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL) == 0);
}

/* A fork that a signal interrupts starts again, and might never finish. */
static void run_children(void)
{
    sigset_t timer, before;
    int status;

    sigemptyset(&timer);
    sigaddset(&timer, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &timer, &before);

    pid_t child = fork();
    if (child == 0)
        _exit(3);
    CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 3);
    CHECK_EQUAL(WEXITSTATUS(system("exit 4")), 4); // NOLINT(cert-env33-c)
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    children++;
}

static void *keep_running_children(void *unused)
{
    while (!is_over)
        run_children();
    return unused;
}

/* The others fall asleep waiting for rank 0, and its send is on its way while it forks. */
static void fork_between_calls(uint64_t round)
{
    char *data = allocate(WORK_SIZE);
    MPI_Request request;

    if (rank_in(MPI_COMM_WORLD) == 0) {
        fill(data, WORK_SIZE, round);
        sleep_milliseconds(15);
    }
    MPI_Ibcast(data, WORK_SIZE, MPI_BYTE, 0, MPI_COMM_WORLD, &request);
    if (rank_in(MPI_COMM_WORLD) == 0 || round % 2)
        run_children();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(holds(data, WORK_SIZE, round));
    free(data);
}

int main(void)
{
    pthread_t thread;
    int provided;

    set_timer(TICK_MICROSECONDS);
    CHECK(pthread_create(&thread, NULL, keep_running_children, NULL) == 0);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        work(round);
        fork_between_calls(round);
    }
    MPI_Finalize();
    is_over = true;
    pthread_join(thread, NULL);
    set_timer(0);
    CHECK(ticks > 0 && children > 0);
    return 0;
}
