#include "tools/launch/forward.h"

#include "support/clock.h"
#include "tools/launch/descendants.h"
#include "tools/launch/filters.h"
#include "tools/launch/job.h"
#include "tools/launch/witness.h"

#include <stdlib.h>
#include <unistd.h>

/* timeout(1) signals mpiexec and then its group, and a batch system signals one process after another. */
#define FOR_THE_SENDER (50 * MILLISECOND)

static uint64_t waiting, had_by_group; /* sets of signals */
static uint64_t due_at = NEVER;

/* Reaches the MPI process where there is one, since its wrapper may not pass the signal on. */
static void signal_ranks(int signal, bool group_has_it)
{
    for (const struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++) {
        pid_t target = rank->membership == JOINED && rank->member && rank->connection ? rank->member : rank->process;

        if (target && !(group_has_it && getpgid(target) == witness_group()))
            kill(target, signal);
    }
}

static void signal_everything(int signal, bool group_has_it)
{
    struct processes processes = descendants_list();

    filters_remove(&processes);
    for (size_t i = 0; i < processes.count; i++) {
        const struct process *process = &processes.entries[i];

        if (!(group_has_it && process->group == witness_group()))
            kill(process->id, signal);
        if (process->is_stopped)
            kill(process->id, SIGCONT);
    }
    free(processes.entries);
}

static void forward(int signal, bool group_has_it)
{
    if (signal == SIGUSR1 || signal == SIGUSR2 || !proc_is_ours())
        signal_ranks(signal, group_has_it);
    else
        signal_everything(signal, group_has_it);
}

void forward_now(int signal)
{
    forward(signal, false);
}

void forward_soon(int signal, bool group_has_it)
{
    waiting |= signal_bit(signal);
    had_by_group |= group_has_it ? signal_bit(signal) : 0;
    due_at = MIN(due_at, clock_now() + FOR_THE_SENDER);
}

uint64_t forward_advance(void)
{
    if (clock_now() < due_at)
        return due_at;
    had_by_group |= witness_take_signals();
    for (int signal = 1; signal < NSIG; signal++)
        if (waiting & signal_bit(signal))
            forward(signal, had_by_group & signal_bit(signal));
    had_by_group &= ~waiting;
    waiting = 0;
    return due_at = NEVER;
}
