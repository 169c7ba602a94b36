/* Ports, and how two groups that share no communicator become an intercommunicator. Functions return an error code. */
#ifndef LIB_DYNAMIC_CONNECT_H
#define LIB_DYNAMIC_CONNECT_H

#include "lib/comm/comm.h"

struct port;

/* Clients queue at the port from now on. It closes by itself when the runtime goes down. */
int port_open(struct port **result);

/* One printable, shell-safe word, shorter than MPI_MAX_PORT_NAME. Valid until the port closes. */
const char *port_name_of(const struct port *port);

/* Clients that still queue, and accepts that wait, get MPI_ERR_PORT. */
void port_close(struct port *port);
void ports_close(void);

/* Whether a client could still turn up. */
bool ports_are_open(void);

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

/* Collective over an intracommunicator. Each succeeds on all of its processes or on none, and an error has the root's
 * class and text everywhere. `*result` has one reference and the error handler of `comm`; see comm_give(). */
int comm_accept(struct comm *comm, const struct appointment *appointment, struct comm **result);
int comm_connect(struct comm *comm, const struct appointment *appointment, struct comm **result);

#endif
