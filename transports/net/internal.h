/* What the files of this folder share. */
#ifndef TRANSPORTS_NET_INTERNAL_H
#define TRANSPORTS_NET_INTERNAL_H

#include "transports/net/net.h"

/* The peer that sent a packet, made if this is its first. NULL if the library does not know the name. */
struct net_peer *net_sender(struct net *net, struct minimpi_name name);

/* Frees a peer's early packets. */
void net_forget_early(struct net_peer *peer);

/* Frees the memory in which misaligned payloads are copied. */
void net_packets_close(struct net *net);

int net_bursts_open(struct net *net);
void net_bursts_close(struct net *net);

int net_silence_open(struct net *net);
void net_silence_close(struct net *net);

/* Call when a peer has been reached. */
void net_silence_start(struct net *net);

/* For each socket that the provider opens, on any thread. */
void net_adopt_socket(int descriptor);

#endif
