/* The threads that sleep in the waiting loop. One, the watcher, sleeps on the transports' descriptors for all; the
 * others sleep on words of their own. One, the timekeeper, wakes for the alarms and to look for a standstill. Whoever
 * holds the lock wakes the sleepers whose wait is over, and whoever stops waiting passes the two duties on.
 *
 * No step takes longer for sleepers that it does not concern, if they are parked: left unasked until their subject is
 * announced. An announcement reaches the oldest of them, which repeats it once it is awake. So a message that one of
 * many can take wakes few, and one that all want wakes all. tests/diagnosis/sleepers.pml is the model. */
#ifndef PROGRESS_SLEEPERS_H
#define PROGRESS_SLEEPERS_H

#include "progress/progress.h"

#include <stdatomic.h>
#include <sys/types.h>

enum poller { APPLICATION, ENGINE, BACKGROUND };

struct waiter {
    const struct condition *condition;
    void *argument;
    uint64_t deadline;
    enum poller poller;
    bool (*arm)(void *argument); /* see condition_wait_armed(); may be NULL */
};

/* Who has made a wait. The pointers are the stall observer's. */
struct wait_owner {
    pid_t thread;
    const void *call, *place; /* the second is NULL until the wait is long */
    bool is_located;          /* that has been tried */
};

struct sleeper {
    struct list link;
    const struct waiter *waiter;
    struct wait_owner caller;
    atomic_uint is_woken; /* then it is neither under review nor parked */
    bool is_parked, was_parked;
    unsigned asked;
    struct list review_link;
    struct keyed_node node; /* in `parked`; it keeps the subject afterwards */
};

struct sleepers {
    struct list all, under_review;
    struct keyed_queue parked;
    struct sleeper *watcher, *timekeeper;
    uint64_t kept_time; /* when the timekeeper wakes */
    bool is_time_owed;  /* a sleeper has left its time to a timekeeper */
    int wake_up;        /* an eventfd: how the threads of this process wake the watcher */
};

/* A failure leaves the cause in progress_problem(). */
bool sleepers_open(struct sleepers *sleepers);
void sleepers_close(struct sleepers *sleepers);

void sleepers_join(struct sleepers *sleepers, struct sleeper *sleeper);
void sleepers_leave(struct sleepers *sleepers, struct sleeper *sleeper);

/* Some sleeper must be awake by `time`. Returns when this one must. */
uint64_t sleepers_keep_time(struct sleepers *sleepers, struct sleeper *sleeper, uint64_t time);

void sleepers_announce(struct sleepers *sleepers, struct queue_key subject);
void sleepers_announce_all(struct sleepers *sleepers);
void sleepers_wake(struct sleepers *sleepers, struct sleeper *sleeper);

/* Wakes those under review that are done, and parks what it can of the rest. */
void sleepers_review(struct sleepers *sleepers);

/* For when no thread polls: makes sure that the sleepers have a watcher and a timekeeper. */
void sleepers_hand_over(struct sleepers *sleepers);

#endif
