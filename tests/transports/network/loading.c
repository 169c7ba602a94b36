/* Usage: loading [PLUGIN]
 * A network's code is loaded only by a job that needs it. Loading it leaves the program's own signal handlers, signal
 * mask and environment as they were. Without one, there is no descriptor that a program would inherit. */
#include "tests/harness/check.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum { DESCRIPTORS_MAX = 256 };

struct surroundings {
    struct sigaction actions[NSIG];
    sigset_t mask;
    uint64_t environment;
    bool is_inherited[DESCRIPTORS_MAX];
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
    for (int descriptor = 0; descriptor < DESCRIPTORS_MAX; descriptor++)
        seen->is_inherited[descriptor] = fcntl(descriptor, F_GETFD) == 0;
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
    for (int i = 0; i < DESCRIPTORS_MAX && argc == 1; i++)
        CHECK_THAT(!after.is_inherited[i] || before.is_inherited[i], "descriptor %d lacks close-on-exec", i);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        bool is_needed = argc > 1 && strcmp(argv[1], parts[i][0]) == 0;

        CHECK_THAT(is_mapped(parts[i][1]) == is_needed, "%s is %sloaded", parts[i][1], is_needed ? "not " : "");
    }
    return MPI_Finalize();
}
