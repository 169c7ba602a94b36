/* Gets this process a way to the network: a network context of its own, or the relay of a rank on its node that has
 * one. Functions that return bool leave the cause of a failure in progress_problem(). */
#ifndef PROGRESS_NETWORK_CONTEXT_H
#define PROGRESS_NETWORK_CONTEXT_H

#include "progress/peer.h"
#include "progress/start.h"

/* ---- network_context.c ---- */

void network_context_init(struct minimpi_host *job_host, const struct key_value_store *job_kvs);

enum { NODE_NAME_SIZE = 64 };

const char *node_name(void);

/* Opens a network with a network context of this process's own, as paths.network. */
bool network_context_open(const char *network);

/* Whether that failed because the adapter has none free. */
bool network_context_is_lacking(void);

/* For a job that starts with a network. Every rank announces itself before the first fence, and settles after it.
 * Only the first rank of a node may open the network before that, and says if it `has_tried`. */
bool network_context_announce(void);
bool network_context_settle(const char *network, bool has_tried);

/* The second fence, during which an owner admits its tenants. `is_ready` says whether all went well so far. */
bool network_context_fence(bool is_ready);

/* For a process that needs a network later, alone. If the budget allows, `open` is to call network_context_open() and
 * leave its argument in `network`. A tenant gets its owner's network there, and its secret. */
bool network_context_claim(bool (*open)(const char *wish), const char *wish, char *network);

/* Takes the mark off an address from a port. Returns whether it is a tenant's. */
bool network_context_unmark(unsigned char *address, size_t *size);

/* Waits until this process's tenants have left. */
void network_context_stop(void);

/* Closes the network, if one is open. */
void network_context_close(void);

/* ---- meter.c: keeps what is on its way to a tenant within RELAY_WINDOW ---- */

void meters_open(void);

/* For a connected peer that has turned out to be a tenant. It may be called from inside a send to it. */
void meter_start(struct peer *peer);

/* The send() of such a peer, whose endpoint is then the peer itself. */
enum minimpi_result meter_send(void *argument, const struct minimpi_frame *frame);

/* channel_deliver() for a tenant. */
void meter_deliver(void *sender, const void *header, size_t header_size, const void *payload, size_t size);

#endif
