/* The locks of passive-target epochs. */
#ifndef LIB_WINDOW_LOCK_WORD_H
#define LIB_WINDOW_LOCK_WORD_H

#include "lib/window/window.h"

/* The parts of the words `lock` and `all` in a control block. */
enum {
    WORD_QUEUED = 1,
    WORD_EXCLUSIVE = 2,
    WORD_KEPT = 4,  /* the keeper's shared hold; see keeper.h */
    WORD_SHARED = 8 /* each */
};

/* The type of lock that MPI_Win_lock_all takes at the keeper. */
enum { LOCK_ALL = MPI_LOCK_SHARED + MPI_LOCK_EXCLUSIVE };

/* Waits for the target's lock, and records it in `held`. Returns an error code. */
int lock_word_acquire(struct target *target, int type);

/* Gives up the lock, if we hold one, once the target has served the operations that are on their way. It does not wait
 * for that: the caller flushes the target afterwards. Returns an error code. */
int lock_word_release(struct target *target);

/* Serves an origin's frames about our own lock, and the keeper's FRAME_LEND and FRAME_RECALL. */
void lock_word_serve(struct target *origin, const struct window_header *request);

/* Puts the origin of a FRAME_LOCK on a list of waiters. */
void lock_waiter_append(struct list *waiters, struct target *origin, const struct window_header *request);

static inline struct target *lock_waiter_at(struct list *link)
{
    return CONTAINER_OF(link, struct target, lock_link);
}

#endif
