/* Opening and closing, and the plugin's table. */
#include "transports/ofi/ofi.h"
#include "support/clock.h"
#include "support/system.h"
#include "transports/ofi/address.h"
#include "transports/ofi/buffers.h"
#include "transports/ofi/copy.h"
#include "transports/ofi/provider_list.h"
#include "transports/ofi/queue.h"
#include "transports/ofi/send.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define LINGER (20 * MILLISECOND)

static int open_domain(struct net *net)
{
    struct ofi *ofi = ofi_of_net(net);
    struct fi_av_attr attributes = {.type = ofi->info->domain_attr->av_type};

    TRY(library_check(net, libfabric.fabric(ofi->info->fabric_attr, &ofi->fabric, NULL), "fi_fabric"));
    TRY(library_check(net, fi_domain(ofi->fabric, ofi->info, &ofi->domain, NULL), "fi_domain"));
    return library_check(net, fi_av_open(ofi->domain, &attributes, &ofi->addresses, NULL), "fi_av_open");
}

static int open_endpoint(struct net *net)
{
    struct ofi *ofi = ofi_of_net(net);

    TRY(library_check(net, fi_endpoint(ofi->domain, ofi->info, &ofi->endpoint, NULL),
                      "fi_endpoint, which needs an active link and a free context,"));
    TRY(library_check(net, fi_ep_bind(ofi->endpoint, &ofi->addresses->fid, 0), "fi_ep_bind"));
    TRY(library_check(net, fi_ep_bind(ofi->endpoint, &ofi->queue->fid, FI_TRANSMIT | FI_RECV), "fi_ep_bind"));
    return library_check(net, fi_enable(ofi->endpoint), "fi_enable");
}

static int open_memory(struct net *net)
{
    struct ofi *ofi = ofi_of_net(net);

    TRY(buffers_open(net));
    sends_open(ofi);
    net->port->has_rdma = ofi->has_rma && (ofi->provider->copying >= COPIES_ALONE || net_is_rma_forced);
    net->port->atomic_sizes = net->port->has_rdma ? updates_find_sizes(ofi) : 0;
    return 0;
}

/* Any libfabric object, or NULL: each starts with its fid. */
static int close_object(void *object)
{
    return object ? fi_close(object) : 0;
}

/* On a device rxm crashes if, as it closes a connection, it finds a packet that it has not handled (libfabric's issue
 * 11828). The peers' rxm answers our last packets with credits, of which we hear nothing, so those get time to come. */
static void take_last_credits(struct ofi *ofi)
{
    uint64_t end = clock_now() + LINGER;

    while (fi_cq_read(ofi->queue, NULL, 0), clock_now() < end)
        usleep(LINGER / MICROSECOND / 20);
}

/* Closing the endpoint discards what is still posted. */
static void close_transport(void *instance)
{
    struct ofi *ofi = instance;

    if (ofi->has_sent && is_rxm_on_device(ofi))
        take_last_credits(ofi);
    /* Some providers keep an endpoint for as long as regions are bound to it, and others the reverse. */
    bool is_endpoint_open = close_object(ofi->endpoint) != 0;
    copies_close(ofi);
    buffers_deregister(ofi);
    if (is_endpoint_open)
        close_object(ofi->endpoint);
    close_object(ofi->addresses);
    close_object(ofi->queue);
    close_object(ofi->wait_set);
    close_object(ofi->domain);
    close_object(ofi->fabric);
    if (ofi->info)
        libfabric.freeinfo(ofi->info);
    buffers_close(ofi);
    descriptor_close(&ofi->timer);
    net_close(&ofi->net);
    free(ofi);
}

static int try_to_open(const struct minimpi_host *host, struct minimpi_port *port, struct tries *tries)
{
    static int (*const steps[])(struct net *) = {library_load, provider_choose, pools_reserve,
                                                 open_domain,  queue_open,      open_endpoint,
                                                 open_memory,  queue_start,     address_publish};
    struct ofi *ofi = port->instance = malloc(sizeof *ofi);

    if (!ofi)
        return explain_errno(host, "allocate the network's state");
    *ofi = (struct ofi){.tries = tries, .timer = -1};
    list_init(&ofi->waiting);
    list_init(&ofi->running);

    int error = net_open(&ofi->net, host, port, sizeof(struct endpoint));
    if (!error)
        error = net_start_provider(&ofi->net, steps, COUNT_OF(steps));
    if (error)
        close_transport(ofi);
    return error;
}

/* A provider that is listed may still fail at any step. */
static int open_transport(const struct minimpi_host *host, struct minimpi_port *port)
{
    const struct minimpi_port closed = *port;
    struct tries tries = {0};
    int error;

    do {
        *port = closed;
        tries.has_more = false;
        error = try_to_open(host, port, &tries);
    } while (error && tries.has_more);
    return error;
}

/* libfabric has no way to close one connection: the provider does so when it finds that the peer has. */
static void disconnect(void *argument)
{
    struct endpoint *endpoint = argument;

    net_disconnect(&endpoint->base);
    sends_abandon(endpoint);
    retry_soon(ofi_of(endpoint));
    endpoint_free_if_unused(endpoint);
}

static void disarm(void *instance)
{
    (void)instance;
}

static const struct minimpi_memory memory = {
    .register_region = memory_register,
    .deregister_region = net_region_close,
    .attach = memory_attach,
    .detach = memory_detach,
    .copy = copy_start,
    .update = update_start,
};

const struct minimpi_transport minimpi_transport_plugin = {
    .version = MINIMPI_TRANSPORT_VERSION,
    .name = "ofi",
    .open = open_transport,
    .close = close_transport,
    .connect = net_connect,
    .disconnect = disconnect,
    .send = send_frame,
    .poll = queue_poll,
    .arm = queue_arm,
    .disarm = disarm,
    .memory = &memory,
};
