/* Puts and gets that a network's copies carry. The call returns once they have started, so any number overlap. */
#ifndef LIB_WINDOW_FLIGHT_H
#define LIB_WINDOW_FLIGHT_H

#include "lib/window/access.h"

/* Takes over the access and its request, which may be NULL, unless it returns false for lack of memory. What the copies
 * fail to do goes in frames. It may wait for room. */
bool flight_start(struct target *target, struct view *view, const struct access *access, struct request *request);

/* These wait for the flights so far, also in a broken window: until then the device may use the program's buffers. */
void flights_await_at(struct target *target);
void flights_await(struct window *window);

/* Comes before whatever must follow a target's operations, and before waiting for those in frames. */
static inline void flights_land(struct target *target)
{
    if (UNLIKELY(!list_is_empty(&target->flights)))
        flights_await_at(target);
}

/* Frees the memory that is kept for flights. For the last window. */
void flights_stop(void);

#endif
