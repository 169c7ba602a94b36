/* Under a limit on address space, windows that have been freed take none. A child that can get no copy of a window
 * cannot touch the original either. */
#include "tests/core/pages.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { HEADROOM = 1024 * MIB, SIZE = 400 * MIB };

static void test_in_turn(void)
{
    for (int turn = 0; turn < 4 * WINDOW_KINDS; turn++) {
        MPI_Win win;
        char *base;

        CHECK_EQUAL(make_window(turn % WINDOW_KINDS, SIZE - turn * MIB, MPI_COMM_WORLD, &base, &win), MPI_SUCCESS);
        CHECK(memory_of(win, !rank_in(MPI_COMM_WORLD)));
        MPI_Win_free(&win);
    }
}

static void test_fork(void)
{
    MPI_Win win;
    char *base;
    int status;

    CHECK_EQUAL(make_window(ALLOCATED, (MPI_Aint)2 * SIZE, MPI_COMM_SELF, &base, &win), MPI_SUCCESS);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        *base = 1;
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
    CHECK_EQUAL(*base, 0);
    MPI_Win_free(&win);
}

int main(void)
{
    struct rlimit limit;

    MPI_Init(NULL, NULL);
    CHECK_EQUAL(getrlimit(RLIMIT_AS, &limit), 0);
    limit.rlim_cur = (rlim_t)proc_kib("/proc/self/status", "VmSize:") * 1024 + HEADROOM;
    CHECK_EQUAL(setrlimit(RLIMIT_AS, &limit), 0);
    test_in_turn();
    if (!SANITIZED) /* a sanitizer handles the signal */
        test_fork();
    return MPI_Finalize();
}
