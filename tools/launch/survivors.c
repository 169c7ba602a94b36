#include "tools/launch/survivors.h"

#include "lib/diagnosis/wait_report.h"
#include "support/process.h"
#include "tools/launch/descendants.h"
#include "tools/launch/job.h"
#include "tools/launch/output.h"
#include "tools/launch/witness.h"
#include "tools/tool.h"

#include <signal.h>
#include <stdlib.h>

#define STRANDED_LIMIT (3 * SECOND)

enum { OWN_THREADS = 2 }; /* of a rank that has started none: the main one and the engine */

struct meter {
    uint64_t ticks, idle_since;
};

/* A tick a second is what it takes to sleep, wake and look around. The sum falls when a process ends. */
static uint64_t measure_idleness(struct meter *meter, const struct processes *processes)
{
    uint64_t ticks = 0, now = clock_now();
    bool is_busy = output_is_held_up() || process_is_held(witness_process()); /* by a pager, or by Ctrl-Z */

    for (size_t i = 0; i < processes->count; i++) {
        ticks += processes->entries[i].ticks;
        is_busy = is_busy || inspect_is_active(processes->entries[i].id);
    }
    if (is_busy || !meter->idle_since || ticks > meter->ticks + processes->count)
        meter->idle_since = now;
    meter->ticks = ticks;
    return now - meter->idle_since;
}

/* The member may have outlived its wrapper, or have ended so long ago that another process has its number. */
static bool inspect_member(const struct rank *rank, struct process *member)
{
    return rank->member && inspect(rank->member, member) && is_descendant(rank->member);
}

static bool is_running(const struct rank *rank)
{
    return rank->process || inspect_member(rank, &(struct process){0});
}

static bool is_lost(const struct rank *rank)
{
    if (rank->membership == JOINED || rank->is_paused)
        return !rank->connection || (rank->member && (kill(rank->member, 0) != 0 || process_is_dying(rank->member)));
    return rank->membership == NEVER_JOINED && !rank->process;
}

bool survivors_have_lost_a_rank(void)
{
    for (const struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++)
        if (is_lost(rank) && !rank->has_aborted)
            return true;
    return false;
}

/* A handler runs with its signal blocked. But the library has one for SIGINT, so blocking that along with a signal that
 * has none says nothing. */
static uint64_t signals_in_hand(const struct process *process)
{
    return process->blocked & process->caught &
           ~(process->blocked & ~process->caught & signal_bit(SIGTERM) ? signal_bit(SIGINT) : 0);
}

uint64_t survivors_signals_in_hand(void)
{
    struct process member;
    uint64_t signals = 0;

    for (const struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++)
        if (inspect_member(rank, &member))
            signals |= signals_in_hand(&member);
    return signals;
}

/* One that has neither ignored the signal nor died of it has handled it, even if its handler is gone by now. */
static bool rank_holds_job(const struct rank *rank, uint64_t signals)
{
    struct process process;

    if (inspect_member(rank, &process) && !(process.ignored & signals))
        return true;
    return rank->process && !(inspect(rank->process, &process) && (process.ignored & signals));
}

static bool any_handles(uint64_t signals)
{
    struct processes processes = descendants_list();
    uint64_t handled = 0;

    for (size_t i = 0; i < processes.count; i++)
        handled |= (processes.entries[i].caught | processes.entries[i].blocked) & ~processes.entries[i].ignored;
    free(processes.entries);
    return handled & signals;
}

bool survivors_hold_job(int signal)
{
    uint64_t signals = signal ? signal_bit(signal) : 0;

    for (const struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++)
        if (rank_holds_job(rank, signals))
            return true;
    return signal ? any_handles(signals) : descendants_are_spared();
}

uint64_t survivors_idle_time(void)
{
    static struct meter meter;
    struct processes processes = descendants_list();
    uint64_t time = measure_idleness(&meter, &processes);

    free(processes.entries);
    return time;
}

static bool name_ranks(bool (*is_meant)(const struct rank *), char text[RANK_LIST_MAX])
{
    int *numbers = tool_allocate((size_t)job.size, sizeof *numbers);
    size_t count = 0;

    for (const struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++)
        if (is_meant(rank))
            numbers[count++] = rank->number;
    if (count > 0)
        rank_list_write(numbers, count, text);
    free(numbers);
    return count > 0;
}

static bool is_in_mpi(const struct rank *rank)
{
    return rank->membership == JOINED && !is_lost(rank);
}

static bool has_ended(const struct rank *rank)
{
    return is_lost(rank) || !is_running(rank);
}

/* Lists the ranks that are in MPI, and returns for how long all of them have waited there. */
static uint64_t list_waiters(struct processes *waiters)
{
    uint64_t now = clock_now(), latest = 0;
    struct process member;

    for (const struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++) {
        if (!is_in_mpi(rank))
            continue;
        if (!rank->waits_since || !inspect_member(rank, &member) || signals_in_hand(&member))
            return 0;
        latest = MAX(latest, rank->waits_since);
        processes_append(waiters, &member);
    }
    return now - latest;
}

/* While one thread waits, another may be the one that saves the work. */
static uint64_t patience_with(const struct processes *waiters)
{
    for (size_t i = 0; i < waiters->count; i++)
        if (waiters->entries[i].threads > OWN_THREADS)
            return IDLE_LIMIT;
    return STRANDED_LIMIT;
}

void survivors_kill_stranded(void)
{
    static struct meter meter;
    char ended[RANK_LIST_MAX], stranded[RANK_LIST_MAX];
    struct processes waiters = {0};

    if (!name_ranks(has_ended, ended) || !name_ranks(is_in_mpi, stranded))
        return;

    uint64_t waited = list_waiters(&waiters), idled = measure_idleness(&meter, &waiters);
    if (MIN(waited, idled) >= patience_with(&waiters)) {
        output_notice("killing %s, stuck in MPI after the end of %s", stranded, ended);
        for (size_t i = 0; i < waiters.count; i++)
            kill(waiters.entries[i].id, SIGKILL);
    }
    free(waiters.entries);
}

static void name_processes(char text[SURVIVORS_TEXT_MAX])
{
    struct processes processes = descendants_list();
    int length = processes.count == 0 ? snprintf(text, SURVIVORS_TEXT_MAX, "what the ranks have started")
                                      : snprintf(text, SURVIVORS_TEXT_MAX, "%s (process %d)", processes.entries->name,
                                                 processes.entries->id);

    if (processes.count > 1)
        snprintf(text + length, SURVIVORS_TEXT_MAX - (size_t)length, " and %zu more", processes.count - 1);
    free(processes.entries);
}

void survivors_name(char text[SURVIVORS_TEXT_MAX])
{
    char running[RANK_LIST_MAX], lost[RANK_LIST_MAX];

    if (!name_ranks(is_running, running))
        name_processes(text);
    else if (name_ranks(is_lost, lost))
        snprintf(text, SURVIVORS_TEXT_MAX, "%s (%s ended without finalizing)", running, lost);
    else
        snprintf(text, SURVIVORS_TEXT_MAX, "%s", running);
}
