/* One opening of the UCX transport, and its endpoints. */
#ifndef TRANSPORTS_UCX_UCX_H
#define TRANSPORTS_UCX_UCX_H

#include "transports/net/net.h"
#include "transports/ucx/library.h"
#include "transports/ucx/memory.h"

struct endpoint {
    struct net_peer base;
    struct connection *connection; /* NULL until the first use */
    struct list sharing;           /* among its users */
    struct list queue;             /* buffers that UCX has not been given yet; set up with `ready` at the first use */
    struct list ready;             /* in the list of endpoints whose queue poll() must look at */
    struct list refused;           /* in the list of those that have no room until the worker has progressed */
    struct list keys;              /* struct remote_key; set up at the first */
    unsigned buffers;              /* queued or in flight */
    unsigned in_flight;            /* given to UCX, and not finished */
    size_t unconfirmed;            /* bytes of buffers that the peer is not known to have taken */
    size_t confirming;             /* those of them that a running flush covers */
};

/* A verbs queue signals only what arrives after it has been armed, so the worker must progress once more. */
enum arming { UNARMED, ARMED, ARMED_AND_DRAINED };

struct ucx {
    struct net net;
    ucp_context_h context;
    ucp_worker_h worker;
    const struct tuning *tuning;
    /* Then UCX is told the job's size. If it has no dc it would otherwise go from rc to datagrams: for messages beyond
     * 60 peers, and beyond 256 also for Puts and Gets, which the target's processor then serves. */
    bool expects_crowd;
    bool has_rma;       /* then memory is registered, and the account applies */
    bool is_short_only; /* every packet is a short message, which UCX takes at once or refuses */
    bool is_drained;    /* the worker has said that it has nothing to do, and has been given nothing since */
    bool has_sleeper;
    enum arming arming;
    struct net_regions regions;

    /* connection.c */
    struct keyed_queue connections;
    unsigned flushing, closing;

    /* packets.c */
    struct net_buffers buffers;
    struct net_region *buffers_region; /* NULL if they are not registered */
    struct list ready, refused;        /* endpoints */
    struct list finished;              /* buffers */
    bool is_polling, is_stopping;
    unsigned delivered;

    /* copy.c */
    struct list unflushed_copies, running_copies, finished_copies;
};

static inline struct ucx *ucx_of_net(struct net *net)
{
    return CONTAINER_OF(net, struct ucx, net);
}

static inline struct ucx *ucx_of(const struct endpoint *endpoint)
{
    return ucx_of_net(endpoint->base.net);
}

static inline ucp_request_param_t options_with(ucp_send_nbx_callback_t callback, void *argument)
{
    return (ucp_request_param_t){.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
                                 .cb.send = callback,
                                 .user_data = argument};
}

/* Call when UCX has kept an operation for later. */
void worker_note_work(struct ucx *ucx);

#endif
