/* Polling, deferred work and the one waiting loop. Everything here is called with the lock held. */
#ifndef PROGRESS_PROGRESS_H
#define PROGRESS_PROGRESS_H

#include "support/clock.h"
#include "support/compiler.h"
#include "support/keyed_queue.h"
#include "support/list.h"

/* Work that a handler must not do itself. A task runs once, at the end of a poll. It may release the lock, for
 * instance around a user callback, but must not wait. */
struct task {
    struct list link; /* empty while the task is not scheduled */
    void (*run)(struct task *task);
    bool needs_application; /* the engine leaves it for an application thread */
};

static inline void task_init(struct task *task, void (*run)(struct task *task))
{
    list_init(&task->link);
    task->run = run;
    task->needs_application = false;
}

/* Does nothing if the task is scheduled already. */
void progress_schedule(struct task *task);

/* A reminder that rings if some thread is still waiting, with nothing to do, at a given time. */
struct alarm {
    struct list link; /* empty while it is not set; remove it to cancel */
    uint64_t time;
    void (*ring)(struct alarm *alarm); /* under the rules for frame handlers */
};

void progress_set_alarm(struct alarm *alarm, uint64_t time, void (*ring)(struct alarm *alarm));

/* Takes the frames that have arrived, sends what is queued and runs tasks, without blocking. Returns whether anything
 * happened. Other threads may take the lock meanwhile. */
bool progress_poll(void);

/* Only moves frames: it runs no task and keeps the lock. Does nothing inside a handler or an outgoing's resume, so
 * it may be called from anywhere. Returns whether a frame arrived. */
bool progress_catch_up(void);

/* progress_poll() for calls such as MPI_Test that an application repeats instead of waiting: when nothing happens it
 * also wakes the peers that owe an answer, and gives way on a crowded core. With `done`, which may be NULL, it may
 * leave frames for later once that holds. */
void progress_test_for(bool (*done)(void *argument), void *argument);

static inline void progress_test(void)
{
    progress_test_for(NULL, NULL);
}

/* progress_catch_up() by an application that is about to wait, and so shows itself as attending meanwhile. */
void progress_glance(void);

/* Whether a thread of the application is polling in a wait, so that the next poll follows at once. */
bool progress_has_waiter(void);

/* What a wait is for. Its functions get the wait's argument, in any thread that holds the lock. */
struct condition {
    unsigned kind; /* for the stall observer, which numbers them; zero says nothing */
    /* Must be cheap, since it is asked after every poll. Only a frame, a task or another thread of this process ends a
     * sleep: a condition on memory that a peer writes needs a frame as well. */
    bool (*done)(void *argument);
    /* Optional: arranges a progress_announce() of `*subject` for when `done` changes, which has just been false for the
     * `asked`th time in this sleep. The sleeper is not asked until then, and so costs the other threads nothing.
     * Returns false if it is to be asked on instead. Nobody is told when the sleep ends. Waits have the same subject
     * only if they wait for the same thing. */
    bool (*subscribe)(void *argument, unsigned asked, struct queue_key *subject);
};

/* Polls until the condition is true: it spins, then yields, then sleeps, and lets other threads in throughout. Returns
 * false if the deadline, a clock_now() value or NEVER, came first. */
bool condition_wait_until(const struct condition *condition, void *argument, uint64_t deadline);

static ALWAYS_INLINE void condition_wait(const struct condition *condition, void *argument)
{
    if (!condition->done(argument))
        condition_wait_until(condition, argument, NEVER);
}

/* The same for a condition on memory that a peer writes. Before each sleep `ask` asks the peer for a frame, and returns
 * false if the condition has come true meanwhile. */
void condition_wait_armed(const struct condition *condition, void *argument, bool (*ask)(void *argument));

/* The same for a condition of no kind, which reports only name by its call. */
bool progress_wait_until(bool (*done)(void *argument), void *argument, uint64_t deadline);

static inline void progress_wait(bool (*done)(void *argument), void *argument)
{
    if (!done(argument))
        progress_wait_until(done, argument, NEVER);
}

/* These may be called from handlers, and when nobody waits. */
void progress_announce(struct queue_key subject);
void progress_announce_all(void);

/* No other subject may have this `low`. */
static inline struct queue_key subject_at(const void *address)
{
    return (struct queue_key){(uintptr_t)address, (uint32_t)INT32_MIN};
}

/* Operations that must advance even if the application never calls again, such as a large send or a nonblocking
 * collective. While there are any, the engine takes over when the application stays away. */
void progress_work_begin(void);
void progress_work_end(void);

/* A background thread is one of the library's own that carries out an operation by ordinary blocking calls. It waits
 * like the engine, so it sleeps soon and never calls the user, and its waits are reported like the application's. */
void progress_become_background(void);

/* From when such a thread is given work until it has finished. Meanwhile nothing is a deadlock unless it waits too. */
void progress_background_begin(void);
void progress_background_end(void);

/* Nanoseconds that application threads have spent in waits long enough to be timed: a microsecond or so. */
uint64_t progress_time_waited(void);

/* Unless it is NULL, this hears of each such stretch of time, while the wait goes on. */
extern INTERNAL void (*progress_on_idle)(const struct condition *condition, void *argument, uint64_t nanoseconds);

/* The rank whose frame was taken last, or -1 if there is none or it is of another job. */
int progress_last_sender(void);

#endif
