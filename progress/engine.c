/* The engine: the thread that makes progress while the application is away.
 *
 * It rests without the lock, and three things end its rest. A peer wakes it, having waited briefly for an answer. A
 * watch is ready. Or a timer that was set when work began finds that work remains and that the application has not
 * polled since. The timer keeps the engine out of the way of a program that starts an operation and waits for it at
 * once. With no work there is no timer, and so no wake-up. */
#include "progress/engine.h"
#include "progress/lock.h"
#include "progress/loop.h"
#include "progress/path.h"
#include "progress/start.h"
#include "progress/watch.h"
#include "support/descriptor.h"
#include "support/system.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* The timer's first period. It doubles while the application proves to be there. */
#define SHORTEST_GRACE MILLISECOND
#define LONGEST_GRACE (8 * MILLISECOND)

/* How long it stays after the last frame, since a peer that has asked once often asks again. */
#define LINGER (50 * MICROSECOND)

static const struct loop *loop;
static pthread_t thread;
static int timer = -1; /* open while the thread runs */
static atomic_bool is_timer_set, is_stopping;
static atomic_bool has_had_work;  /* since the timer last rang */
static atomic_uint visits_before; /* the loop's `visits` when the timer was set, or when the engine took over */

/* Descriptors that may appear while it rests. */
static atomic_int watched, network_wakes, network_reminder;

static void set_timer(uint64_t delay)
{
    struct itimerspec setting = {.it_value = clock_timespec(delay)};

    atomic_store_explicit(&visits_before, atomic_load_explicit(&loop->visits, memory_order_relaxed),
                          memory_order_relaxed);
    timerfd_settime(timer, 0, &setting, NULL);
}

void engine_notice_work(void)
{
    /* Pairs with keep_timer(): either it sees this, or we see that the timer is not set. */
    atomic_store(&has_had_work, true);
    if (timer >= 0 && !atomic_load(&is_timer_set) && !atomic_exchange(&is_timer_set, true))
        set_timer(SHORTEST_GRACE);
}

static bool has_work(void)
{
    return atomic_load_explicit(&loop->work, memory_order_relaxed) > 0;
}

static bool has_application_polled(void)
{
    return atomic_load_explicit(&loop->visits, memory_order_relaxed) !=
           atomic_load_explicit(&visits_before, memory_order_relaxed);
}

/* An application that only polls between two naps, on a network that cannot wake it, is not back. */
static bool is_relieved(void *unused)
{
    (void)unused;
    return (has_application_polled() && !loop->asleep) || loop->polling || atomic_load(&is_stopping);
}

static bool is_finished(void *unused)
{
    return is_relieved(unused) || !has_work();
}

/* Polls at least once, and goes on until the application is back or nothing is left to do. */
static void serve(void)
{
    bool was_busy = true;

    lock_acquire();
    /* A peer wakes us only once, so take all its frames, even if the application is here: it may be about to leave. */
    for (unsigned polls = 1; progress_catch_up(); polls++) {
        if (polls % ENGINE_POLLS_PER_WATCH == 0)
            watches_poll();
        lock_yield_if_wanted();
    }
    atomic_store_explicit(&visits_before, atomic_load(&loop->visits), memory_order_relaxed);
    while (was_busy) {
        was_busy = false;
        if (loop_run_as_engine(is_relieved, clock_now() + LINGER, &was_busy))
            break;
        if (has_work())
            loop_run_as_engine(is_finished, NEVER, &was_busy);
    }
    lock_release();
}

/* After the timer has rung: sets it again, unless a whole period has passed with no work. Returns whether it did. */
static bool keep_timer(uint64_t grace)
{
    bool had_work = atomic_exchange(&has_had_work, false);

    if (!had_work && !has_work()) {
        atomic_store(&is_timer_set, false);
        if (!atomic_load(&has_had_work) || atomic_exchange(&is_timer_set, true))
            return false;
    }
    set_timer(grace);
    return true;
}

/* Returns the grace for the next period. */
static uint64_t answer_timer(uint64_t grace)
{
    uint64_t expirations;

    if (read(timer, &expirations, sizeof expirations) < 0)
        return grace;
    if (has_work() && !has_application_polled()) {
        serve();
        grace = SHORTEST_GRACE;
    } else {
        grace = MIN(2 * grace, LONGEST_GRACE);
    }
    return keep_timer(grace) ? grace : SHORTEST_GRACE;
}

static void answer_peers(int descriptor)
{
    char byte;

    while (recv(descriptor, &byte, 1, MSG_DONTWAIT) >= 0)
        continue;
    serve();
}

static void answer_watches(void)
{
    lock_acquire();
    /* What they start, such as frames that could not leave before, is ours to finish unless the application is here. */
    bool needs_service = watches_poll() && !loop->polling;
    lock_release();
    if (needs_service)
        serve();
}

static void answer_reminder(void)
{
    lock_acquire();
    /* A sleeper's post counts the frames. */
    if (progress_catch_up())
        loop_note_news();
    lock_release();
}

static void *run(void *unused)
{
    uint64_t grace = SHORTEST_GRACE;

    while (!atomic_load(&is_stopping)) {
        struct pollfd descriptors[] = {{timer, POLLIN, 0},
                                       {atomic_load(&watched), POLLIN, 0},
                                       {atomic_load(&network_reminder), POLLIN, 0},
                                       {paths.local.port.urgent_descriptor, POLLIN, 0},
                                       {atomic_load(&network_wakes), POLLIN, 0}};

        if (poll(descriptors, COUNT_OF(descriptors), -1) <= 0 || atomic_load(&is_stopping))
            continue;
        if (descriptors[1].revents)
            answer_watches();
        if (descriptors[2].revents)
            answer_reminder();
        for (size_t i = 3; i < COUNT_OF(descriptors); i++)
            if (descriptors[i].revents)
                answer_peers(descriptors[i].fd);
        if (descriptors[0].revents)
            grace = answer_timer(grace);
    }
    return unused;
}

void engine_refresh(void)
{
    atomic_store(&watched, watches_descriptor());
    atomic_store(&network_wakes, paths.network.transport ? paths.network.port.urgent_descriptor : -1);
    atomic_store(&network_reminder, paths.network.transport ? paths.network.port.reminder_descriptor : -1);
    if (timer >= 0)
        set_timer(1);
}

bool engine_start(const struct loop *waiting_loop)
{
    loop = waiting_loop;
    engine_refresh();
    atomic_store(&is_stopping, false);
    atomic_store(&is_timer_set, false);
    timer = NEW_DESCRIPTOR(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));

    int error = timer < 0 ? errno : thread_start(&thread, run, NULL);
    if (error) {
        progress_explain("cannot start the progress thread: %s", resource_error(error));
        descriptor_close(&timer);
        return false;
    }
    if (has_work())
        engine_notice_work();
    return true;
}

void engine_stop(void)
{
    atomic_store(&is_stopping, true);
    set_timer(1);
    lock_release();
    pthread_join(thread, NULL);
    lock_acquire();
    descriptor_close(&timer);
}
