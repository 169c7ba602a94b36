#include "tests/fuzz/isolate.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_CLEAN = 42 };

/* The bounds of the section in which the compiler counts the edges that were taken. */
extern char counters_start[] __asm__("__start___sancov_cntrs"), counters_end[] __asm__("__stop___sancov_cntrs");

static char *shared_counters;

static size_t counters_size(void)
{
    return (uintptr_t)counters_end - (uintptr_t)counters_start;
}

void isolate_finish(void)
{
    memcpy(shared_counters, counters_start, counters_size());
    _exit(STATUS_CLEAN);
}

void isolate(void (*body)(struct input input), struct input input)
{
    int status;

    if (!shared_counters)
        shared_counters = mmap(NULL, counters_size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(shared_counters != MAP_FAILED);

    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        body(input);
        isolate_finish();
    }
    REQUIRE(child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child);
    REQUIRE(WIFEXITED(status) && WEXITSTATUS(status) == STATUS_CLEAN);
    memcpy(counters_start, shared_counters, counters_size());
}
