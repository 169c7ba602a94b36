#include "tools/launch/job.h"

#include "lib/pmi/pmi_wire.h"
#include "progress/settings.h"
#include "support/clock.h"
#include "support/process.h"
#include "tools/launch/descendants.h"
#include "tools/launch/forward.h"
#include "tools/launch/output.h"
#include "tools/launch/survivors.h"
#include "tools/launch/waits.h"
#include "tools/launch/witness.h"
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
#define FOR_SPAWNED_EXIT SECOND             /* of an mpiexec whose connection has closed */
#define FOR_HURRIED_READER (2 * SECOND)     /* of the output, when the job's time is up */

/* Programs such as timeout(1) send their signal twice. Only one that comes later than this is a second one. */
#define SAME_SIGNAL (200 * MILLISECOND)

static const int interruptions[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT};

struct job job;

static uint64_t timeout_at = NEVER, stall_at = NEVER, vanished_at = NEVER, terminate_at = NEVER, kill_at = NEVER;
static uint64_t survey_at = NEVER, notice_at = NEVER, grace_ends_at = NEVER;
static uint64_t stall_time; /* until a barrier is reported; zero if none is to be */
static double timeout_seconds, grace_seconds = NO_GRACE_LIMIT;
static const struct rank *vanished;
static bool has_named_crash;
static bool is_hurried;     /* its time is up, or the user has lost patience */
static int interruption;    /* the latest signal that asked the job to end, or 0 */
static uint64_t relayed_at; /* when mpiexec's first process last passed on such a signal, or 0 */

static uint64_t after(double seconds)
{
    return clock_now() + (uint64_t)(seconds * SECOND);
}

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
        timeout_at = after(timeout);
}

void job_limit_grace(double seconds)
{
    grace_seconds = seconds;
}

bool job_has_member(pid_t process)
{
    for (const struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++)
        if (rank->member == process)
            return true;
    return false;
}

/* The first failure gives the status. */
__attribute__((format(printf, 3, 0))) static void add_to_verdict(const struct rank *rank, int status,
                                                                 const char *format, va_list arguments)
{
    size_t length = strlen(job.verdict);
    char who[256] = "", what[512];

    if (length == 0) {
        job.status = status;
        job.failed_after_mpi = rank && rank->membership == LEFT;
    }
    if (rank)
        snprintf(who, sizeof who, "rank %d (%.200s) ", rank->number, rank->name);
    vsnprintf(what, sizeof what, format, arguments);
    snprintf(job.verdict + length, sizeof job.verdict - length, "%s%s%s", length ? ", and " : "", who, what);
}

PRINTF(3) static void note_failure(const struct rank *rank, int status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add_to_verdict(rank, status, format, arguments);
    va_end(arguments);
}

static void terminate_in(uint64_t delay)
{
    job.phase = ENDING;
    survey_at = notice_at = grace_ends_at = NEVER;
    terminate_at = clock_now() + delay;
    kill_at = terminate_at + AFTER_TERMINATE;
}

static void kill_at_once(void)
{
    terminate_in(0);
    terminate_at = NEVER;
    kill_at = 0;
    is_hurried = true;
}

void job_fail(const struct rank *rank, int status, const char *format, ...)
{
    va_list arguments;

    if (job.phase != RUNNING)
        return;
    va_start(arguments, format);
    add_to_verdict(rank, status, format, arguments);
    va_end(arguments);
    terminate_in(AFTER_CRASH);
}

static void start_grace(void)
{
    if (grace_seconds != NO_GRACE_LIMIT)
        grace_ends_at = MIN(grace_ends_at, after(grace_seconds));
}

static void become_interrupted(void)
{
    if (job.phase == RUNNING)
        waits_freeze();
    job.was_interrupted = true;
    descendants_spare_none();
    output_shield_ranks();
}

/* The first interruption calls off an ending that is under way, since a rank's answer to a signal may overtake it. */
static void interrupt(int signal, bool group_has_it)
{
    if (!job.was_interrupted) {
        become_interrupted();
        job.phase = INTERRUPTED;
        terminate_at = kill_at = grace_ends_at = NEVER;
        survey_at = notice_at = clock_now() + SURVEY_INTERVAL;
        start_grace();
    }
    interruption = signal;
    forward_soon(signal, group_has_it);
}

void job_signalled(int signal, enum signal_route route)
{
    if (signal == SIGUSR1 || signal == SIGUSR2) {
        forward_soon(signal, false);
        return;
    }
    bool is_second = route != DIRECT && relayed_at && (route == KEYBOARD || clock_now() - relayed_at > SAME_SIGNAL);

    if (route != DIRECT)
        relayed_at = clock_now();
    if (job.phase == RUNNING || !*job.verdict)
        note_failure(NULL, STATUS_SIGNAL + signal, "the job was ended by signal %d (%s)", signal, strsignal(signal));
    if (is_second && (route == KEYBOARD || signal == SIGINT))
        kill_at_once();
    else if (is_second || signal != interruption)
        interrupt(signal, route == KEYBOARD);
}

