/* Sending. A frame becomes one packet, which is injected, sent from where its payload is, or sent from a buffer. */
#include "transports/ofi/ofi.h"

enum {
    INJECT_MAX = 512,
    IN_PLACE_FROM = 8 << 10,
    BUFFERS_PER_PEER = 32, /* so that a peer that is slow to take packets leaves small buffers for the others */
};

static struct list held; /* buffers that the provider refused after their frame had been packed: one a peer at most */
static size_t inject_max;
static bool can_gather;

void sends_open(void)
{
    list_init(&held);
    inject_max = MIN(ofi.info->tx_attr->inject_size, INJECT_MAX);
    can_gather = !ofi.registers_local && ofi.info->tx_attr->iov_limit >= 2;
}

static struct endpoint *endpoint_of(const struct net_buffer *buffer)
{
    return CONTAINER_OF(buffer->peer, struct endpoint, net);
}

static struct buffers *buffers_for(size_t size)
{
    return size <= ofi.small.capacity ? &ofi.small : &ofi.large;
}

static struct net_buffer *take_buffer(struct endpoint *endpoint, size_t size)
{
    struct net_buffer *buffer = endpoint->buffers < BUFFERS_PER_PEER ? net_buffer_take(&buffers_for(size)->pool) : NULL;

    if (!buffer)
        return NULL;
    buffer->peer = &endpoint->net;
    buffer->completion = NULL;
    buffer->size = size;
    endpoint->buffers++;
    return buffer;
}

static void give_buffer(struct net_buffer *buffer)
{
    endpoint_of(buffer)->buffers--;
    net_buffer_give(&buffers_for(buffer->size)->pool, buffer);
}

static bool post(struct net_buffer *buffer)
{
    struct endpoint *endpoint = endpoint_of(buffer);
    void *descriptor = buffers_for(buffer->size)->registration.descriptor;

    return was_accepted(fi_send(ofi.endpoint, buffer->bytes, buffer->size, descriptor, endpoint->address, buffer),
                        endpoint);
}

static enum minimpi_result take_back(struct endpoint *endpoint)
{
    net_cancel_packet(&endpoint->net);
    return MINIMPI_RETRY;
}

static enum minimpi_result inject(struct endpoint *endpoint, const struct minimpi_frame *frame)
{
    uint64_t packet[INJECT_MAX / sizeof(uint64_t)];
    size_t size = net_add_frame(packet, net_begin_packet(&endpoint->net, packet), frame);

    return was_accepted(fi_inject(ofi.endpoint, packet, size, endpoint->address), endpoint) ? MINIMPI_DONE
                                                                                            : take_back(endpoint);
}

static enum minimpi_result send_in_place(struct endpoint *endpoint, const struct minimpi_frame *frame)
{
    struct net_buffer *buffer = take_buffer(endpoint, NET_HEAD_MAX);

    if (!buffer)
        return MINIMPI_RETRY;
    size_t head_size = net_add_head(buffer->bytes, net_begin_packet(&endpoint->net, buffer->bytes), frame);
    struct iovec pieces[] = {{buffer->bytes, head_size}, {(void *)frame->data, frame->size}};
    void *descriptors[COUNT_OF(pieces)] = {0};

    buffer->completion = frame->completion;
    if (was_accepted(fi_sendv(ofi.endpoint, pieces, descriptors, COUNT_OF(pieces), endpoint->address, buffer),
                     endpoint))
        return MINIMPI_POSTED;
    give_buffer(buffer);
    return take_back(endpoint);
}

static enum minimpi_result send_copy(struct endpoint *endpoint, const struct minimpi_frame *frame, size_t size)
{
    struct net_buffer *buffer = take_buffer(endpoint, size);

    if (!buffer)
        return MINIMPI_RETRY;
    net_add_frame(buffer->bytes, net_begin_packet(&endpoint->net, buffer->bytes), frame);
    if (post(buffer))
        return MINIMPI_DONE;
    if (!frame->pack) {
        give_buffer(buffer);
        return take_back(endpoint);
    }
    endpoint->is_holding = true;
    list_append(&held, &buffer->link);
    return MINIMPI_DONE;
}

enum minimpi_result send_frame(void *opaque, const struct minimpi_frame *frame)
{
    struct endpoint *endpoint = opaque;
    size_t size = net_size_with(sizeof(struct net_prefix), frame);

    if (UNLIKELY(!address_resolve(endpoint) || endpoint->is_holding))
        return MINIMPI_RETRY;
    /* An injected packet has no completion, and so cannot show that the peer has been reached. */
    if (size <= inject_max && !frame->pack && endpoint->net.is_reached)
        return inject(endpoint, frame);
    if (frame->size >= IN_PLACE_FROM && frame->completion && !frame->pack && can_gather)
        return send_in_place(endpoint, frame);
    return send_copy(endpoint, frame, size);
}

void send_finish(struct net_buffer *buffer)
{
    struct minimpi_completion *completion = buffer->completion;

    net_reached(buffer->peer);
    give_buffer(buffer);
    if (completion)
        completion->call(completion, 0);
}

unsigned sends_resume(void)
{
    unsigned count = 0;

    LIST_EACH (link, &held) {
        struct net_buffer *buffer = CONTAINER_OF(link, struct net_buffer, link);

        if (post(buffer)) {
            list_remove(link);
            endpoint_of(buffer)->is_holding = false;
            count++;
        }
    }
    return count;
}
