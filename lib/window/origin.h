/* The origin's side of the frames: each target has one queue of operations, which leave and finish in order. Functions
 * that return int give an error code. */
#ifndef LIB_WINDOW_ORIGIN_H
#define LIB_WINDOW_ORIGIN_H

#include "lib/window/flight.h"

/* Sends or queues what remains of an access, without waiting. Its number is then `target->issued`. */
int origin_issue(struct target *target, struct access *access, struct request *request);

/* The same for a request that moves no data. */
int origin_signal(struct target *target, enum window_frame kind, unsigned flags, uint64_t argument);

/* Waits if the queue has grown long, so that memory is bounded however rarely the program flushes. */
void origin_make_room(struct target *target);

/* Waits until the operation of this number, which asked for an answer, and all before it have been served. */
int origin_wait_for(struct target *target, uint64_t number);

enum completion {
    COMPLETE_LOCALLY, /* the user's buffers are free */
    COMPLETE_REMOTELY
};

/* These wait for the operations so far; the first only for those that have gone by frames. */
int origin_flush_busy(struct target *target, enum completion completion);
int origin_flush_all(struct window *window, enum completion completion);

static inline int origin_flush(struct target *target, enum completion completion)
{
    flights_land(target);
    return LIKELY(target->finished == target->issued) ? MPI_SUCCESS : origin_flush_busy(target, completion);
}

/* For a broken window: fails the operations that are queued or await data. */
void origin_abandon(struct target *target);

void origin_take_answer(struct target *target, const struct window_header *answer, const void *data, size_t size);

/* Frees the memory that is kept for operations. For the last window. */
void origin_stop(void);

#endif
