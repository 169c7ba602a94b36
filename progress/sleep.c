/* Sleeping. One sleeper, the watcher, sleeps on the transports' descriptors for all; the others sleep on words of their
 * own. One, the timekeeper, wakes for the alarms and to look for a standstill. Whoever holds the lock wakes the
 * sleepers whose wait is over, and whoever stops waiting passes the two duties on.
 *
 * No step takes longer for sleepers that it does not concern, if they are parked: left unasked until their subject is
 * announced. An announcement reaches the oldest of them, which repeats it once it is awake. So a message that one of
 * many can take wakes few, and one that all want wakes all. tests/diagnosis/sleepers.pml is the model. */
#include "progress/lock.h"
#include "progress/state.h"
#include "support/descriptor.h"
#include "support/system.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>

#define LONGEST_PAUSE (10 * MILLISECOND)

struct sleeper {
    struct list link;
    const struct waiter *waiter;
    const void *caller;   /* see struct long_wait */
    atomic_uint is_woken; /* then it is neither under review nor parked */
    bool is_parked, was_parked;
    unsigned asked;
    struct list review_link;
    struct keyed_node node; /* in `parked`; it keeps the subject afterwards */
};

static struct list under_review = LIST_EMPTY(under_review);
static struct keyed_queue parked;

static struct sleeper *watcher, *timekeeper;
static uint64_t kept_time; /* when the timekeeper wakes */
static bool is_time_owed;  /* a sleeper has left its time to a timekeeper */
static int wake_up = -1;   /* an eventfd: how the threads of this process wake the watcher */

