/* The buffers of packets. libfabric cannot cancel a send, and keeps its buffer for long when a process of
 * another job has stopped. So behind those there are spares, which are touched and registered only if needed. */
#include "transports/ofi/buffers.h"

#include <errno.h>
#include <stdlib.h>

enum {
    SMALL_CAPACITY = NET_HEAD_MAX + MINIMPI_PAYLOAD_MIN,
    SMALL_BUFFERS = 128,
    LARGE_BUFFERS = 8,
    INBOX_BUFFERS = 8,
    FRAGMENT_BUFFERS = 128,
    FRAGMENTED_PAYLOAD_MAX = 32 << 10,
    SPARES_PER_BUFFER = 7,
};

static size_t index_of(const struct buffers *buffers, const struct net_buffer *buffer)
{
    return (size_t)((const char *)buffer - buffers->pool.memory) / buffers->pool.stride;
}

static bool is_spare(const struct buffers *buffers, const struct net_buffer *buffer)
{
    return (const char *)buffer >= buffers->pool.memory + buffers->count * buffers->pool.stride;
}

void *buffer_descriptor(const struct buffers *buffers, const struct net_buffer *buffer)
{
    if (LIKELY(!buffers->region || !is_spare(buffers, buffer)))
        return region_descriptor(buffers->region);
    return region_descriptor(buffers->spares[index_of(buffers, buffer) - buffers->count]);
}

static COLD bool register_spare(struct ofi *ofi, struct buffers *buffers, struct net_buffer *buffer)
{
    if (!buffers->spares && !(buffers->spares = calloc(buffers->spare_count, sizeof(struct net_region *))))
        return false;

    struct net_region **region = &buffers->spares[index_of(buffers, buffer) - buffers->count];
    if (!*region)
        *region = net_region_open(&ofi->regions, buffer, buffers->pool.stride, NET_FOR_PACKETS);
    return *region != NULL;
}

struct net_buffer *buffer_take(struct ofi *ofi, struct buffers *buffers)
{
    struct net_buffer *buffer = buffers->pool.taken < buffers->limit ? net_buffer_take(&buffers->pool) : NULL;

    if (LIKELY(!buffer || !buffers->region || !is_spare(buffers, buffer)) || register_spare(ofi, buffers, buffer))
        return buffer;
    net_buffer_give(&buffers->pool, buffer);
    return NULL;
}

static int open_kind(struct ofi *ofi, struct buffers *buffers, size_t count, size_t capacity)
{
    size_t spares = buffers == &ofi->inbox ? 0 : SPARES_PER_BUFFER * count;

    *buffers = (struct buffers){.capacity = capacity, .count = count, .spare_count = spares, .limit = count};

    int error = net_buffers_open(&ofi->net, &buffers->pool, count + buffers->spare_count, capacity);
    if (error || !ofi->registers_local)
        return error;
    buffers->region =
        net_region_open(&ofi->regions, buffers->pool.memory, count * buffers->pool.stride, NET_FOR_PACKETS);
    return buffers->region ? 0 : net_explain_refusal(&ofi->regions, count * buffers->pool.stride);
}

/* Every packet costs a socket two system calls. A device pins its buffers, and moves large data without them. */
static size_t largest_packet(const struct ofi *ofi)
{
    size_t size = ofi->provider->fit == MINIMPI_FIT_SOCKETS ? NET_HEAD_MAX + SOCKET_PAYLOAD_MAX
                  : is_rxm_on_device(ofi)                   ? NET_HEAD_MAX + FRAGMENTED_PAYLOAD_MAX
                                                            : NET_HEAD_MAX + DEVICE_PAYLOAD_MAX;

    return MIN(size, ofi->info->ep_attr->max_msg_size);
}

int buffers_open(struct net *net)
{
    struct ofi *ofi = ofi_of_net(net);
    size_t capacity = largest_packet(ofi);

    if (capacity < SMALL_CAPACITY) {
        net->host->explain("%s carries messages of only %zu bytes; FI_PROVIDER chooses another", net->port->device,
                           capacity);
        return EMSGSIZE;
    }
    net->port->payload_max = net->port->payload_step = (uint32_t)(capacity - NET_HEAD_MAX);
    /* When a sender dies during a message that rxm has cut up, rxm loses the receive buffer and spoils the next one. */
    ofi->fragment_size = is_rxm_on_device(ofi) ? MIN(ofi->info->tx_attr->inject_size, capacity) / 8 * 8 : SIZE_MAX;
    /* Tests take the path of real devices too, if the budget leaves as much again for what they register. */
    ofi->registers_local = ofi->info->domain_attr->mr_mode & FI_MR_LOCAL ||
                           (net_is_rma_forced && capacity * 5 * LARGE_BUFFERS <= ofi->regions.budget);

    TRY(open_kind(ofi, &ofi->small, SMALL_BUFFERS, SMALL_CAPACITY));
    TRY(open_kind(ofi, &ofi->large, LARGE_BUFFERS, capacity));
    TRY(is_rxm_on_device(ofi) ? open_kind(ofi, &ofi->inbox, FRAGMENT_BUFFERS, ofi->fragment_size)
                              : open_kind(ofi, &ofi->inbox, INBOX_BUFFERS, capacity));
    if (ofi->has_rma && ofi->registers_local)
        ofi->has_rma = net_stages_open(&ofi->regions);
    return 0;
}

void buffers_deregister(struct ofi *ofi)
{
    struct buffers *all[] = {&ofi->small, &ofi->large, &ofi->inbox};

    for (size_t kind = 0; kind < COUNT_OF(all); kind++) {
        for (size_t i = 0; all[kind]->spares && i < all[kind]->spare_count; i++)
            net_region_close(all[kind]->spares[i]);
        free(all[kind]->spares);
        net_region_close(all[kind]->region);
        all[kind]->spares = NULL;
        all[kind]->region = NULL;
    }
    net_stages_close(&ofi->regions);
    net_regions_close(&ofi->regions);
}

void buffers_close(struct ofi *ofi)
{
    net_buffers_close(&ofi->small.pool);
    net_buffers_close(&ofi->large.pool);
    net_buffers_close(&ofi->inbox.pool);
}
