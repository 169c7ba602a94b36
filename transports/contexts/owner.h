/* What the two halves of an owner share: owner.c admits tenants, and forward.c moves their frames. */
#ifndef TRANSPORTS_CONTEXTS_OWNER_H
#define TRANSPORTS_CONTEXTS_OWNER_H

#include "transports/contexts/pipe.h"
#include "transports/contexts/route.h"

struct tenant {
    struct list link;
    struct pipe pipe; /* only its socket until the tenant has been admitted */
    struct routes routes;
    struct list blocked; /* its pairs that have parked frames */
    size_t parked_size;
    unsigned forgets; /* that have been taken from the pipe */
    bool is_stuck;    /* the network has refused the pipe's next record, which stays there */
    bool has_left;
    struct tenant_account account;
};

struct owner {
    const struct minimpi_host *host;
    struct minimpi_host network_host; /* what the network takes for the host */
    const struct minimpi_transport *network;
    void *instance; /* the network's */
    struct list tenants;
};

extern INTERNAL struct owner owner;

/* forward.c */

/* Returns the network with the tenants' work added to poll(), arm() and disarm(). Until this call it has no part in
 * moving frames. */
const struct minimpi_transport *forward_start(void);

/* Drops what waits for a tenant or came from it, and with `disconnects` gives up its endpoints to other jobs. */
void forward_abandon(struct tenant *tenant, bool disconnects);

#endif
