/* Watches: "call me when this descriptor is ready, or at this time". The engine serves them whatever the application
 * does, and so does a thread that sleeps in a wait. A process that has never started one pays nothing.
 *
 * All is called with the lock held. `ready` runs under the rules for frame handlers, never from inside one of these
 * functions. It is called again and again while the descriptor is ready, and may stop or free any watch. */
#ifndef PROGRESS_WATCH_H
#define PROGRESS_WATCH_H

#include "support/clock.h"
#include "support/list.h"

struct watch {
    void (*ready)(struct watch *watch);
    int descriptor;    /* -1 while it has none */
    bool wants_room;   /* being writable counts as ready too */
    uint64_t deadline; /* NEVER once it has come */
    struct list link;  /* among those with a deadline */
};

void watch_init(struct watch *watch, void (*ready)(struct watch *watch));

/* Watches a descriptor, which stays the caller's, for input or its end. With -1 it only makes deadlines possible. A
 * failure leaves the cause in progress_problem(). */
bool watch_start(struct watch *watch, int descriptor);

/* For a watch that has been started. Neither can fail. The deadline is a clock_now() value, or NEVER for none. */
void watch_set_wants_room(struct watch *watch, bool wants_room);
void watch_set_deadline(struct watch *watch, uint64_t deadline);

/* Both cancel the deadline, and accept a watch that is not started. The second also closes the descriptor. */
void watch_stop(struct watch *watch);
void watch_close(struct watch *watch);

/* ---- For this layer only ---- */

/* Readable when watches_poll() has something to do; -1 before the first watch. */
int watches_descriptor(void);

/* Serves the watches that are ready. Returns whether there were any. */
bool watches_poll(void);

/* Closes what their owners have left open, and calls nobody. */
void watches_close(void);

#endif
