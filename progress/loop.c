/* The one waiting loop: poll, and while nothing happens spin, then yield, then sleep. core.c says who else wants the
 * core, and sleepers.c keeps the threads that sleep. */
#include "progress/loop.h"

#include "progress/channel.h"
#include "progress/core.h"
#include "progress/engine.h"
#include "progress/jobs/job.h"
#include "progress/lock.h"
#include "progress/path.h"
#include "progress/stall.h"
#include "progress/watch.h"
#include "support/system.h"
#include "transports/node.h"

#include <poll.h>
#include <sys/eventfd.h>

enum {
    POLLS_PER_CLOCK = 64,
    BUSY_POLLS_PER_WAKE = 16,
    IDLE_TESTS_PER_YIELD = 256,
    BUSY_TESTS_PER_DRAIN = 8,
    CLOSE_POLLS = 4,    /* in one test: enough for the frames of an eager message or two */
    CROWDED_YIELDS = 8, /* at least, before a sleep: each may take a whole time slice */
};

/* How long nothing must have happened before each step. */
#define ANSWER_TIME (2 * MICROSECOND)     /* yield to another waiter of this process, which takes about as long */
#define SPIN_TIME (20 * MICROSECOND)      /* yield, and wake the peers that are away */
#define SHORT_PATIENCE (50 * MICROSECOND) /* sleep: the engine, and a wait that has slept or is long already */
#define CROWDED_PATIENCE MILLISECOND      /* sleep, if others want the core */
#define PATIENCE (10 * MILLISECOND)       /* a wait is long: waking up then adds under 1% to it */

#define LONGEST_PAUSE (10 * MILLISECOND) /* between polls of a network that cannot wake a sleeper */

void (*progress_on_idle)(const struct condition *condition, void *argument, uint64_t nanoseconds);

static struct loop loop;
static THREAD_LOCAL bool is_background;

/* ---- Tasks and alarms ---- */

static inline void counter_add(atomic_uint *counter, int amount)
{
    /* Only the lock's holder writes, so this needs no atomic addition. */
    atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + amount, memory_order_relaxed);
}

void progress_work_begin(void)
{
    bool is_first = atomic_load_explicit(&loop.work, memory_order_relaxed) == 0;

    counter_add(&loop.work, 1);
    if (is_first)
        engine_notice_work();
}

void progress_work_end(void)
{
    counter_add(&loop.work, -1);
}

void progress_schedule(struct task *task)
{
    if (!list_is_empty(&task->link))
        return;
    list_append(&loop.tasks, &task->link);
    loop.task_count++;
    progress_work_begin();
}

static struct task *next_task(enum poller poller)
{
    LIST_EACH (link, &loop.tasks) {
        struct task *task = CONTAINER_OF(link, struct task, link);

        if (poller == APPLICATION || !task->needs_application)
            return task;
    }
    return NULL;
}

static NOINLINE bool run_tasks(enum poller poller)
{
    /* Only those that are scheduled now: one that schedules itself again must not keep frames from being taken. */
    unsigned scheduled = loop.task_count, count = 0;

    for (struct task *task; count < scheduled && (task = next_task(is_background ? BACKGROUND : poller)); count++) {
        list_detach(&task->link);
        loop.task_count--;
        loop.running_tasks++;
        task->run(task);
        loop.running_tasks--;
        progress_work_end();
    }
    return count > 0;
}

void progress_set_alarm(struct alarm *alarm, uint64_t time, void (*ring)(struct alarm *alarm))
{
    list_remove(&alarm->link);
    list_append(&loop.alarms, &alarm->link);
    alarm->time = time;
    alarm->ring = ring;
    loop.has_news = true;
}

/* Rings those that are due. Returns the time of the next one, or NEVER. */
static uint64_t ring_alarms(uint64_t now)
{
    uint64_t next = NEVER;

    LIST_EACH (link, &loop.alarms) {
        struct alarm *alarm = CONTAINER_OF(link, struct alarm, link);

        if (alarm->time > now) {
            next = MIN(next, alarm->time);
        } else {
            list_detach(link);
            alarm->ring(alarm);
        }
    }
    return next;
}

