/* What the files of the UCX transport share. */
#ifndef TRANSPORTS_UCX_STATE_H
#define TRANSPORTS_UCX_STATE_H

#include "transports/net/net.h"
#include "transports/ucx/library.h"

enum { PACKET_MESSAGE = 1 }; /* the id of our active message */

struct endpoint {
    struct net_peer base;
    struct connection *connection; /* NULL until the first use */
    struct list sharing;           /* among its users */
    struct list queue;             /* buffers that UCX has not been given yet; set up with `ready` at the first use */
    struct list ready;             /* in the list of endpoints whose queue poll() must look at */
    struct list refused;           /* in the list of those that have no room until the worker has progressed */
    unsigned buffers;              /* queued or in flight */
    unsigned in_flight;            /* given to UCX, and not finished */
    size_t unconfirmed;            /* bytes of buffers that the peer is not known to have taken */
    size_t confirming;             /* those of them that a running flush covers */
};

/* What depends on the kind of device. */
struct tuning {
    uint32_t payload_max, payload_step;
    uint32_t zero_copy_from; /* payloads of this size are sent from where they are */
    unsigned buffers, buffers_per_peer;
    unsigned in_flight_per_peer; /* beyond this, frames wait and so share packets */
};

struct ucx {
    ucp_context_h context;
    ucp_worker_h worker;
    const struct tuning *tuning;
    bool has_rma;       /* then memory is registered, and the account applies */
    bool is_short_only; /* every packet is a short message, which UCX takes at once or refuses */
    bool is_drained;    /* the worker has said that it has nothing to do, and has been given nothing since */
    bool is_armed;
};

extern INTERNAL struct ucx ucx;

/* device.c */

/* Sets UCX_NET_DEVICES if the context has only sockets, and some of them lead nowhere. Returns whether it did. */
bool device_avoid_inner_bridges(void);

/* Looks at what the context has found, and sets `tuning`, `has_rma`, and the port's `fit` and `device`. */
int device_choose(void);

/* connection.c */

void connections_open(void);
void connections_close(void);

/* Starts to connect if this is the first use. NULL means that the peer is lost, or has no address, as when the job is
 * ending; if it is not, net_suspect() ends it. */
ucp_ep_h endpoint_handle(struct endpoint *endpoint);

void endpoint_disconnect(void *argument);

/* ucx.c */

/* Call when UCX has kept an operation for later. */
void worker_note_work(void);

/* packets.c */

int packets_open(void);
void packets_close(void);
enum minimpi_result packets_send(void *destination, const struct minimpi_frame *frame);

/* Lets the worker progress. Returns the number of frames and completions. */
unsigned packets_poll(void);

/* Fails what is queued for a peer that is disconnected. poll() frees the endpoint when nothing refers to it. */
void packets_abandon(struct endpoint *endpoint);

/* Whether poll() has something to do of which UCX does not know. */
bool packets_have_work(void);

/* Drops what arrives from now on, and gives UCX what is still queued. */
void packets_stop(void);

/* memory.c */

extern INTERNAL const struct minimpi_memory ucx_memory;

struct region {
    ucp_mem_h handle; /* NULL if it is not registered */
    void *address;
    size_t size;
};

/* Returns false if the budget or the device refuses. Deregistering is safe on zeros. */
bool region_register(struct region *region, void *address, size_t size);
void region_deregister(struct region *region);

/* Calls the completions of the copies that have finished, and returns how many. */
unsigned copies_complete(void);
bool copies_have_finished(void);
void copies_close(void);

#endif
