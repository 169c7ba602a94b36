#ifndef TRANSPORTS_UCX_PACKETS_H
#define TRANSPORTS_UCX_PACKETS_H

#include "transports/ucx/ucx.h"

int packets_open(struct net *net);
void packets_close(struct ucx *ucx);
enum minimpi_result packets_send(void *destination, const struct minimpi_frame *frame);

/* Lets the worker progress. Returns the number of frames and completions. */
unsigned packets_poll(struct ucx *ucx);

/* Fails what is queued for a peer that is disconnected. poll() frees the endpoint when nothing refers to it. */
void packets_abandon(struct endpoint *endpoint);

/* Whether poll() has something to do of which UCX does not know. */
bool packets_have_work(const struct ucx *ucx);

/* Drops what arrives from now on, and gives UCX what is still queued. */
void packets_stop(struct ucx *ucx);

#endif
