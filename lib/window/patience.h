/* When requests for a lock may overtake those whose turn it is.
 *
 * Strict order could deadlock a correct program: a holder may be waiting for an origin whose request could be granted,
 * but is queued behind one that cannot. So once such a request has been held back for PATIENCE, its like overtake for
 * as long again, then wait for twice as long, and so on. They always get their turn, and the spells without newcomers
 * grow until the holders have all left.
 *
 * A queue has no timer, since its process may be outside MPI. One of the waiting origins keeps the time for it. */
#ifndef LIB_WINDOW_PATIENCE_H
#define LIB_WINDOW_PATIENCE_H

#include "support/clock.h"

#include <stdbool.h>

#define PATIENCE (20 * MILLISECOND)

struct target;

/* It is zeroed whenever a request is granted in its turn. */
struct patience {
    uint64_t since;                /* when a request was first held back; otherwise 0 */
    const struct target *reminder; /* the origin that owes a FRAME_REMIND, or NULL */
};

/* Whether requests may overtake now. If not, `waiter`, which is queued, will send a FRAME_REMIND when they may. */
bool patience_allows_overtaking(struct patience *patience, struct target *waiter);

#endif
