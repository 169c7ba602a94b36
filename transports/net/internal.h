/* What the files of this folder share. */
#ifndef TRANSPORTS_NET_INTERNAL_H
#define TRANSPORTS_NET_INTERNAL_H

#include "transports/net/net.h"

/* Frees a peer's early packets. */
void net_forget_early(struct net_peer *peer);

/* Frees the memory in which misaligned payloads are copied. */
void net_packets_close(struct net *net);

int net_bursts_open(struct net *net);
void net_bursts_close(struct net *net);

/* Takes a peer off the list of those whose answer is awaited. */
void net_stop_awaiting(struct net_peer *peer);

#endif
