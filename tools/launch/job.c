#include "tools/launch/job.h"

#include "support/clock.h"
#include "support/process.h"
#include "support/settings.h"
#include "tools/launch/descendants.h"
#include "tools/launch/waits.h"
#include "tools/tool.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* After a failure the other ranks get a moment, since one of them may be about to print why. Then comes SIGTERM, and
 * then SIGKILL, all within a second. Ranks that leave in order get longer, to flush their output. */
#define AFTER_CRASH (50 * MILLISECOND)
#define AFTER_ORDERLY_EXIT (500 * MILLISECOND)
#define AFTER_TERMINATE (300 * MILLISECOND)

#define FOR_EXIT_STATUS (300 * MILLISECOND) /* of a rank whose connection has closed */
#define FOR_DYING (10 * SECOND)             /* the same, if the status is sure to come */
#define FOR_SIGNAL_HANDLERS (3 * SECOND)    /* after a signal from the user */
#define FOR_LEFTOVERS SECOND                /* that outlive the ranks, such as a wrapper's tee */

struct job job;

static uint64_t timeout_at = NEVER, stall_at = NEVER, vanished_at = NEVER, terminate_at = NEVER, kill_at = NEVER;
static uint64_t stall_time; /* until a barrier is reported; zero if none is to be */
static double timeout_seconds;
static const struct rank *vanished;
static bool has_named_crash;

void job_create(int size, double timeout)
{
    char ignored[1]; /* the ranks say what is wrong with a setting */

    if (settings_load(ignored, sizeof ignored))
        stall_time = settings.stall_milliseconds * MILLISECOND;
    job.ranks = tool_allocate((size_t)size, sizeof *job.ranks);
    job.size = size;
    for (int number = 0; number < size; number++)
        job.ranks[number].number = number;
    timeout_seconds = timeout;
    if (timeout > 0)
        timeout_at = clock_now() + (uint64_t)(timeout * SECOND);
}

static bool has_failed(void)
{
    return job.verdict[0] != '\0';
}

static void terminate_in(uint64_t delay)
{
    terminate_at = clock_now() + delay;
    kill_at = terminate_at + AFTER_TERMINATE;
}

void job_fail(const struct rank *rank, int status, const char *format, ...)
{
    va_list arguments;
    int length = 0;

    if (has_failed())
        return;
    if (rank)
        length = snprintf(job.verdict, sizeof job.verdict, "rank %d (%.200s) ", rank->number, rank->name);
    va_start(arguments, format);
    vsnprintf(job.verdict + length, sizeof job.verdict - (size_t)length, format, arguments);
    va_end(arguments);
    job.status = status;
    job.failed_after_mpi = rank && rank->membership == LEFT;
    terminate_in(AFTER_CRASH);
}

static void check_barrier_can_end(const struct rank *rank)
{
    if (job.in_barrier > 0 && !rank->process && !rank->is_in_barrier)
        job_fail(rank, EXIT_FAILURE, "exited %s, while other ranks wait for it to start MPI",
                 rank->membership == NEVER_JOINED ? "before MPI_Init" : "after finalizing");
}

static void judge_exit(const struct rank *rank, int wait_status)
{
    int status = WEXITSTATUS(wait_status), signal = WTERMSIG(wait_status);

    if (WIFSIGNALED(wait_status)) {
        has_named_crash = true;
        job_fail(rank, STATUS_SIGNAL + signal, "was killed by signal %d (%s)", signal, strsignal(signal));
    } else if (rank->membership == JOINED) {
        job_fail(rank, status ? status : EXIT_FAILURE, "exited with status %d without calling MPI_Finalize", status);
    } else if (status != 0) {
        job_fail(rank, status, "exited with status %d%s", status,
                 rank->membership == NEVER_JOINED && job.in_barrier > 0 ? " before MPI_Init" : "");
        terminate_in(job.in_barrier > 0 ? AFTER_CRASH : AFTER_ORDERLY_EXIT);
    } else {
        check_barrier_can_end(rank);
    }
}

/* A crash takes a while to be reported here, and another rank may have ended the job meanwhile because of it. */
static void add_crash_to_verdict(const struct rank *rank, int signal)
{
    size_t length = strlen(job.verdict);
    bool may_be_ours = job.was_interrupted || (terminate_at == NEVER && (signal == SIGTERM || signal == SIGKILL));

    if (!may_be_ours && !has_named_crash)
        snprintf(job.verdict + length, sizeof job.verdict - length,
                 ", and rank %d (%.200s) was killed by signal %d (%s)", rank->number, rank->name, signal,
                 strsignal(signal));
    has_named_crash |= !may_be_ours;
}

