/* Sleeping. One sleeper, the watcher, sleeps on the transports' descriptors for all; the others sleep on words of their
 * own. Whoever holds the lock wakes the sleepers whose wait is over, and whoever stops waiting passes the watch on. */
#include "progress/lock.h"
#include "progress/state.h"
#include "support/system.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>

#define LONGEST_PAUSE (10 * MILLISECOND)

struct sleeper {
    struct list link;
    const struct waiter *waiter;
    const void *caller; /* see struct long_wait */
    atomic_uint is_woken;
};

static struct sleeper *watcher;
static int wake_up = -1; /* an eventfd: how the threads of this process wake the watcher */

bool sleep_open(void)
{
    wake_up = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (wake_up < 0) {
        progress_explain("cannot create an eventfd: %s", resource_error(errno));
        return false;
    }
    lock_on_release(sleepers_review);
    return true;
}

void sleep_close(void)
{
    descriptor_close(&wake_up);
}

static void wake(struct sleeper *sleeper)
{
    if (atomic_exchange(&sleeper->is_woken, true))
        return;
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

bool waiter_sleep(const struct waiter *waiter, uint64_t deadline, struct wait_times times)
{
    struct sleeper sleeper = {.waiter = waiter, .caller = stall_identify()};
    bool is_watcher = !watcher, is_watch_ready = false;
    int watches = watches_descriptor(), network = progress.network.transport ? progress.network.port.descriptor : -1;

    /* Every sleeper arms, since it may have queued a send after the watcher did. */
    bool may_sleep = arm();
    if (may_sleep) {
        progress.has_news = false;
        if (is_watcher) {
            uint64_t poll_time = next_poll(times.now - times.idle_since);

            deadline = MIN(deadline, poll_time);
            watcher = &sleeper;
        }
        list_append(&progress.sleepers, &sleeper.link);

        uint64_t next_look = stall_look(times);
        deadline = MIN(deadline, next_look);
        lock_release();
        if (is_watcher)
            is_watch_ready = watch(watches, network, deadline);
        else
            futex_wait(&sleeper.is_woken, false, deadline);
        lock_acquire();
        list_remove(&sleeper.link);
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
            waits[count - 1] = (struct long_wait){waiter->done, waiter->argument, waiter->deadline, sleeper->caller};
    }
    return count;
}

bool sleepers_review(void)
{
    LIST_EACH (link, &progress.sleepers) {
        struct sleeper *sleeper = CONTAINER_OF(link, struct sleeper, link);
        const struct waiter *waiter = sleeper->waiter;

        bool has_work = tasks_are_ready(waiter->poller) || (sleeper == watcher && progress.has_news);

        if (waiter->done(waiter->argument) || (has_work && !progress.polling))
            wake(sleeper);
    }
    return !list_is_empty(&progress.sleepers);
}

void sleepers_hand_over(void)
{
    if (!watcher && !progress.polling && !list_is_empty(&progress.sleepers))
        wake(CONTAINER_OF(progress.sleepers.next, struct sleeper, link));
}