/* ---- Waking the sleepers ---- */

static inline bool has_sleepers(void)
{
    return !list_is_empty(&loop.sleepers.all);
}

/* One thread of the application can run them all. */
static void wake_for_tasks(void)
{
    LIST_EACH (link, &loop.sleepers.all) {
        struct sleeper *sleeper = CONTAINER_OF(link, struct sleeper, link);

        if (next_task(sleeper->waiter->poller))
            sleepers_wake(&loop.sleepers, sleeper);
        if (sleeper->waiter->poller == APPLICATION)
            return;
    }
}

/* Wakes those that are done, and one if there is news or a task. Returns whether there are any sleepers. */
static NOINLINE bool review_sleepers(void)
{
    if (!has_sleepers())
        return false;
    sleepers_review(&loop.sleepers);
    if (loop.sleepers.watcher && loop.has_news && !loop.polling)
        sleepers_wake(&loop.sleepers, loop.sleepers.watcher);
    if (!loop.polling)
        wake_for_tasks();
    return true;
}

void loop_note_news(void)
{
    loop.has_news = true;
}

void progress_announce(struct queue_key subject)
{
    sleepers_announce(&loop.sleepers, subject);
}

void progress_announce_all(void)
{
    sleepers_announce_all(&loop.sleepers);
}

/* ---- Polling ---- */

/* A network poll may be a system call, which local frames that have just arrived should seldom have to wait for. */
static inline bool poll_transports(void)
{
    enum { NETWORK_SKIPS_MAX = 8 };
    bool is_busy = paths.local.transport->poll(paths.local.port.instance) > 0;

    if (LIKELY(!paths.network.transport) || (is_busy && ++loop.network_skips <= NETWORK_SKIPS_MAX))
        return is_busy;
    loop.network_skips = 0;
    return paths.network.transport->poll(paths.network.port.instance) > 0 || is_busy;
}

/* One round of everything. Returns whether anything happened. */
static inline bool poll_once(enum poller poller)
{
    if (poller == APPLICATION)
        counter_add(&loop.visits, 1);
    channels.is_dispatching = true;
    bool is_busy = poll_transports();
    if (UNLIKELY(!list_is_empty(&channels.blocked)))
        is_busy |= channels_resume();
    channels.is_dispatching = false;
    /* An engine that is kept busy never gets to sleep on the watches. */
    if (poller == ENGINE && ++loop.engine_polls % ENGINE_POLLS_PER_WATCH == 0)
        is_busy |= watches_poll();
    if (UNLIKELY(!list_is_empty(&loop.tasks)))
        is_busy |= run_tasks(poller);
    if (UNLIKELY(has_sleepers()))
        review_sleepers();
    return is_busy;
}

NOINLINE bool progress_poll(void)
{
    bool is_busy = poll_once(APPLICATION);

    lock_yield_if_wanted();
    return is_busy;
}

bool progress_catch_up(void)
{
    if (channels.is_dispatching)
        return false;
    channels.is_dispatching = true;
    bool has_frames = poll_transports();
    channels_resume();
    channels.is_dispatching = false;
    return has_frames;
}

/* ---- Sleeping ---- */

/* Returns whether a watch is ready. It runs without the lock, so it is given the descriptors that may come and go. */
static bool watch(int watches, int network, uint64_t deadline)
{
    struct pollfd descriptors[] = {{loop.sleepers.wake_up, POLLIN, 0},
                                   {watches, POLLIN, 0},
                                   {paths.local.port.descriptor, POLLIN, 0},
                                   {network, POLLIN, 0}};
    uint64_t now = deadline == NEVER ? 0 : clock_now();
    struct timespec timeout = clock_timespec(deadline - MIN(now, deadline));
    eventfd_t ignored;

    if (ppoll(descriptors, COUNT_OF(descriptors), deadline == NEVER ? NULL : &timeout, NULL) > 0 &&
        descriptors[0].revents)
        eventfd_read(loop.sleepers.wake_up, &ignored);
    return descriptors[1].revents;
}

