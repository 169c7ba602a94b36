#include "support/system.h"

#include "support/clock.h"
#include "support/compiler.h"
#include "support/descriptor.h"
#include "support/lines.h"
#include "support/message.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

bool remote_fence_register(enum fence_scope scope)
{
    int command = scope == FENCE_THIS_PROCESS ? MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED
                                              : MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED;

    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

void remote_fence(enum fence_scope scope)
{
    int command = scope == FENCE_THIS_PROCESS ? MEMBARRIER_CMD_PRIVATE_EXPEDITED : MEMBARRIER_CMD_GLOBAL_EXPEDITED;

    while (syscall(SYS_membarrier, command, 0, 0) != 0)
        if (errno != ENOMEM && errno != EINTR)
            message_fatal("membarrier worked at start-up and fails now: %s", strerror(errno));
}

void futex_wait(atomic_uint *word, unsigned value, uint64_t deadline)
{
    struct timespec until = clock_timespec(deadline);

    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value, deadline == NEVER ? NULL : &until, NULL,
            FUTEX_BITSET_MATCH_ANY);
}

void futex_wake(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

void read_short_file(const char *path, char *text, size_t size)
{
    int file = NEW_DESCRIPTOR(open(path, O_RDONLY | O_CLOEXEC));
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);

    descriptor_close(&file);
    text[MAX(length, 0)] = '\0';
}

struct figure {
    const char *field;
    uint64_t value;
};

static bool take_figure(char *line, void *argument)
{
    struct figure *figure = argument;
    char *end;

    if (!starts_with(line, figure->field))
        return false;
    line += strlen(figure->field);
    figure->value = strtoull(line, &end, 10);
    return end != line;
}

/* The number after `field` at the start of a line, times `unit`; UINT64_MAX if there is none. */
static uint64_t read_figure(const char *path, const char *field, uint64_t unit)
{
    struct figure figure = {field, 0};

    return find_line(path, take_figure, &figure) ? figure.value * unit : UINT64_MAX;
}

/* The container's limit, less the memory in it that cannot be reclaimed. */
static uint64_t container_room(void)
{
    uint64_t limit = read_figure("/sys/fs/cgroup/memory.max", "", 1);

    if (limit == UINT64_MAX)
        return read_figure("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", 1);
    uint64_t anonymous = read_figure("/sys/fs/cgroup/memory.stat", "anon ", 1);
    uint64_t shared = read_figure("/sys/fs/cgroup/memory.stat", "shmem ", 1);
    if (anonymous == UINT64_MAX || shared == UINT64_MAX)
        return limit;
    return limit - MIN(limit, anonymous + shared);
}

uint64_t memory_available(void)
{
    uint64_t machine = read_figure("/proc/meminfo", "MemAvailable:", 1024), container = container_room();

    return MIN(machine, container);
}

int processors_allowed(pid_t thread, struct processors *allowed)
{
    if (sched_getaffinity(thread, sizeof *allowed, allowed->sets) != 0)
        memset(allowed, 0, sizeof *allowed);
    return CPU_COUNT_S(sizeof *allowed, allowed->sets);
}

uint32_t runnable_threads(void)
{
    char text[128];

    read_short_file("/proc/loadavg", text, sizeof text);
    const char *slash = strchr(text, '/');
    const char *blank = slash ? memrchr(text, ' ', (size_t)(slash - text)) : NULL;

    return blank ? (uint32_t)strtoul(blank, NULL, 10) : UINT32_MAX;
}

int thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    sigset_t all, before;

    /* The thread inherits the mask. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

const char *resource_limits(int error)
{
    static const struct {
        int resource, errors[2];
        char option;
        unsigned unit; /* as the shell counts */
    } limits[] = {{RLIMIT_NOFILE, {EMFILE, ETOOMANYREFS}, 'n', 1},
                  {RLIMIT_NPROC, {EAGAIN, EAGAIN}, 'u', 1},
                  {RLIMIT_AS, {ENOMEM, EAGAIN}, 'v', 1024},
                  {RLIMIT_DATA, {ENOMEM, EAGAIN}, 'd', 1024},
                  {RLIMIT_FSIZE, {EFBIG, EFBIG}, 'f', 1024}};
    static char text[200];
    uint64_t tasks_max = error == EAGAIN ? read_figure("/sys/fs/cgroup/pids.max", "", 1) : UINT64_MAX;
    struct rlimit limit;

    *text = '\0';
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if ((error == limits[i].errors[0] || error == limits[i].errors[1]) &&
            getrlimit(limits[i].resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
            snprintf(text + strlen(text), sizeof text - strlen(text), "; ulimit -%c is %llu", limits[i].option,
                     (unsigned long long)limit.rlim_cur / limits[i].unit);
    if (tasks_max != UINT64_MAX)
        snprintf(text + strlen(text), sizeof text - strlen(text), "; pids.max is %llu", (unsigned long long)tasks_max);
    return text;
}

const char *resource_error(int error)
{
    static char text[300];

    snprintf(text, sizeof text, "%s%s", strerror(error), resource_limits(error));
    return text;
}

const char *memory_limits(size_t wanted)
{
    static char text[300];
    uint64_t available = memory_available();

    if (available >= wanted)
        return resource_limits(ENOMEM);
    snprintf(text, sizeof text, "; %llu bytes are available%s", (unsigned long long)available, resource_limits(ENOMEM));
    return text;
}

void descriptor_close(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}
