/* The one waiting loop: spin, then yield, then sleep. */
#include "progress/core.h"
#include "progress/lock.h"
#include "progress/state.h"
#include "transports/node.h"

enum {
    POLLS_PER_CLOCK = 64,
    BUSY_POLLS_PER_WAKE = 16,
    IDLE_TESTS_PER_YIELD = 256,
    CROWDED_YIELDS = 8, /* at least, before a sleep: each may take a whole time slice */
};

/* How long nothing must have happened before each step. */
#define SPIN_TIME (20 * MICROSECOND)      /* yield, and wake the peers that are away */
#define SHORT_PATIENCE (50 * MICROSECOND) /* sleep: the engine, and a wait that has slept or is long already */
#define CROWDED_PATIENCE MILLISECOND      /* sleep, if others want the core */
#define PATIENCE (10 * MILLISECOND)       /* a wait is long: waking up then adds under 1% to it */

/* How long a waiter has had nothing to do. */
struct idleness {
    unsigned polls, yields;
    uint64_t since; /* zero until the clock has been read */
    uint64_t last_reading;
    /* These outlast a poll that finds something, since that may be for someone else. */
    uint64_t first_reading;
    bool has_slept;
};

static inline void show_attendance(void)
{
    uint32_t attendance = progress.polling ? MINIMPI_POLLING : progress.asleep ? MINIMPI_ASLEEP : MINIMPI_AWAY;

    __atomic_store_n(progress.attendance, attendance, __ATOMIC_RELAXED);
}

static bool is_time_to_sleep(const struct waiter *waiter, const struct idleness *idleness, uint64_t now)
{
    uint64_t idle_time = now - idleness->since;

    if (now < core.hogged_until)
        return true;
    if (waiter->poller == ENGINE || idleness->has_slept || now - idleness->first_reading >= PATIENCE)
        return idle_time >= SHORT_PATIENCE;
    return core.is_crowded && idle_time >= CROWDED_PATIENCE && idleness->yields >= CROWDED_YIELDS;
}

static bool take_nap(const struct waiter *waiter, const struct idleness *idleness, uint64_t now)
{
    struct wait_times times = {now, idleness->first_reading, idleness->since};
    unsigned is_application = waiter->poller == APPLICATION;
    uint64_t next_alarm = alarms_ring(now);

    channels_wake(true);
    progress.polling -= is_application;
    progress.asleep += is_application;
    show_attendance();
    bool has_slept = waiter_sleep(waiter, next_alarm, times);
    progress.polling += is_application;
    progress.asleep -= is_application;
    show_attendance();
    return has_slept;
}

static inline bool should_spin(void)
{
    return !core.is_crowded && progress.polling <= 1;
}

/* Among other jobs, ranks that happen to run at the same time must not give that up for the wait of one message. */
static bool should_spin_on(const struct waiter *waiter, uint64_t now)
{
    bool is_contended = core.is_crowded || now < core.hogged_until;

    return (is_contended && waiter->poller == APPLICATION && progress.polling == 1 && core_keep_apart(now)) ||
           should_spin();
}

/* Also counts the time spent waiting, which so costs no reading of its own. */
static uint64_t read_clock(const struct waiter *waiter, struct idleness *idleness)
{
    uint64_t now = clock_now();

    if (idleness->last_reading && waiter->poller == APPLICATION)
        progress.waited += now - idleness->last_reading;
    idleness->last_reading = now;
    return now;
}

/* The steps after a poll that found nothing. Returns the time. */
static NOINLINE uint64_t idle(const struct waiter *waiter, struct idleness *idleness)
{
    uint64_t now = read_clock(waiter, idleness);

    if (!idleness->since)
        idleness->since = now;
    if (!idleness->first_reading)
        idleness->first_reading = now;
    uint64_t idle_time = now - idleness->since;
    if (now >= waiter->deadline || (idle_time < SPIN_TIME && should_spin_on(waiter, now)))
        return now;
    if (idle_time >= SPIN_TIME)
        channels_wake(false);
    if (is_time_to_sleep(waiter, idleness, now)) {
        idleness->has_slept |= take_nap(waiter, idleness, now);
        return read_clock(waiter, idleness);
    }
    idleness->yields++;
    return core_yield(now);
}

/* Steady traffic with others must not keep a peer that is away from being woken. */
static inline void wake_while_busy(void)
{
    static unsigned busy_polls;

    if (UNLIKELY(!list_is_empty(&progress.awaited)) && ++busy_polls % BUSY_POLLS_PER_WAKE == 0)
        channels_wake(false);
}

static ALWAYS_INLINE bool wait_until(const struct waiter *waiter, enum poller poller, bool *was_busy)
{
    const struct condition *condition = waiter->condition;
    struct idleness idleness = {0};
    bool is_done;

    for (;;) {
        bool is_busy = poll_once(poller);
        uint64_t now = 0;

        *was_busy |= is_busy;
        is_done = condition->done(waiter->argument);
        if (is_done)
            break;
        if (is_busy) {
            idleness = (struct idleness){.first_reading = idleness.first_reading, .has_slept = idleness.has_slept};
            wake_while_busy();
            now = waiter->deadline == NEVER ? 0 : clock_now();
        } else if (++idleness.polls % POLLS_PER_CLOCK == 0 || idleness.yields || !should_spin()) {
            now = idle(waiter, &idleness);
        } else {
            cpu_relax();
        }
        if (now >= waiter->deadline)
            break;
        lock_yield_if_wanted();
    }
    if (UNLIKELY(idleness.has_slept) && poller == APPLICATION)
        stall_withdraw();
    return is_done;
}

bool condition_wait_until(const struct condition *condition, void *argument, uint64_t deadline)
{
    struct waiter waiter = {condition, argument, deadline, APPLICATION};
    bool was_busy = false;

    progress.polling++;
    show_attendance();
    bool is_done = wait_until(&waiter, APPLICATION, &was_busy);
    progress.polling--;
    show_attendance();
    if (UNLIKELY(!list_is_empty(&progress.sleepers)))
        sleepers_hand_over();
    return is_done;
}

bool progress_wait_until(bool (*done)(void *argument), void *argument, uint64_t deadline)
{
    return condition_wait_until(&(struct condition){.done = done}, argument, deadline);
}

bool engine_wait_until(bool (*done)(void *argument), uint64_t deadline, bool *was_busy)
{
    struct waiter waiter = {&(struct condition){.done = done}, NULL, deadline, ENGINE};
    bool is_done = wait_until(&waiter, ENGINE, was_busy);

    sleepers_hand_over();
    return is_done;
}

void progress_test(void)
{
    static unsigned idle_tests;
    static uint64_t awaited_since;

    node_transport.note_test();
    bool is_busy = progress_poll();
    node_transport.note_test();
    if (is_busy) {
        idle_tests = 0;
        awaited_since = 0;
        wake_while_busy();
        return;
    }
    if (!list_is_empty(&progress.awaited)) {
        uint64_t now = clock_now();

        if (awaited_since && now - awaited_since >= SPIN_TIME)
            channels_wake(now - awaited_since >= PATIENCE);
        awaited_since = list_is_empty(&progress.awaited) ? 0 : awaited_since ? awaited_since : now;
    }
    /* A program that tests between pieces of its own work should keep the core, so even a crowded one yields only
     * after several tests in a row. */
    if (++idle_tests % (core.is_crowded ? IDLE_TESTS_PER_YIELD / 16 : IDLE_TESTS_PER_YIELD) == 0)
        alarms_ring(core_yield(clock_now()));
}