/* An error that follows from a rank's death aborts too, and must not cost the other ranks their time. */
void job_rank_aborted(struct rank *rank, int code)
{
    rank->has_aborted = true;
    if (job.phase == RUNNING || (job.phase == INTERRUPTED && !survivors_have_lost_a_rank())) {
        note_failure(rank, exit_status_for(code), "aborted the job with code %d", code);
        terminate_in(AFTER_CRASH);
    }
}

static void check_barrier_can_end(const struct rank *rank)
{
    if (job.in_barrier > 0 && !rank->process && !rank->is_in_barrier)
        job_fail(rank, EXIT_FAILURE, "exited %s, while other ranks wait for it to start MPI",
                 rank->membership == NEVER_JOINED ? "before MPI_Init" : "after finalizing");
}

/* Returns 0 unless the set has one. */
static int interruption_among(uint64_t signals)
{
    for (size_t i = 0; i < COUNT_OF(interruptions); i++)
        if (signals & signal_bit(interruptions[i]))
            return interruptions[i];
    return 0;
}

/* A signal that was sent only to ranks shows in how one ends, also in the status that a shell makes of that, or else in
 * the others' being in its handler. Returns 0 if there is no sign of one. */
static int interruption_behind(int wait_status)
{
    int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status) - STATUS_SIGNAL;

    return interruption_among(signal > 0 && signal < NSIG ? signal_bit(signal) : survivors_signals_in_hand());
}

static void note_exit(const struct rank *rank, int wait_status)
{
    int status = WEXITSTATUS(wait_status), signal = WTERMSIG(wait_status);

    has_named_crash = WIFSIGNALED(wait_status);
    if (WIFSIGNALED(wait_status))
        note_failure(rank, STATUS_SIGNAL + signal, "was killed by signal %d (%s)", signal, strsignal(signal));
    else if (rank->membership == JOINED)
        note_failure(rank, status ? status : EXIT_FAILURE, "exited with status %d without calling MPI_Finalize",
                     status);
    else
        note_failure(rank, status, "exited with status %d%s", status,
                     rank->membership == NEVER_JOINED && job.in_barrier > 0 ? " before MPI_Init" : "");
}

/* Nobody needs a rank that has finalized, unless they start MPI again. */
static void judge_exit(const struct rank *rank, int wait_status)
{
    if (rank->membership == LEFT || (rank->membership == NEVER_JOINED && wait_status == 0)) {
        if (wait_status != 0 && !*job.verdict) {
            note_exit(rank, wait_status);
            notice_at = clock_now() + IDLE_LIMIT;
        }
        check_barrier_can_end(rank);
        return;
    }
    bool is_orderly = WIFEXITED(wait_status) && rank->membership == NEVER_JOINED && job.in_barrier == 0;
    int signal = interruption_behind(wait_status);

    note_exit(rank, wait_status);
    if (signal)
        interrupt(signal, false);
    else
        terminate_in(is_orderly ? AFTER_ORDERLY_EXIT : AFTER_CRASH);
}

/* A crash takes a while to be reported here, and another rank may have ended the job meanwhile because of it. */
static void add_crash_to_verdict(const struct rank *rank, int wait_status)
{
    int signal = WTERMSIG(wait_status);
    bool may_be_ours = terminate_at == NEVER && (signal == SIGKILL || interruption_among(signal_bit(signal)));

    if (!may_be_ours && !has_named_crash)
        note_exit(rank, wait_status);
}

void job_rank_exited(struct rank *rank, int wait_status)
{
    rank->process = 0;
    job.running--;
    if (job.phase == RUNNING)
        judge_exit(rank, wait_status);
    else if (WIFSIGNALED(wait_status))
        add_crash_to_verdict(rank, wait_status);
    if (job.phase == RUNNING && (job.running == 0 || rank->is_paused))
        survey_at = 0;
}

void job_spawned_started(pid_t launcher)
{
    if (!job.was_interrupted && launcher > 0)
        descendants_spare(launcher);
}

void job_spawned_ended(pid_t launcher)
{
    descendants_stop_sparing(launcher);
    if (job.phase == ENDING && kill_at == NEVER)
        terminate_in(FOR_SPAWNED_EXIT);
}

