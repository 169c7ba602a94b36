#include "support/system.h"

#include "support/clock.h"
#include "support/compiler.h"
#include "support/descriptor.h"
#include "support/message.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <linux/mempolicy.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

bool has_rdma_device(void)
{
    glob_t devices;
    bool has_any = glob(RDMA_DEVICES, GLOB_BRACE | GLOB_NOSORT, NULL, &devices) == 0;

    globfree(&devices);
    return has_any;
}

bool remote_fence_register(void)
{
    return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

void remote_fence(void)
{
    while (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0)
        if (errno != ENOMEM && errno != EINTR)
            message_fatal("membarrier worked at start-up and fails now: %s", strerror(errno));
}

unsigned numa_highest_node(void)
{
    char list[SHORT_FILE_MAX]; /* such as "0-3,8" */
    size_t start = read_short_file("/sys/devices/system/node/has_cpu", list, sizeof list);

    while (start > 0 && !strchr(",-", list[start - 1]))
        start--;
    return (unsigned)strtoul(list + start, NULL, 10);
}

void numa_prefer(unsigned node, void *pages, size_t size)
{
    enum { NODES_MAX = 1024, WORD_BITS = sizeof(unsigned long) * CHAR_BIT };
    unsigned long nodes[NODES_MAX / WORD_BITS] = {0};

    if (node >= NODES_MAX)
        return;
    nodes[node / WORD_BITS] = 1UL << node % WORD_BITS;
    /* Linux reads one bit fewer than it is told. */
    syscall(SYS_mbind, pages, size, MPOL_PREFERRED, nodes, NODES_MAX + 1, 0);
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

size_t read_short_file(const char *path, char *text, size_t size)
{
    int file = NEW_DESCRIPTOR(open(path, O_RDONLY | O_CLOEXEC));
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);

    descriptor_close(&file);
    text[MAX(length, 0)] = '\0';
    return (size_t)MAX(length, 0);
}

uint64_t read_number(const char *folder, const char *name, const char *field, uint64_t otherwise)
{
    char path[PATH_MAX], text[SHORT_FILE_MAX] = "\n", wanted[32], *end;

    if (!name || snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path)
        return otherwise;
    read_short_file(path, text + 1, sizeof text - 1);
    snprintf(wanted, sizeof wanted, "\n%s", field);
    const char *line = strstr(text, wanted);
    if (!line)
        return otherwise;
    uint64_t number = strtoull(line + strlen(wanted), &end, 10);
    return end == line + strlen(wanted) ? otherwise : number;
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

    /* The thread inherits the mask. A fault of its own would end the process before any handler could report it. */
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    sigdelset(&all, SIGFPE);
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
    uint64_t tasks_max = error == EAGAIN ? read_number("/sys/fs/cgroup", "pids.max", "", UINT64_MAX) : UINT64_MAX;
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

void descriptor_close(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}
