#ifndef TRANSPORTS_OFI_QUEUE_H
#define TRANSPORTS_OFI_QUEUE_H

#include "transports/ofi/ofi.h"

int queue_open(struct net *net);
int queue_start(struct net *net);
unsigned queue_poll(void *instance);
bool queue_arm(void *instance);

/* Wakes a sleeper after a short pause. */
void retry_soon(struct ofi *ofi);

/* Whether the provider took an operation for a peer. If it had no room, a sleeper is woken soon to try again. Any other
 * error loses the peer. */
bool was_accepted(ssize_t result, struct endpoint *endpoint);

#endif