void job_rank_vanished(struct rank *rank)
{
    if (rank->is_paused && job.phase == RUNNING) {
        survey_at = 0;
    } else if (!vanished) {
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

static void end_survivors(const char *reason)
{
    char names[SURVIVORS_TEXT_MAX];

    survivors_name(names);
    output_notice("ending %s: %s", names, reason);
    terminate_in(0);
}

static void tell_what_is_awaited(void)
{
    char names[SURVIVORS_TEXT_MAX];

    survivors_name(names);
    if (job.phase == INTERRUPTED)
        output_notice("waiting for %s to finish after signal %d; a second Ctrl-C or --grace SECONDS cuts that short",
                      names, interruption);
    else if (job.running > 0)
        output_notice("%s; waiting for %s to finish", job.verdict, names);
    else
        output_notice("the ranks have exited; waiting for %s to finish, which --grace SECONDS cuts short", names);
}

/* With a limit on the grace, that alone says for how long idle processes are waited for. */
static void survey(void)
{
    static bool has_only_leftovers;

    survey_at = clock_now() + SURVEY_INTERVAL;
    if (job.phase == INTERRUPTED || survivors_have_lost_a_rank())
        survivors_kill_stranded();
    if (survivors_hold_job(interruption))
        return;
    if (job.phase == RUNNING && !has_only_leftovers) {
        has_only_leftovers = true;
        notice_at = clock_now() + IDLE_LIMIT + 2 * SURVEY_INTERVAL;
        start_grace();
    }
    if (grace_seconds == NO_GRACE_LIMIT && survivors_idle_time() >= IDLE_LIMIT)
        end_survivors("nothing has worked for 10 seconds");
}

static void end_grace(void)
{
    end_survivors("the time of --grace is up");
    if (job.was_interrupted)
        kill_at_once();
}

/* A timeout is there to end a job that hangs, so it gives no grace unless that has a limit. */
static void time_out(void)
{
    if (job.phase == RUNNING && !survivors_hold_job(0) && survivors_idle_time() > 0) {
        end_survivors("the time of --timeout is up");
        return;
    }
    if (job.phase != ENDING)
        note_failure(NULL, STATUS_TIMEOUT, "the job was ended by its timeout of %g seconds", timeout_seconds);
    if (grace_seconds == NO_GRACE_LIMIT) {
        become_interrupted();
        terminate_in(AFTER_CRASH);
        is_hurried = true;
    } else if (!job.was_interrupted) {
        interrupt(SIGTERM, false);
    }
}

static bool take_if_due(uint64_t *moment)
{
    if (*moment == NEVER || *moment > clock_now())
        return false;
    *moment = NEVER;
    return true;
}

static uint64_t advance_waiting(void)
{
    if (take_if_due(&survey_at))
        survey();
    if (take_if_due(&grace_ends_at))
        end_grace();
    if (take_if_due(&notice_at))
        tell_what_is_awaited();
    return MIN(MIN(survey_at, grace_ends_at), notice_at);
}

static uint64_t advance_ending(void)
{
    if (take_if_due(&terminate_at))
        forward_now(SIGTERM);
    if (descendants_are_spared() && take_if_due(&kill_at)) {
        forward_now(SIGKILL);
        output_notice("%s; waiting for the disconnected jobs that were spawned", job.verdict);
    }
    return MIN(terminate_at, kill_at);
}

uint64_t job_advance(void)
{
    if (take_if_due(&timeout_at))
        time_out();
    if (take_if_due(&stall_at) && job.in_barrier > 0 && job.phase == RUNNING) {
        waits_report_stall((double)stall_time / SECOND);
        stall_time = 0;
    }
    if (take_if_due(&vanished_at))
        job_fail(vanished, EXIT_FAILURE, "ended without calling MPI_Finalize");

    uint64_t forwarding = forward_advance(), waiting = advance_waiting(), ending = advance_ending();
    return MIN(MIN(MIN(timeout_at, stall_at), vanished_at), MIN(MIN(forwarding, waiting), ending));
}

bool job_is_interrupted(void)
{
    return job.phase == INTERRUPTED || interruption_among(inspect_pending_signals(witness_process()));
}

bool job_is_over(void)
{
    return kill_at <= clock_now() && !descendants_are_spared();
}

uint64_t job_patience_with_reader(void)
{
    uint64_t now = clock_now();

    if (!job.was_interrupted)
        return NEVER;
    if (is_hurried || grace_ends_at < now + FOR_HURRIED_READER)
        return FOR_HURRIED_READER;
    return grace_ends_at == NEVER ? IDLE_LIMIT : grace_ends_at - now;
}

void job_kill(void)
{
    for (const struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++)
        if (rank->process)
            kill(rank->process, SIGKILL);
    witness_stop();
    descendants_spare_none();
    descendants_kill();
}