static bool arm(void)
{
    bool is_idle = paths.local.transport->arm(paths.local.port.instance);

    return (!paths.network.transport || paths.network.transport->arm(paths.network.port.instance)) && is_idle;
}

static void disarm(void)
{
    paths.local.transport->disarm(paths.local.port.instance);
    if (paths.network.transport)
        paths.network.transport->disarm(paths.network.port.instance);
}

/* A network that cannot wake a sleeper is polled, less often the longer nothing has come. */
static uint64_t next_poll(uint64_t idle_time)
{
    if (!paths.network.transport || paths.network.port.descriptor >= 0)
        return NEVER;
    return clock_now() + MIN(idle_time / 8, LONGEST_PAUSE);
}

/* Sleeps until there may be something to do. Returns whether it really slept. */
static NOINLINE bool waiter_sleep(const struct waiter *waiter, uint64_t deadline, uint64_t next_alarm,
                                  struct wait_times times)
{
    struct sleeper sleeper = {.waiter = waiter, .caller = stall_identify(waiter)};
    bool is_watcher = !loop.sleepers.watcher, is_watch_ready = false;
    int watches = watches_descriptor(), network = paths.network.transport ? paths.network.port.descriptor : -1;

    /* Every sleeper arms, since it may have queued a send after the watcher did. */
    bool may_sleep = arm() && (!waiter->arm || waiter->arm(waiter->argument));
    if (may_sleep) {
        loop.has_news = false;
        if (is_watcher) {
            uint64_t poll_time = next_poll(times.now - times.idle_since);

            deadline = MIN(deadline, poll_time);
            loop.sleepers.watcher = &sleeper;
        }
        sleepers_join(&loop.sleepers, &sleeper);

        uint64_t next_look = stall_look(times), limit = node_transport.sleep_limit();
        uint64_t duty_time = sleepers_keep_time(&loop.sleepers, &sleeper, MIN(MIN(next_look, limit), next_alarm));
        deadline = MIN(deadline, duty_time);
        lock_release();
        if (is_watcher)
            is_watch_ready = watch(watches, network, deadline);
        else
            futex_wait(&sleeper.is_woken, false, deadline);
        lock_acquire();
        sleepers_leave(&loop.sleepers, &sleeper);
    }
    if (is_watcher) {
        loop.sleepers.watcher = NULL;
        disarm();
    }
    if (is_watch_ready)
        watches_poll();
    return may_sleep;
}

/* ---- Waiting ---- */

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
    uint32_t attendance = loop.polling ? MINIMPI_POLLING : loop.asleep ? MINIMPI_ASLEEP : MINIMPI_AWAY;

    __atomic_store_n(loop.attendance, attendance, __ATOMIC_RELAXED);
}

static bool is_time_to_sleep(const struct waiter *waiter, const struct idleness *idleness, uint64_t now)
{
    uint64_t idle_time = now - idleness->since;

    if (now < core.hogged_until || core_is_overloaded(now))
        return true;
    if (waiter->poller != APPLICATION || idleness->has_slept || now - idleness->first_reading >= PATIENCE)
        return idle_time >= SHORT_PATIENCE;
    return core.is_crowded && idle_time >= CROWDED_PATIENCE && idleness->yields >= CROWDED_YIELDS;
}

