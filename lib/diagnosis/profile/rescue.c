/* Another launcher ends the job as soon as one rank aborts or dies of a signal. So that rank stays until the records
 * have been gathered. A thread of its own does that, since the one that aborts may be in any state. */
#include "lib/diagnosis/profile/internal.h"
#include "lib/pmi/launcher.h"
#include "support/message.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define LOCK_PATIENCE (3 * SECOND)
#define PATIENCE (300 * SECOND)

/* Launchers and terminals may deliver one signal twice. A later one is the user's, who does not want to wait. */
#define REPEAT_TIME SECOND

enum stage { STAGE_IDLE, STAGE_CALLED, STAGE_WORKING, STAGE_DONE, STAGE_DISMISSED };

static const int signals[] = {SIGINT, SIGTERM};

static pthread_t rescuer;
static pid_t process; /* that has the thread, or 0 */
static atomic_uint stage;
static atomic_int caught;
static _Atomic uint64_t caught_at;

static void set_stage(enum stage next)
{
    atomic_store(&stage, next);
    futex_wake(&stage);
}

static bool leave_idle(enum stage next)
{
    unsigned idle = STAGE_IDLE;
    bool was_idle = atomic_compare_exchange_strong(&stage, &idle, next);

    futex_wake(&stage);
    return was_idle;
}

void rescue_wake(void)
{
    leave_idle(STAGE_CALLED);
}

static void die_of(int number)
{
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    kill(getpid(), number);
}

static void *run(void *unused)
{
    while (atomic_load(&stage) == STAGE_IDLE)
        futex_wait(&stage, STAGE_IDLE, NEVER);
    if (atomic_load(&stage) == STAGE_DISMISSED)
        return unused;
    lock_acquire();
    set_stage(STAGE_WORKING);
    progress_become_background();
    progress_background_begin();
    gather(true);
    progress_background_end();
    lock_release();
    set_stage(STAGE_DONE);
    if (atomic_load(&caught))
        die_of(atomic_load(&caught));
    return unused;
}

/* It returns, since the thread may hold the lock. */
static void catch_signal(int number)
{
    int error = errno;
    uint64_t now = clock_now(), first = 0;

    atomic_compare_exchange_strong(&caught_at, &first, now);
    atomic_store(&caught, number);
    rescue_wake();
    if (process != getpid() || atomic_load(&stage) >= STAGE_DONE || (first && now > first + REPEAT_TIME))
        die_of(number);
    errno = error;
}

/* Several threads may wait here, and a wake may reach only one. */
static void wait_during(enum stage waited, uint64_t time)
{
    for (uint64_t deadline = clock_now() + time; atomic_load(&stage) == waited && clock_now() < deadline;)
        futex_wait(&stage, waited, clock_now() + 10 * MILLISECOND);
}

/* A fatal error and a deadlock's verdict come with the lock. From within a frame's handler nothing can be sent. */
static void before_abort(void)
{
    bool has_lock = lock_is_held();

    if (process != getpid() || pthread_equal(pthread_self(), rescuer) || (has_lock && channels.is_dispatching))
        return;
    if (has_lock)
        lock_release();
    rescue_wake();
    wait_during(STAGE_CALLED, LOCK_PATIENCE);
    wait_during(STAGE_WORKING, PATIENCE);
}

/* The signal may have cut a sleep short, and the program so have come to its end. */
__attribute__((destructor)) static void before_exit(void)
{
    if (process != getpid() || !atomic_load(&caught))
        return;
    before_abort();
    die_of(atomic_load(&caught));
}

static void replace_handler(int number, void (*old)(int), void (*new)(int))
{
    struct sigaction action;

    if (sigaction(number, NULL, &action) == 0 && action.sa_handler == old)
        sigaction(number, &(struct sigaction){.sa_handler = new, .sa_flags = SA_RESTART}, NULL);
}

void rescue_start(void)
{
    int error = thread_start(&rescuer, run, NULL);

    if (error) {
        message_print("a job that is aborted will give no profile or trace: no thread: %s", resource_error(error));
        return;
    }
    process = getpid();
    launcher_before_abort = before_abort;
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        replace_handler(signals[i], SIG_DFL, catch_signal);
}

void rescue_stop(void)
{
    if (!process)
        return;
    leave_idle(STAGE_DISMISSED);
    lock_release();
    pthread_join(rescuer, NULL);
    lock_acquire();
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        replace_handler(signals[i], catch_signal, SIG_DFL);
    launcher_before_abort = NULL;
    process = 0;
    atomic_store(&stage, STAGE_IDLE);
}
