/* How a communicator is made whose members each process knows by itself, such as a duplicate. All that is left to learn
 * is whether anyone has failed, and a context. Both take a logarithmic number of small messages.
 *
 * In a pass, all processes learn the least and the greatest of their tickets (see context.h). If these differ, each
 * moves on to the greatest, and the next pass confirms that. It fails only where another construction has taken the
 * context meanwhile. Two could do so to each other for ever, so after a few passes the processes keep the contexts that
 * they have, and gather them. */
#ifndef LIB_CONSTRUCT_AGREEMENT_H
#define LIB_CONSTRUCT_AGREEMENT_H

#include "lib/coll/coll.h"
#include "lib/construct/construct.h"

/* Each is the least of what the processes give, so it does no harm to count one twice. */
enum finding {
    LEAST_TICKET,
    GREATEST_TICKET,      /* inverted */
    FIRST_FAILURE,        /* place << 32 | error class */
    LEAST_FINGERPRINT,    /* fingerprint << 32 | place */
    GREATEST_FINGERPRINT, /* the same, with the fingerprint inverted */
    FINDING_COUNT
};

/* The processes of both of the parent's groups stand in one circle, in which each has a place. */
struct agreement {
    struct construction *construction;
    int count, local_start, place;
    bool is_settled;
    uint64_t findings[FINDING_COUNT], incoming[FINDING_COUNT];
    uint32_t *contexts; /* if they are gathered: this process's, and those of the places after it */
};

/* Does the work of construction_exchange() and construction_select(). */
int construction_agree(struct construction *construction);

/* The same in two halves. If the first fails, `completion` is not called. The second returns `error` if it is one, and
 * also accepts an agreement that is all zeros then. */
int agreement_start(struct agreement *agreement, struct construction *construction, coll_completion *completion,
                    void *argument);
int agreement_end(struct agreement *agreement, int error);

/* After an exchange without errors: makes the contexts of the offers the same, so that no table of them is kept. */
int construction_unify_contexts(struct construction *construction);

#endif
