/* Opening and closing, and the plugin's table. */
#include "transports/ofi/ofi.h"
#include "support/system.h"
#include "transports/ofi/address.h"
#include "transports/ofi/copy.h"
#include "transports/ofi/provider_list.h"
#include "transports/ofi/queue.h"
#include "transports/ofi/send.h"

#include <errno.h>
#include <stdlib.h>

enum { SMALL_CAPACITY = NET_HEAD_MAX + MINIMPI_PAYLOAD_MIN, SMALL_BUFFERS = 128, LARGE_BUFFERS = 8, INBOX_BUFFERS = 8 };

/* Sends to a host that has gone silent cannot be cancelled, and TCP takes minutes to give up. So there is address space
 * for this many times the buffers that live peers may use. */
enum { SOCKET_RESERVE = 8 };

static int open_domain(struct net *net)
{
    struct ofi *ofi = ofi_of_net(net);
    struct fi_av_attr attributes = {.type = ofi->info->domain_attr->av_type};
    int error = library_check(net, libfabric.fabric(ofi->info->fabric_attr, &ofi->fabric, NULL), "fi_fabric");

    if (!error)
        error = library_check(net, fi_domain(ofi->fabric, ofi->info, &ofi->domain, NULL), "fi_domain");
    if (!error)
        error = library_check(net, fi_av_open(ofi->domain, &attributes, &ofi->addresses, NULL), "fi_av_open");
    return error;
}

static int open_endpoint(struct net *net)
{
    struct ofi *ofi = ofi_of_net(net);
    int error = library_check(net, fi_endpoint(ofi->domain, ofi->info, &ofi->endpoint, NULL),
                              "fi_endpoint, which needs an active link and a free context,");

    if (!error)
        error = library_check(net, fi_ep_bind(ofi->endpoint, &ofi->addresses->fid, 0), "fi_ep_bind");
    if (!error)
        error = library_check(net, fi_ep_bind(ofi->endpoint, &ofi->queue->fid, FI_TRANSMIT | FI_RECV), "fi_ep_bind");
    if (!error)
        error = library_check(net, fi_enable(ofi->endpoint), "fi_enable");
    return error;
}

static int register_buffers(struct ofi *ofi)
{
    struct buffers *all[] = {&ofi->small, &ofi->large, &ofi->inbox};
    uint64_t access = FI_SEND | FI_RECV | (ofi->has_rma ? FI_READ | FI_WRITE : 0);
    bool is_required = ofi->info->domain_attr->mr_mode & FI_MR_LOCAL;
    size_t size = 0;
    int result = 0;

    for (size_t i = 0; i < COUNT_OF(all); i++)
        size += all[i]->pool.memory_size;
    /* Tests take the path of real devices too, if the budget leaves as much again for what they register. */
    ofi->registers_local = is_required || (net_is_rma_forced && size <= ofi->net.host->registered_max / 2);
    for (size_t i = 0; i < COUNT_OF(all) && ofi->registers_local && result == 0; i++)
        result = registration_open(ofi, all[i]->pool.memory, all[i]->pool.memory_size, access, &all[i]->registration);
    if (result == 0)
        return 0;
    ofi->net.host->explain(
        "cannot register the %zu KiB of buffers that %s needs: %s; see MINIMPI_MAX_REGISTERED and ulimit -l",
        size >> 10, ofi->net.port->device,
        result == -FI_ENOSPC ? "that is more than a rank may pin" : libfabric.strerror(-result));
    return ENOMEM;
}

static int open_pool(struct ofi *ofi, struct buffers *buffers, size_t count, size_t reserve, size_t capacity)
{
    buffers->capacity = capacity;
    buffers->limit = count;
    return net_buffers_open(&ofi->net, &buffers->pool, count * reserve, capacity);
}

