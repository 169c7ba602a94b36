/* One opening of the libfabric transport. One reliable-datagram endpoint and one completion queue serve all peers.
 * Packets are untagged messages, which arrive in a few posted buffers. */
#ifndef TRANSPORTS_OFI_OFI_H
#define TRANSPORTS_OFI_OFI_H

#include "transports/ofi/memory.h"
#include "transports/ofi/pools.h"
#include "transports/ofi/provider.h"

#include <string.h>

struct endpoint {
    struct net_peer base;
    fi_addr_t address;
    bool has_address;
    unsigned buffers;        /* that its packets occupy, */
    unsigned large_buffers;  /* and how many of those are large */
    unsigned transfers;      /* copies that have not finished */
    unsigned receipts;       /* that it owes */
    size_t unconfirmed;      /* bytes sent from buffers since the last packet that asked for a receipt */
    struct net_buffer *held; /* a packet for it that waits, or NULL */
    size_t offset;           /* in the packet that is being sent, of what remains after its fragments */
};

/* What two processes must have in common. It comes before the provider's own address. */
struct dialect {
    char provider[24];
    uint32_t protocol, format;
};

struct buffers {
    struct net_buffers pool;
    struct net_region *region;  /* of all but the spares; NULL if they need none */
    struct net_region **spares; /* NULL until one is needed */
    size_t capacity, count, spare_count;
    size_t limit; /* on those in use; it is raised for as long as the provider keeps some for a disconnected peer */
};

struct ofi {
    struct net net;
    const struct provider *provider;
    struct tries *tries; /* only while it opens */
    struct fi_info *info;
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_wait *wait_set;
    struct fid_cq *queue;
    struct fid_av *addresses;
    struct fid_ep *endpoint;
    bool is_polling, has_rma;
    bool has_sent;
    bool registers_local;               /* every buffer of every operation must be registered */
    struct buffers small, large, inbox; /* the first two are for sending */
    struct net_regions regions;
    struct dialect dialect;

    /* send.c */
    struct list held; /* the buffers of the packets that wait */
    size_t inject_max;
    size_t fragment_size; /* of larger packets; its address is the context of all fragments */
    bool can_gather;

    /* queue.c */
    enum waking waking;
    int timer;
    uint64_t next_pause, timer_due; /* the second is zero unless the timer is set */

    /* copy.c */
    struct list waiting, running; /* transfers with segments to post, and without */
};

static inline struct ofi *ofi_of_net(struct net *net)
{
    return CONTAINER_OF(net, struct ofi, net);
}

static inline struct ofi *ofi_of(const struct endpoint *endpoint)
{
    return ofi_of_net(endpoint->base.net);
}

static inline bool is_rxm_on_device(const struct ofi *ofi)
{
    return ofi->provider->fit >= MINIMPI_FIT_DEVICE && strstr(ofi->provider->name, "ofi_rxm");
}

#endif