void job_rank_exited(struct rank *rank, int wait_status)
{
    rank->process = 0;
    job.running--;
    if (!has_failed())
        judge_exit(rank, wait_status);
    else if (WIFSIGNALED(wait_status))
        add_crash_to_verdict(rank, WTERMSIG(wait_status));
    if (!has_failed() && job.running == 0) {
        if (!descendants_are_spared())
            timeout_at = NEVER;
        terminate_in(FOR_LEFTOVERS);
    }
}

void job_spawned_started(pid_t launcher)
{
    if (!job.was_interrupted && launcher > 0)
        descendants_spare(launcher);
}

void job_spawned_ended(pid_t launcher)
{
    descendants_stop_sparing(launcher);
    if (job.running == 0 && kill_at == NEVER)
        terminate_in(FOR_LEFTOVERS);
}

void job_rank_vanished(struct rank *rank)
{
    if (!vanished) {
        vanished = rank;
        vanished_at = clock_now() + (rank->process && process_is_dying(rank->process) ? FOR_DYING : FOR_EXIT_STATUS);
    }
}

void job_barrier_started(void)
{
    if (stall_time)
        stall_at = clock_now() + stall_time;
    for (int number = 0; number < job.size; number++)
        check_barrier_can_end(&job.ranks[number]);
}

/* Reaches the MPI process where there is one, since its wrapper may not pass the signal on. */
static void signal_ranks(int signal)
{
    for (const struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++) {
        if (rank->membership == JOINED && rank->member && rank->connection)
            kill(rank->member, signal);
        else if (rank->process)
            kill(rank->process, signal);
    }
}

static void signal_everything(int signal)
{
    if (descendants_signal(signal) == 0)
        signal_ranks(signal);
}

void job_signalled(int signal, bool ranks_have_it)
{
    if (signal == SIGUSR1 || signal == SIGUSR2) {
        signal_ranks(signal);
        return;
    }
    descendants_spare_none();
    if (!has_failed())
        waits_freeze();
    if (!ranks_have_it)
        signal_everything(signal);
    job_fail(NULL, STATUS_SIGNAL + signal, "the job was ended by signal %d (%s)", signal, strsignal(signal));

    /* Only a second key press means impatience: programs such as timeout(1) send their signal twice. */
    if (!job.was_interrupted) {
        terminate_at = NEVER;
        kill_at = clock_now() + FOR_SIGNAL_HANDLERS;
    } else if (ranks_have_it) {
        kill_at = 0;
    }
    job.was_interrupted = true;
}

static bool take_if_due(uint64_t *moment)
{
    if (*moment == NEVER || *moment > clock_now())
        return false;
    *moment = NEVER;
    return true;
}

uint64_t job_advance(void)
{
    if (take_if_due(&timeout_at)) {
        if (!has_failed())
            waits_freeze();
        job_fail(NULL, STATUS_TIMEOUT, "the job was ended by its timeout of %g seconds", timeout_seconds);
        job.was_interrupted = true;
        descendants_spare_none();
        terminate_in(AFTER_CRASH);
    }
    if (take_if_due(&stall_at) && job.in_barrier > 0 && !has_failed()) {
        waits_report_stall((double)stall_time / SECOND);
        stall_time = 0;
    }
    if (take_if_due(&vanished_at))
        job_fail(vanished, EXIT_FAILURE, "ended without calling MPI_Finalize");
    if (take_if_due(&terminate_at))
        signal_everything(SIGTERM);
    if (descendants_are_spared() && take_if_due(&kill_at)) {
        signal_everything(SIGKILL);
        if (has_failed())
            tool_warn("%s; waiting for the disconnected jobs that were spawned", job.verdict);
    }
    return MIN(MIN(MIN(timeout_at, stall_at), vanished_at), MIN(terminate_at, kill_at));
}

bool job_is_over(void)
{
    return kill_at <= clock_now() && !descendants_are_spared();
}

void job_kill(void)
{
    for (const struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++)
        if (rank->process)
            kill(rank->process, SIGKILL);
    descendants_spare_none();
    descendants_kill();
}