static bool take_nap(const struct waiter *waiter, const struct idleness *idleness, uint64_t now)
{
    struct wait_times times = {now, idleness->first_reading, idleness->since};
    unsigned is_application = waiter->poller == APPLICATION;
    uint64_t deadline = waiter->deadline;

    if (is_application && stall_locate(times, &deadline))
        return true;
    uint64_t next_alarm = ring_alarms(now);

    /* A peer that only waits for a core would lose it to its engine. So an early nap ends in time to insist. */
    uint64_t insistence = is_application ? idleness->since + CROWDED_PATIENCE : now;
    channels_wake(now >= insistence);
    if (now < insistence && !list_is_empty(&channels.awaited))
        next_alarm = MIN(next_alarm, insistence);
    loop.polling -= is_application;
    loop.asleep += is_application;
    show_attendance();
    bool has_slept = waiter_sleep(waiter, deadline, next_alarm, times);
    loop.polling += is_application;
    loop.asleep -= is_application;
    show_attendance();
    return has_slept;
}

/* A background thread has the affinity of the thread that started it, and so may need this very core. */
static inline bool should_spin(void)
{
    return !core.is_crowded && loop.polling + loop.background <= 1;
}

/* Among other jobs, ranks that happen to run at the same time must not give that up for the wait of one message. Nor
 * must two threads that talk to each other, among the other threads of their ranks. */
static bool should_spin_on(const struct waiter *waiter, uint64_t now, uint64_t idle_time)
{
    if (should_spin())
        return true;
    if (waiter->poller != APPLICATION)
        return false;
    if (loop.polling > 1)
        return idle_time < ANSWER_TIME && core_is_one_for_each(now);
    return (core.is_crowded || now < core.hogged_until) && core_keep_apart(now);
}

/* Also counts the time spent waiting, which so costs no reading of its own. */
static uint64_t read_clock(const struct waiter *waiter, struct idleness *idleness)
{
    uint64_t now = clock_now();

    if (idleness->last_reading && waiter->poller == APPLICATION) {
        loop.waited += now - idleness->last_reading;
        if (UNLIKELY(progress_on_idle))
            progress_on_idle(waiter->condition, waiter->argument, now - idleness->last_reading);
    }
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
    if (now >= waiter->deadline || (idle_time < SPIN_TIME && should_spin_on(waiter, now, idle_time)))
        return now;
    if (idle_time >= SPIN_TIME)
        channels_wake(false);
    if (is_time_to_sleep(waiter, idleness, now)) {
        idleness->has_slept |= take_nap(waiter, idleness, now);
        return read_clock(waiter, idleness);
    }
    idleness->yields++;
    now = core_yield(now);
    /* A yield may last whole time slices, and be the end of the wait. */
    return UNLIKELY(progress_on_idle) ? read_clock(waiter, idleness) : now;
}

