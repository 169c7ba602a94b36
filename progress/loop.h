/* What the rest of this layer sees of the waiting loop. The layers above use progress.h. */
#ifndef PROGRESS_LOOP_H
#define PROGRESS_LOOP_H

#include "progress/sleepers.h"

struct loop {
    uint32_t *attendance;
    bool has_news;       /* see loop_note_news() */
    unsigned polling;    /* application threads that wait and are awake */
    unsigned asleep;     /* those that sleep */
    unsigned background; /* threads that have work; see progress_background_begin() */
    struct list alarms;
    struct list tasks;
    unsigned task_count, running_tasks;
    unsigned network_skips; /* polls in a row that have left the network out */
    unsigned engine_polls;
    uint64_t waited; /* nanoseconds */
    /* Written under the lock, and read by the engine without it. */
    atomic_uint work;         /* see progress_work_begin() */
    atomic_uint visits;       /* grows whenever the application polls */
    struct sleepers sleepers; /* the engine too */
};

/* NULL, with the cause in progress_problem(), if it fails. Nobody may wait until `attendance` has been set. */
struct loop *loop_open(void);
void loop_close(void);

/* A thread that sleeps must arm and wake peers again: there is a new alarm, descriptor, or blocked or awaited peer. */
void loop_note_news(void);

/* progress_wait_until() for the engine, which spins and yields only briefly. `*was_busy` is set if anything moved. */
bool loop_run_as_engine(bool (*done)(void *argument), uint64_t deadline, bool *was_busy);

#endif
