#include "tools/launch/descendants.h"

#include "support/clock.h"
#include "support/pmi_wire.h"
#include "support/process.h"
#include "tools/tool.h"

#include <dirent.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process in uninterruptible sleep may take any time to die, and nothing more can be done about it. */
#define KILL_PATIENCE (5 * SECOND)
#define SWEEP_INTERVAL (20 * MILLISECOND)

static pid_t *spared;
static size_t spared_count;

/* The numbers in another namespace's /proc name other processes. */
static bool proc_is_ours(void)
{
    char name[16] = "";
    int process;

    return readlink("/proc/self", name, sizeof name - 1) > 0 && pmi_parse_number(name, &process) && process == getpid();
}

static bool is_below(pid_t process, pid_t ancestor)
{
    do
        process = process_parent(process);
    while (process > 0 && process != ancestor);
    return process == ancestor;
}

bool is_descendant(pid_t process)
{
    return is_below(process, getpid());
}

void descendants_spare(pid_t process)
{
    spared = tool_extend(spared, spared_count, sizeof *spared);
    spared[spared_count++] = process;
}

void descendants_stop_sparing(pid_t process)
{
    for (size_t i = 0; i < spared_count; i++)
        if (spared[i] == process)
            spared[i] = spared[--spared_count];
}

void descendants_spare_none(void)
{
    spared_count = 0;
}

bool descendants_are_spared(void)
{
    return spared_count > 0;
}

static bool is_spared(pid_t process)
{
    for (size_t i = 0; i < spared_count; i++)
        if (process == spared[i] || is_below(process, spared[i]))
            return true;
    return false;
}

int descendants_signal(int signal)
{
    DIR *processes = proc_is_ours() ? opendir("/proc") : NULL;
    int process, count = 0;

    if (!processes)
        return 0;
    for (const struct dirent *entry; (entry = readdir(processes));)
        if (pmi_parse_number(entry->d_name, &process) && is_descendant(process) && !is_spared(process))
            count += kill(process, signal) == 0;
    closedir(processes);
    return count;
}

static bool children_remain(void)
{
    pid_t reaped;

    do
        reaped = waitpid(-1, NULL, WNOHANG);
    while (reaped > 0);
    return reaped == 0;
}

void descendants_kill(void)
{
    uint64_t deadline = clock_now() + KILL_PATIENCE;
    struct timespec interval = clock_timespec(SWEEP_INTERVAL);
    sigset_t child_ended;

    /* A process may fork while a sweep passes, so sweep until none is left. */
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    while (children_remain() && descendants_signal(SIGKILL) > 0 && clock_now() < deadline)
        sigtimedwait(&child_ended, NULL, &interval);
}