/* Steady traffic with others must not keep a peer that is away from being woken. */
static inline void wake_while_busy(void)
{
    static unsigned busy_polls;

    if (UNLIKELY(!list_is_empty(&channels.awaited)) && ++busy_polls % BUSY_POLLS_PER_WAKE == 0)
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

static NOINLINE bool wait_as_engine(const struct waiter *waiter, bool *was_busy)
{
    bool is_done = wait_until(waiter, ENGINE, was_busy);

    if (waiter->poller == BACKGROUND)
        stall_withdraw();
    if (!loop.polling)
        sleepers_hand_over(&loop.sleepers);
    return is_done;
}

static inline void begin_polling(void)
{
    loop.polling++;
    __atomic_store_n(loop.attendance, MINIMPI_POLLING, __ATOMIC_RELAXED);
}

static inline void end_polling(void)
{
    loop.polling--;
    show_attendance();
    if (UNLIKELY(has_sleepers()) && !loop.polling)
        sleepers_hand_over(&loop.sleepers);
}

static ALWAYS_INLINE bool wait_as_application(const struct waiter *waiter)
{
    bool was_busy = false;

    if (UNLIKELY(is_background)) {
        struct waiter background = *waiter;

        background.poller = BACKGROUND;
        return wait_as_engine(&background, &was_busy);
    }
    begin_polling();
    bool is_done = wait_until(waiter, APPLICATION, &was_busy);
    end_polling();
    return is_done;
}

bool condition_wait_until(const struct condition *condition, void *argument, uint64_t deadline)
{
    return wait_as_application(&(struct waiter){condition, argument, deadline, APPLICATION, NULL});
}

void condition_wait_armed(const struct condition *condition, void *argument, bool (*ask)(void *argument))
{
    wait_as_application(&(struct waiter){condition, argument, NEVER, APPLICATION, ask});
}

bool progress_wait_until(bool (*done)(void *argument), void *argument, uint64_t deadline)
{
    return condition_wait_until(&(struct condition){.done = done}, argument, deadline);
}

bool loop_run_as_engine(bool (*done)(void *argument), uint64_t deadline, bool *was_busy)
{
    struct waiter waiter = {&(struct condition){.done = done}, NULL, deadline, ENGINE, NULL};

    return wait_as_engine(&waiter, was_busy);
}

void progress_become_background(void)
{
    is_background = true;
}

void progress_background_begin(void)
{
    loop.background++;
}

void progress_background_end(void)
{
    loop.background--;
    loop.has_news = true; /* a sleeper looks for a standstill again */
}

/* Polls as a waiter does, with pauses that may leave frames, and takes those too unless `done` holds soon. */
static bool poll_closely(bool (*done)(void *argument), void *argument)
{
    unsigned busy_polls = 0;
    bool is_done = false;

    begin_polling();
    for (; !is_done && busy_polls < CLOSE_POLLS && poll_once(APPLICATION); busy_polls++)
        is_done = done(argument);
    end_polling();
    if (!is_done && busy_polls == CLOSE_POLLS)
        poll_once(APPLICATION);
    lock_yield_if_wanted();
    return busy_polls > 0;
}

void progress_test_for(bool (*done)(void *argument), void *argument)
{
    static unsigned idle_tests, busy_tests; /* in a row */
    static uint64_t awaited_since;

    node_transport.note_test();
    /* A program whose tests always find something must not fall behind. */
    bool is_busy = done && (busy_tests + 1) % BUSY_TESTS_PER_DRAIN ? poll_closely(done, argument) : progress_poll();
    node_transport.note_test();
    busy_tests = is_busy ? busy_tests + 1 : 0;
    if (is_busy) {
        idle_tests = 0;
        awaited_since = 0;
        wake_while_busy();
        return;
    }
    if (!list_is_empty(&channels.awaited)) {
        uint64_t now = clock_now();

        if (awaited_since && now - awaited_since >= SPIN_TIME)
            channels_wake(now - awaited_since >= PATIENCE);
        awaited_since = list_is_empty(&channels.awaited) ? 0 : awaited_since ? awaited_since : now;
    }
    /* A program that tests between pieces of its own work should keep the core, so even a crowded one yields only
     * after several tests in a row. */
    if (++idle_tests % (core.is_crowded ? IDLE_TESTS_PER_YIELD / 16 : IDLE_TESTS_PER_YIELD) == 0)
        ring_alarms(core_yield(clock_now()));
}

void progress_glance(void)
{
    node_transport.note_test();
    progress_catch_up();
    node_transport.note_test();
}

bool progress_has_waiter(void)
{
    return loop.polling > 0;
}

uint64_t progress_time_waited(void)
{
    return loop.waited;
}

int progress_last_sender(void)
{
    return peer_is_foreign(channels.last_sender) ? -1 : (int)(channels.last_sender - own_job->peers);
}

/* ---- Opening and closing ---- */

struct loop *loop_open(void)
{
    list_init(&loop.alarms);
    list_init(&loop.tasks);
    loop.task_count = 0;
    atomic_store(&loop.work, 0);
    if (!sleepers_open(&loop.sleepers))
        return NULL;
    lock_on_release(review_sleepers);
    return &loop;
}

void loop_close(void)
{
    sleepers_close(&loop.sleepers);
}
