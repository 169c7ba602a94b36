/* What the files of this folder share. */
#ifndef TRANSPORTS_NET_INTERNAL_H
#define TRANSPORTS_NET_INTERNAL_H

#include "transports/net/net.h"

/* The peer that sent a packet, made if this is its first. NULL if the library does not know the name. */
struct net_peer *net_sender(struct minimpi_name name);

/* Frees a peer's early packets. */
void net_forget_early(struct net_peer *peer);

/* Frees the memory in which misaligned payloads are copied. */
void net_packets_close(void);

int net_bursts_open(void);
void net_bursts_close(void);

#endif
