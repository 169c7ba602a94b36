#include "tools/launch/descendants.h"

#include "lib/pmi/pmi_wire.h"
#include "support/clock.h"
#include "support/process.h"
#include "tools/launch/numbers.h"
#include "tools/launch/witness.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process in uninterruptible sleep may take any time to die, and nothing more can be done about it. */
#define KILL_PATIENCE (5 * SECOND)
#define SWEEP_INTERVAL (20 * MILLISECOND)

static struct numbers spared;

bool is_descendant(pid_t process)
{
    return process != getpid() && process_descends_from(process, getpid());
}

void descendants_spare(pid_t process)
{
    numbers_append(&spared, process);
}

void descendants_stop_sparing(pid_t process)
{
    for (size_t i = 0; i < spared.count; i++)
        if (spared.entries[i] == process)
            spared.entries[i] = spared.entries[--spared.count];
}

void descendants_spare_none(void)
{
    spared.count = 0;
}

bool descendants_are_spared(void)
{
    return spared.count > 0;
}

static bool is_spared(pid_t process)
{
    for (size_t i = 0; i < spared.count; i++)
        if (process_descends_from(process, spared.entries[i]))
            return true;
    return false;
}

struct processes descendants_list(void)
{
    DIR *listing = proc_is_ours() ? opendir("/proc") : NULL;
    struct processes found = {0};
    struct process process;
    int id;

    if (!listing)
        return found;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (pmi_parse_number(entry->d_name, &id) && id != witness_process() && is_descendant(id) && !is_spared(id) &&
            inspect(id, &process))
            processes_append(&found, &process);
    closedir(listing);
    return found;
}

/* Returns whether it could kill any. */
static bool sweep(void)
{
    struct processes processes = descendants_list();
    bool has_killed = false;

    for (size_t i = 0; i < processes.count; i++)
        has_killed |= kill(processes.entries[i].id, SIGKILL) == 0;
    free(processes.entries);
    return has_killed;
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
    while (children_remain() && clock_now() < deadline) {
        if (sweep())
            sigtimedwait(&child_ended, NULL, &interval);
        else if (sigtimedwait(&child_ended, NULL, &(struct timespec){0}) < 0)
            return; /* none ended during the sweep either, so what is left is out of reach */
    }
}
