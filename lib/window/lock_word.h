/* The shared and exclusive locks of passive-target epochs. */
#ifndef LIB_WINDOW_LOCK_WORD_H
#define LIB_WINDOW_LOCK_WORD_H

#include "lib/window/window.h"

/* Waits for the target's lock, and records it in `held`. Returns an error code. */
int lock_word_acquire(struct target *target, int type);

/* Gives up the lock, if we hold one, once the target has served the operations that are on their way. It does not wait
 * for that: the caller flushes the target afterwards. Returns an error code. */
int lock_word_release(struct target *target);

/* Serves an origin's FRAME_LOCK, FRAME_UNLOCK or FRAME_REMIND. */
void lock_word_serve(struct target *origin, const struct window_header *request);

#endif