static int open_buffers(struct net *net)
{
    struct ofi *ofi = ofi_of_net(net);
    /* Every packet costs a socket two system calls. A device pins its buffers, and moves large data without them. */
    size_t payload_max = ofi->provider->fit == MINIMPI_FIT_SOCKETS ? SOCKET_PAYLOAD_MAX : DEVICE_PAYLOAD_MAX;
    size_t capacity = MIN(NET_HEAD_MAX + payload_max, ofi->info->ep_attr->max_msg_size);
    size_t reserve = ofi->provider->fit == MINIMPI_FIT_SOCKETS && !net_is_rma_forced ? SOCKET_RESERVE : 1;

    if (capacity < SMALL_CAPACITY) {
        net->host->explain("%s carries messages of only %zu bytes; FI_PROVIDER chooses another", net->port->device,
                           capacity);
        return EMSGSIZE;
    }
    net->port->payload_max = net->port->payload_step = (uint32_t)(capacity - NET_HEAD_MAX);

    int error = open_pool(ofi, &ofi->small, SMALL_BUFFERS, reserve, SMALL_CAPACITY);
    if (!error)
        error = open_pool(ofi, &ofi->large, LARGE_BUFFERS, reserve, capacity);
    if (!error)
        error = open_pool(ofi, &ofi->inbox, INBOX_BUFFERS, 1, capacity);
    if (!error)
        error = register_buffers(ofi);
    sends_open(ofi);
    return error;
}

/* Any libfabric object, or NULL: each starts with its fid. */
static int close_object(void *object)
{
    return object ? fi_close(object) : 0;
}

/* Waits for nothing: closing the endpoint discards what is still posted. */
static void close_transport(void *instance)
{
    struct ofi *ofi = instance;
    struct buffers *all[] = {&ofi->small, &ofi->large, &ofi->inbox};

    /* Some providers keep an endpoint for as long as regions are bound to it, and others the reverse. */
    bool is_endpoint_open = close_object(ofi->endpoint) != 0;
    copies_close(ofi);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        registration_close(&all[i]->registration);
    if (is_endpoint_open)
        close_object(ofi->endpoint);
    close_object(ofi->addresses);
    close_object(ofi->queue);
    close_object(ofi->wait_set);
    close_object(ofi->domain);
    close_object(ofi->fabric);
    if (ofi->info)
        libfabric.freeinfo(ofi->info);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        net_buffers_close(&all[i]->pool);
    descriptor_close(&ofi->timer);
    net_close(&ofi->net);
    free(ofi);
}

static int try_to_open(const struct minimpi_host *host, struct minimpi_port *port, struct tries *tries)
{
    static int (*const steps[])(struct net *) = {library_load,  provider_choose, open_domain, queue_open,
                                                 open_endpoint, open_buffers,    queue_start, address_publish};
    struct ofi *ofi = port->instance = malloc(sizeof *ofi);

    if (!ofi) {
        host->explain("out of memory");
        return ENOMEM;
    }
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

static int connect_peer(void *instance, struct minimpi_name name, void *peer, void **endpoint)
{
    return net_connect(&((struct ofi *)instance)->net, name, peer, endpoint);
}

static size_t register_memory(void *instance, void *address, size_t size, unsigned rights, void *key, void **handle)
{
    (void)rights;
    return memory_register(instance, address, size, key, handle);
}

static unsigned poll_transport(void *instance)
{
    return queue_poll(instance);
}

static bool arm(void *instance)
{
    return queue_arm(instance);
}

static void disarm(void *instance)
{
    (void)instance;
}

static const struct minimpi_memory memory = {
    .register_region = register_memory,
    .deregister_region = memory_deregister,
    .attach = memory_attach,
    .detach = memory_detach,
    .copy = copy_start,
};

const struct minimpi_transport minimpi_transport_plugin = {
    .version = MINIMPI_TRANSPORT_VERSION,
    .name = "ofi",
    .open = open_transport,
    .close = close_transport,
    .connect = connect_peer,
    .disconnect = disconnect,
    .send = send_frame,
    .poll = poll_transport,
    .arm = arm,
    .disarm = disarm,
    .memory = &memory,
};