bool sleep_open(void)
{
    wake_up = NEW_DESCRIPTOR(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (wake_up < 0) {
        progress_explain("cannot create an eventfd: %s", resource_error(errno));
        return false;
    }
    keyed_queue_init(&parked);
    lock_on_release(sleepers_review);
    return true;
}

void sleep_close(void)
{
    keyed_queue_clear(&parked);
    descriptor_close(&wake_up);
}

static void park_if_possible(struct sleeper *sleeper)
{
    const struct waiter *waiter = sleeper->waiter;
    struct queue_key subject;

    if (!waiter->condition->subscribe || !waiter->condition->subscribe(waiter->argument, ++sleeper->asked, &subject))
        return;
    list_detach(&sleeper->review_link);
    keyed_queue_add(&parked, subject, &sleeper->node);
    sleeper->is_parked = sleeper->was_parked = true;
}

static void unpark(struct sleeper *sleeper)
{
    if (!sleeper->is_parked)
        return;
    sleeper->is_parked = false;
    keyed_queue_remove(&parked, &sleeper->node);
    list_append(&under_review, &sleeper->review_link);
}

void progress_announce(struct queue_key subject)
{
    struct keyed_node *oldest = parked.keys ? *keyed_queue_place(&parked, subject) : NULL;

    if (oldest)
        unpark(CONTAINER_OF(oldest, struct sleeper, node));
}

void progress_announce_all(void)
{
    LIST_EACH (link, &progress.sleepers)
        unpark(CONTAINER_OF(link, struct sleeper, link));
}

static void stop_asking(struct sleeper *sleeper)
{
    unpark(sleeper);
    list_detach(&sleeper->review_link);
}

static void wake(struct sleeper *sleeper)
{
    if (atomic_exchange(&sleeper->is_woken, true))
        return;
    stop_asking(sleeper);
    if (sleeper == watcher)
        eventfd_write(wake_up, 1);
    else
        futex_wake(&sleeper->is_woken);
}

/* Returns whether a watch is ready. It runs without the lock, so it is given the descriptors that may come and go. */
static bool watch(int watches, int network, uint64_t deadline)
{
    struct pollfd descriptors[] = {
        {wake_up, POLLIN, 0}, {watches, POLLIN, 0}, {progress.local.port.descriptor, POLLIN, 0}, {network, POLLIN, 0}};
    uint64_t now = deadline == NEVER ? 0 : clock_now();
    struct timespec timeout = clock_timespec(deadline - MIN(now, deadline));
    eventfd_t ignored;

    if (ppoll(descriptors, COUNT_OF(descriptors), deadline == NEVER ? NULL : &timeout, NULL) > 0 &&
        descriptors[0].revents)
        eventfd_read(wake_up, &ignored);
    return descriptors[1].revents;
}

static bool arm(void)
{
    bool is_idle = progress.local.transport->arm();

    return (!progress.network.transport || progress.network.transport->arm()) && is_idle;
}

static void disarm(void)
{
    progress.local.transport->disarm();
    if (progress.network.transport)
        progress.network.transport->disarm();
}

/* A network that cannot wake a sleeper is polled, less often the longer nothing has come. */
static uint64_t next_poll(uint64_t idle_time)
{
    if (!progress.network.transport || progress.network.port.descriptor >= 0)
        return NEVER;
    return clock_now() + MIN(idle_time / 8, LONGEST_PAUSE);
}

/* Some sleeper must be awake by `time`. Returns when this one must. */
static uint64_t keep_time(struct sleeper *sleeper, uint64_t time)
{
    if (time == NEVER) {
        is_time_owed &= timekeeper != NULL;
        return NEVER;
    }
    if (timekeeper && kept_time <= time) {
        is_time_owed = true;
        return NEVER;
    }
    timekeeper = sleeper;
    return kept_time = time;
}

static void join_sleepers(struct sleeper *sleeper)
{
    list_append(&progress.sleepers, &sleeper->link);
    list_append(&under_review, &sleeper->review_link);
}

static void leave_sleepers(struct sleeper *sleeper)
{
    list_remove(&sleeper->link);
    stop_asking(sleeper);
    if (sleeper->was_parked)
        progress_announce(keyed_node_key(&sleeper->node));
    if (sleeper == timekeeper)
        timekeeper = NULL;
}

bool waiter_sleep(const struct waiter *waiter, uint64_t next_alarm, struct wait_times times)
{
    struct sleeper sleeper = {.waiter = waiter, .caller = stall_identify()};
    bool is_watcher = !watcher, is_watch_ready = false;
    int watches = watches_descriptor(), network = progress.network.transport ? progress.network.port.descriptor : -1;

    /* Every sleeper arms, since it may have queued a send after the watcher did. */
    bool may_sleep = arm();
    if (may_sleep) {
        uint64_t deadline = waiter->deadline;

        progress.has_news = false;
        if (is_watcher) {
            uint64_t poll_time = next_poll(times.now - times.idle_since);

            deadline = MIN(deadline, poll_time);
            watcher = &sleeper;
        }
        join_sleepers(&sleeper);

        uint64_t next_look = stall_look(times), duty_time = keep_time(&sleeper, MIN(next_look, next_alarm));
        deadline = MIN(deadline, duty_time);
        lock_release();
        if (is_watcher)
            is_watch_ready = watch(watches, network, deadline);
        else
            futex_wait(&sleeper.is_woken, false, deadline);
        lock_acquire();
        leave_sleepers(&sleeper);
    }
    if (is_watcher) {
        watcher = NULL;
        disarm();
    }
    if (is_watch_ready)
        watches_poll();
    return may_sleep;
}

unsigned sleepers_list(struct long_wait waits[], unsigned capacity)
{
    unsigned count = 0;

    LIST_EACH (link, &progress.sleepers) {
        const struct sleeper *sleeper = CONTAINER_OF(link, struct sleeper, link);
        const struct waiter *waiter = sleeper->waiter;

        if (waiter->poller == APPLICATION && count++ < capacity)
            waits[count - 1] =
                (struct long_wait){waiter->condition, waiter->argument, waiter->deadline, sleeper->caller};
    }
    return count;
}

/* One thread of the application can run them all. */
static void wake_for_tasks(void)
{
    LIST_EACH (link, &progress.sleepers) {
        struct sleeper *sleeper = CONTAINER_OF(link, struct sleeper, link);

        if (tasks_are_ready(sleeper->waiter->poller))
            wake(sleeper);
        if (sleeper->waiter->poller == APPLICATION)
            return;
    }
}

bool sleepers_review(void)
{
    if (list_is_empty(&progress.sleepers))
        return false;
    LIST_EACH (link, &under_review) {
        struct sleeper *sleeper = CONTAINER_OF(link, struct sleeper, review_link);

        if (sleeper->waiter->condition->done(sleeper->waiter->argument))
            wake(sleeper);
        else
            park_if_possible(sleeper);
    }
    if (watcher && progress.has_news && !progress.polling)
        wake(watcher);
    if (!progress.polling)
        wake_for_tasks();
    return true;
}

void sleepers_hand_over(void)
{
    bool has_vacancy = !watcher || (is_time_owed && !timekeeper);

    if (has_vacancy && !progress.polling && !list_is_empty(&progress.sleepers))
        wake(CONTAINER_OF(progress.sleepers.next, struct sleeper, link));
}
