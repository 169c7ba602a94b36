/* Usage: loading [PLUGIN]
 * A network's code is loaded only by a job that needs it. Loading it leaves the program's own signal handlers, signal
 * mask and environment as they were. */
#include "tests/harness/check.h"

#include <signal.h>
#include <unistd.h>

struct surroundings {
    struct sigaction actions[NSIG];
    sigset_t mask;
    uint64_t environment;
};

static void on_signal(int number)
{
    _exit(128 + number);
}

static void look_around(struct surroundings *seen)
{
    memset(seen, 0, sizeof *seen);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &seen->actions[number]);
    sigprocmask(SIG_BLOCK, NULL, &seen->mask);
    for (char **variable = environ; *variable; variable++)
        for (const char *at = *variable; *at; at++)
            seen->environment = seen->environment * 131 + (unsigned char)*at;
}

static bool is_mapped(const char *name)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[1024];
    bool is_found = false;

    CHECK(maps);
    while (!is_found && fgets(line, sizeof line, maps))
        is_found = strstr(line, name) != NULL;
    fclose(maps);
    return is_found;
}

int main(int argc, char **argv)
{
    static const char *const parts[][2] = {
        {"ucx", "/minimpi-ucx"}, {"ucx", "/libucp"}, {"ofi", "/minimpi-ofi"}, {"ofi", "/libfabric"}};
    static struct surroundings before, after;

    signal(SIGSEGV, on_signal);
    signal(SIGHUP, on_signal);
    look_around(&before);
    MPI_Init(NULL, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    look_around(&after);

    CHECK(after.environment == before.environment);
    for (int number = 1; number < NSIG; number++) {
        CHECK_THAT(after.actions[number].sa_handler == before.actions[number].sa_handler, "signal %d was taken",
                   number);
        CHECK_EQUAL(sigismember(&after.mask, number), sigismember(&before.mask, number));
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        bool is_needed = argc > 1 && strcmp(argv[1], parts[i][0]) == 0;

        CHECK_THAT(is_mapped(parts[i][1]) == is_needed, "%s is %sloaded", parts[i][1], is_needed ? "not " : "");
    }
    return MPI_Finalize();
}
