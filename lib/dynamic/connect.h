/* How two groups that share no communicator become an intercommunicator. Functions return an error code. */
#ifndef LIB_DYNAMIC_CONNECT_H
#define LIB_DYNAMIC_CONNECT_H

#include "lib/comm/comm.h"

enum role { SERVER, CLIENT };

/* What one process brings to an accept or a connect. */
struct appointment {
    const char *origin; /* as for comm_new() */
    int root;
    int error; /* what this process has found wrong so far; the call then fails on its whole side */

    /* The rest counts only at a root that has no error. */
    const char *port_name;
    uint64_t deadline; /* for the other side to turn up: a clock_now() value, or NEVER */

    /* May be NULL. A handler or a watch may store an error code there while the root waits for the other side. That
     * ends the wait, and becomes the error of the whole side. */
    const int *objection;
};

/* Collective over an intracommunicator. It succeeds on all of its processes or on none, and an error has the root's
 * class and text everywhere. `*result` has one reference and the error handler of `comm`; see comm_give(). */
int keep_appointment(struct comm *comm, enum role role, const struct appointment *appointment, struct comm **result);

#endif
