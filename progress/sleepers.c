#include "progress/sleepers.h"

#include "progress/start.h"
#include "support/descriptor.h"
#include "support/system.h"

#include <errno.h>
#include <sys/eventfd.h>

bool sleepers_open(struct sleepers *sleepers)
{
    list_init(&sleepers->all);
    list_init(&sleepers->under_review);
    sleepers->wake_up = NEW_DESCRIPTOR(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (sleepers->wake_up < 0) {
        progress_explain("cannot create an eventfd: %s", resource_error(errno));
        return false;
    }
    keyed_queue_init(&sleepers->parked);
    return true;
}

void sleepers_close(struct sleepers *sleepers)
{
    keyed_queue_clear(&sleepers->parked);
    descriptor_close(&sleepers->wake_up);
}

static void park_if_possible(struct sleepers *sleepers, struct sleeper *sleeper)
{
    const struct waiter *waiter = sleeper->waiter;
    struct queue_key subject;

    if (!waiter->condition->subscribe || !waiter->condition->subscribe(waiter->argument, ++sleeper->asked, &subject))
        return;
    list_detach(&sleeper->review_link);
    keyed_queue_add(&sleepers->parked, subject, &sleeper->node);
    sleeper->is_parked = sleeper->was_parked = true;
}

static void unpark(struct sleepers *sleepers, struct sleeper *sleeper)
{
    if (!sleeper->is_parked)
        return;
    sleeper->is_parked = false;
    keyed_queue_remove(&sleepers->parked, &sleeper->node);
    list_append(&sleepers->under_review, &sleeper->review_link);
}

void sleepers_announce(struct sleepers *sleepers, struct queue_key subject)
{
    struct keyed_node *oldest = sleepers->parked.keys ? *keyed_queue_place(&sleepers->parked, subject) : NULL;

    if (oldest)
        unpark(sleepers, CONTAINER_OF(oldest, struct sleeper, node));
}

void sleepers_announce_all(struct sleepers *sleepers)
{
    LIST_EACH (link, &sleepers->all)
        unpark(sleepers, CONTAINER_OF(link, struct sleeper, link));
}

static void stop_asking(struct sleepers *sleepers, struct sleeper *sleeper)
{
    unpark(sleepers, sleeper);
    list_detach(&sleeper->review_link);
}

void sleepers_wake(struct sleepers *sleepers, struct sleeper *sleeper)
{
    if (atomic_exchange(&sleeper->is_woken, true))
        return;
    stop_asking(sleepers, sleeper);
    if (sleeper == sleepers->watcher)
        eventfd_write(sleepers->wake_up, 1);
    else
        futex_wake(&sleeper->is_woken);
}

uint64_t sleepers_keep_time(struct sleepers *sleepers, struct sleeper *sleeper, uint64_t time)
{
    if (time == NEVER) {
        sleepers->is_time_owed &= sleepers->timekeeper != NULL;
        return NEVER;
    }
    if (sleepers->timekeeper && sleepers->kept_time <= time) {
        sleepers->is_time_owed = true;
        return NEVER;
    }
    sleepers->timekeeper = sleeper;
    return sleepers->kept_time = time;
}

void sleepers_join(struct sleepers *sleepers, struct sleeper *sleeper)
{
    list_append(&sleepers->all, &sleeper->link);
    list_append(&sleepers->under_review, &sleeper->review_link);
}

void sleepers_leave(struct sleepers *sleepers, struct sleeper *sleeper)
{
    list_remove(&sleeper->link);
    stop_asking(sleepers, sleeper);
    if (sleeper->was_parked)
        sleepers_announce(sleepers, keyed_node_key(&sleeper->node));
    if (sleeper == sleepers->timekeeper)
        sleepers->timekeeper = NULL;
}

void sleepers_review(struct sleepers *sleepers)
{
    LIST_EACH (link, &sleepers->under_review) {
        struct sleeper *sleeper = CONTAINER_OF(link, struct sleeper, review_link);

        if (sleeper->waiter->condition->done(sleeper->waiter->argument))
            sleepers_wake(sleepers, sleeper);
        else
            park_if_possible(sleepers, sleeper);
    }
}

void sleepers_hand_over(struct sleepers *sleepers)
{
    bool has_vacancy = !sleepers->watcher || (sleepers->is_time_owed && !sleepers->timekeeper);

    if (has_vacancy && !list_is_empty(&sleepers->all))
        sleepers_wake(sleepers, CONTAINER_OF(sleepers->all.next, struct sleeper, link));
}
