/* The library leaves descriptors, the environment, signals and threads as it found them. */
#include "tests/harness/check.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum { DESCRIPTORS = 1024 };

struct process_state {
    bool is_open[DESCRIPTORS];
    char **variables;
    uint64_t environment;
    void (*handlers[NSIG])(int);
    bool is_blocked[NSIG];
};

static uint64_t hash_of(char *const *variables)
{
    uint64_t hash = 0;

    for (; *variables; variables++)
        for (const char *at = *variables; *at; at++)
            hash = hash * 131 + (unsigned char)*at;
    return hash;
}

static void take_state(struct process_state *state)
{
    sigset_t mask;

    memset(state, 0, sizeof *state);
    for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++)
        state->is_open[descriptor] = fcntl(descriptor, F_GETFD) >= 0;
    state->variables = environ;
    state->environment = hash_of(environ);
    CHECK(sigprocmask(SIG_BLOCK, NULL, &mask) == 0);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;

        if (sigaction(number, NULL, &action) == 0)
            state->handlers[number] = action.sa_handler;
        state->is_blocked[number] = sigismember(&mask, number) == 1;
    }
}

/* While MPI runs it may have descriptors of its own, which no program that this one starts may inherit. */
static void check_unchanged(const struct process_state *before, bool is_running)
{
    struct process_state now;

    take_state(&now);
    CHECK(now.environment == before->environment);
    CHECK(hash_of(before->variables) == before->environment); /* another thread may still be reading that list */
    CHECK(memcmp(now.handlers, before->handlers, sizeof now.handlers) == 0);
    CHECK(memcmp(now.is_blocked, before->is_blocked, sizeof now.is_blocked) == 0);
    for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++)
        if (now.is_open[descriptor] && !before->is_open[descriptor])
            CHECK_THAT(is_running && fcntl(descriptor, F_GETFD) & FD_CLOEXEC, "descriptor %d is left open", descriptor);
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        CHECK(now.is_open[descriptor] == before->is_open[descriptor]);
}

int main(void)
{
    enum { SIZE = 1 << 20 };
    struct process_state before;
    MPI_Info hardware;
    void *memory;

    CHECK(setenv("GUEST", "the list is now one that setenv() may free", 1) == 0);
    take_state(&before);
    MPI_Init(NULL, NULL);
    MPI_Alloc_mem(SIZE, MPI_INFO_NULL, &memory);
    memset(memory, 0, SIZE);
    MPI_Bcast(memory, SIZE, MPI_BYTE, 0, MPI_COMM_WORLD);
    MPI_Get_hw_resource_info(&hardware);
    MPI_Info_free(&hardware);
    check_unchanged(&before, true);
    MPI_Free_mem(memory);
    MPI_Finalize();
    check_unchanged(&before, false);

    /* A joined thread stays listed for a moment, and ThreadSanitizer keeps one of its own. */
    for (int tries = 0; !SANITIZED && count_entries("/proc/self/task") > 1; tries++) {
        CHECK(tries < 5000);
        sleep_milliseconds(1);
    }
    return 0;
}
