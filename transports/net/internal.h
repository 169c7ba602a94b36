/* What the files of this folder share. */
#ifndef TRANSPORTS_NET_INTERNAL_H
#define TRANSPORTS_NET_INTERNAL_H

#include "transports/net/net.h"

/* Frees a peer's early packets. */
void net_forget_early(struct net_peer *peer);

/* Takes a peer off the list of those whose answer is awaited. */
void net_stop_awaiting(struct net_peer *peer);

#endif
