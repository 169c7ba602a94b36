/* All watches share one epoll descriptor, and one timer for their deadlines. Both are made for the first. */
#include "progress/watch.h"

#include "progress/channel.h"
#include "progress/engine.h"
#include "progress/loop.h"
#include "progress/start.h"
#include "support/descriptor.h"
#include "support/system.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { EVENTS_PER_POLL = 16 };

static int poller = -1;
static struct watch timer;
static uint64_t timer_time; /* no deadline is earlier */
static struct list timed = LIST_EMPTY(timed);

void watch_init(struct watch *watch, void (*ready)(struct watch *watch))
{
    *watch = (struct watch){.ready = ready, .descriptor = -1, .deadline = NEVER};
    list_init(&watch->link);
}

static bool control(int operation, struct watch *watch, int descriptor)
{
    struct epoll_event event = {.events = EPOLLIN | (watch->wants_room ? EPOLLOUT : 0), .data.ptr = watch};

    return epoll_ctl(poller, operation, descriptor, &event) == 0;
}

static void set_timer(uint64_t time)
{
    struct itimerspec setting = {.it_value = clock_timespec(time == NEVER ? 0 : MAX(time, 1))};

    timer_time = time;
    timerfd_settime(timer.descriptor, TFD_TIMER_ABSTIME, &setting, NULL);
}

/* Serves one watch at a time, since each may change the list. Setting the timer also silences it. */
static void serve_deadline(struct watch *unused)
{
    struct watch *first = NULL;

    (void)unused;
    LIST_EACH (link, &timed) {
        struct watch *watch = CONTAINER_OF(link, struct watch, link);

        if (!first || watch->deadline < first->deadline)
            first = watch;
    }
    set_timer(first ? first->deadline : NEVER);
    if (first && first->deadline <= clock_now()) {
        watch_set_deadline(first, NEVER);
        first->ready(first);
    }
}

static bool open_poller(void)
{
    watch_init(&timer, serve_deadline);
    timer_time = NEVER;
    poller = NEW_DESCRIPTOR(epoll_create1(EPOLL_CLOEXEC));
    if (poller < 0)
        return false;
    timer.descriptor = NEW_DESCRIPTOR(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
    if (timer.descriptor < 0 || !control(EPOLL_CTL_ADD, &timer, timer.descriptor)) {
        int error = errno;

        watches_close();
        errno = error;
        return false;
    }
    loop_note_news();
    engine_refresh();
    return true;
}

bool watch_start(struct watch *watch, int descriptor)
{
    if ((poller < 0 && !open_poller()) || (descriptor >= 0 && !control(EPOLL_CTL_ADD, watch, descriptor))) {
        progress_explain("cannot watch a descriptor: %s", resource_error(errno));
        return false;
    }
    watch->descriptor = descriptor;
    return true;
}

void watch_set_wants_room(struct watch *watch, bool wants_room)
{
    if (watch->wants_room == wants_room)
        return;
    watch->wants_room = wants_room;
    if (watch->descriptor >= 0)
        control(EPOLL_CTL_MOD, watch, watch->descriptor);
}

void watch_set_deadline(struct watch *watch, uint64_t deadline)
{
    list_detach(&watch->link);
    watch->deadline = deadline;
    if (deadline == NEVER)
        return;
    list_append(&timed, &watch->link);
    if (deadline < timer_time)
        set_timer(deadline);
}

void watch_stop(struct watch *watch)
{
    /* Closing the descriptor would not do: a forked child may have a copy. */
    if (watch->descriptor >= 0 && poller >= 0)
        control(EPOLL_CTL_DEL, watch, watch->descriptor);
    watch->descriptor = -1;
    watch->wants_room = false;
    watch_set_deadline(watch, NEVER);
}

void watch_close(struct watch *watch)
{
    int descriptor = watch->descriptor;

    watch_stop(watch);
    descriptor_close(&descriptor);
}

int watches_descriptor(void)
{
    return poller;
}

bool watches_poll(void)
{
    struct epoll_event event;
    int count = 0;

    if (poller < 0)
        return false;
    channels.is_dispatching = true;
    /* One event at a time, since serving it may free the watch of the next. */
    for (; count < EVENTS_PER_POLL && epoll_wait(poller, &event, 1, 0) == 1; count++) {
        struct watch *watch = event.data.ptr;

        watch->ready(watch);
    }
    channels.is_dispatching = false;
    return count > 0;
}

void watches_close(void)
{
    if (poller >= 0)
        descriptor_close(&timer.descriptor);
    descriptor_close(&poller);
}
