/* Sending. A frame goes to the provider at once, with three exceptions: one that is sent from inside poll()
 * goes at the end of that poll(), one that is late in a burst goes in the next, and one that the provider refuses goes
 * when there is room. Each peer has at most one packet that so waits, which later frames join. */
#include "transports/ofi/send.h"
#include "transports/ofi/address.h"
#include "transports/ofi/buffers.h"
#include "transports/ofi/queue.h"

enum {
    IN_PLACE_FROM = 8 << 10,
    BUFFERS_PER_PEER = 32, /* so that a peer that is slow to take packets leaves small buffers for the others */
};

/* Sockets take megabytes that the peer has not seen, which would all arrive after it has asked us to slow down. So a
 * packet now and then asks for a receipt, and only a few of those may be missing. */
enum { BYTES_PER_RECEIPT = 128 << 10, RECEIPTS_MAX = 3 };

static struct minimpi_completion receipt; /* marks the buffer of such a packet */

static struct endpoint *endpoint_of(const struct net_buffer *buffer)
{
    return CONTAINER_OF(buffer->peer, struct endpoint, base);
}

/* A packet never grows past the capacity of its buffer, so its size tells the pool. */
static struct buffers *buffers_for(struct ofi *ofi, size_t size)
{
    return size <= ofi->small.capacity ? &ofi->small : &ofi->large;
}

/* Takes a buffer for a packet of `size` bytes, and writes the prefix. NULL if there is none. */
static struct net_buffer *begin_packet(struct endpoint *endpoint, size_t size)
{
    struct buffers *buffers = buffers_for(ofi_of(endpoint), size);
    bool may_take = endpoint->buffers < BUFFERS_PER_PEER;
    struct net_buffer *buffer = may_take ? buffer_take(ofi_of(endpoint), buffers) : NULL;

    if (!buffer)
        return NULL;
    buffer->peer = &endpoint->base;
    buffer->completion = NULL;
    buffer->size = net_begin_packet(&endpoint->base, buffer->bytes);
    endpoint->buffers++;
    endpoint->large_buffers += buffers == &ofi_of(endpoint)->large;
    return buffer;
}

static void give_buffer(struct net_buffer *buffer)
{
    struct endpoint *endpoint = endpoint_of(buffer);
    struct buffers *buffers = buffers_for(ofi_of(endpoint), buffer->size);

    endpoint->buffers--;
    endpoint->large_buffers -= buffers == &ofi_of(endpoint)->large;
    buffers->limit -= endpoint->base.is_disconnected;
    net_buffer_give(&buffers->pool, buffer);
}

static bool post_with(uint64_t flags, struct endpoint *endpoint, struct iovec part, void *descriptor, void *context)
{
    struct fi_msg message = {
        .msg_iov = &part, .desc = &descriptor, .iov_count = 1, .addr = endpoint->address, .context = context};

    return was_accepted(fi_sendmsg(ofi_of(endpoint)->endpoint, &message, FI_COMPLETION | flags), endpoint);
}

static bool post_for_receipt(struct endpoint *endpoint, struct net_buffer *buffer, void *descriptor)
{
    if (endpoint->receipts == RECEIPTS_MAX ||
        !post_with(FI_DELIVERY_COMPLETE, endpoint, (struct iovec){buffer->bytes, buffer->size}, descriptor, buffer))
        return false;
    buffer->completion = &receipt;
    endpoint->receipts++;
    endpoint->unconfirmed = 0;
    return true;
}

/* Its packet is too short to be one, and is dropped. */
static bool probe(struct net_peer *peer)
{
    struct endpoint *endpoint = CONTAINER_OF(peer, struct endpoint, base);
    bool has_reason = endpoint->unconfirmed || endpoint->transfers;
    /* Each probe takes a buffer of a target that may be stopped, so copies need none while they finish. */
    bool is_due =
        has_reason && (endpoint->unconfirmed || peer->ticks > 2) && !endpoint->receipts && !net_is_postponed(peer);
    struct net_buffer *buffer = is_due ? begin_packet(endpoint, 1) : NULL;

    if (buffer) {
        net_cancel_packet(peer);
        buffer->size = 1;
        if (!post_for_receipt(endpoint, buffer, buffer_descriptor(&ofi_of(endpoint)->small, buffer)))
            give_buffer(buffer);
    } else if (is_due && !endpoint->buffers) {
        peer->ticks--; /* other peers have all the buffers, and this one is not to blame for that time */
    }
    return has_reason || endpoint->buffers;
}

void sends_open(struct ofi *ofi)
{
    list_init(&ofi->held);
    /* Packets that hold none of our buffers could overrun rxm's completion queue, if that is short of the peers. */
    ofi->inject_max = is_rxm_on_device(ofi) && pools_are_short(&ofi->net) ? 0 : ofi->info->tx_attr->inject_size;
    ofi->can_gather = !ofi->registers_local && ofi->info->tx_attr->iov_limit >= 2;
    /* These can confirm a delivery. Without a probe, rxm would lose an injected packet and say nothing. */
    if (ofi->provider->fit == MINIMPI_FIT_SOCKETS || ofi->has_rma || is_rxm_on_device(ofi))
        ofi->net.probe = probe;
}

/* If the provider runs out of room, the packet waits, and the endpoint's `offset` tells how far it has come. */
static bool post_fragments(struct endpoint *endpoint, struct net_buffer *buffer, void *descriptor)
{
    struct ofi *ofi = ofi_of(endpoint);

    while (buffer->size - endpoint->offset > ofi->fragment_size) {
        struct iovec part = {buffer->bytes + endpoint->offset, ofi->fragment_size};

        net_mark_fragment(part.iov_base);
        if (!post_with(FI_INJECT, endpoint, part, descriptor, &ofi->fragment_size))
            return false;
        endpoint->offset += net_begin_rest(&endpoint->base, part.iov_base, part.iov_len);
    }
    if (!was_accepted(fi_send(ofi->endpoint, buffer->bytes + endpoint->offset, buffer->size - endpoint->offset,
                              descriptor, endpoint->address, buffer),
                      endpoint))
        return false;
    endpoint->offset = 0;
    return true;
}

/* Returns whether the provider took the packet. Then the buffer is no longer the caller's. */
static bool post(struct net_buffer *buffer)
{
    struct endpoint *endpoint = endpoint_of(buffer);
    struct ofi *ofi = ofi_of(endpoint);
    size_t size = buffer->size;
    void *descriptor = buffer_descriptor(buffers_for(ofi, size), buffer);

    if (UNLIKELY(endpoint->base.is_lost) || net_is_postponed(&endpoint->base))
        return false;
    if (size > ofi->fragment_size)
        return post_fragments(endpoint, buffer, descriptor);
    if (endpoint->unconfirmed + size >= BYTES_PER_RECEIPT && ofi->provider->fit == MINIMPI_FIT_SOCKETS)
        return post_for_receipt(endpoint, buffer, descriptor);

    /* An injected packet has no completion, and so cannot show that the peer has been reached, or which one failed. */
    bool is_injected = size <= ofi->inject_max && endpoint->base.is_reached && !endpoint->base.is_foreign;
    if (!was_accepted(is_injected ? fi_inject(ofi->endpoint, buffer->bytes, size, endpoint->address)
                                  : fi_send(ofi->endpoint, buffer->bytes, size, descriptor, endpoint->address, buffer),
                      endpoint))
        return false;
    endpoint->unconfirmed += size;
    if (is_injected)
        give_buffer(buffer);
    return true;
}

static void hold(struct net_buffer *buffer)
{
    endpoint_of(buffer)->held = buffer;
    list_append(&ofi_of(endpoint_of(buffer))->held, &buffer->link);
}

static bool post_held(struct endpoint *endpoint)
{
    struct net_buffer *buffer = endpoint->held;
    struct list *before = buffer->link.previous;

    /* The link is needed at once if the packet is injected. */
    list_remove(&buffer->link);
    if (!post(buffer)) {
        list_prepend(before, &buffer->link);
        return false;
    }
    endpoint->held = NULL;
    return true;
}

static enum minimpi_result send_in_place(struct endpoint *endpoint, const struct minimpi_frame *frame)
{
    struct net_buffer *buffer = begin_packet(endpoint, NET_HEAD_MAX);

    if (!buffer)
        return MINIMPI_RETRY;
    buffer->size = net_add_head(buffer->bytes, buffer->size, frame);
    buffer->completion = frame->completion;

    struct iovec pieces[] = {{buffer->bytes, buffer->size}, {(void *)frame->data, frame->size}};
    void *descriptors[COUNT_OF(pieces)] = {0};
    if (was_accepted(
            fi_sendv(ofi_of(endpoint)->endpoint, pieces, descriptors, COUNT_OF(pieces), endpoint->address, buffer),
            endpoint))
        return MINIMPI_POSTED;
    give_buffer(buffer);
    net_cancel_packet(&endpoint->base);
    return MINIMPI_RETRY;
}

static enum minimpi_result send_copy(struct endpoint *endpoint, const struct minimpi_frame *frame, bool may_wait)
{
    size_t size = net_size_with(sizeof(struct net_prefix), frame);
    struct net_buffer *buffer = begin_packet(endpoint, size);

    if (!buffer)
        return MINIMPI_RETRY;
    buffer->size = net_add_frame(buffer->bytes, buffer->size, frame);
    if ((may_wait && size < ofi_of(endpoint)->small.capacity) || !post(buffer))
        hold(buffer);
    return MINIMPI_DONE;
}

static enum minimpi_result send_or_hold(struct endpoint *endpoint, const struct minimpi_frame *frame, bool may_wait)
{
    struct ofi *ofi = ofi_of(endpoint);
    struct net_buffer *waiting = endpoint->held;

    if (!address_resolve(endpoint))
        return MINIMPI_RETRY;
    if (waiting && net_size_with(waiting->size, frame) <= ofi->small.capacity) {
        waiting->size = net_add_frame(waiting->bytes, waiting->size, frame);
        if (!may_wait)
            post_held(endpoint);
        return MINIMPI_DONE;
    }
    if (waiting && !post_held(endpoint))
        return MINIMPI_RETRY;
    /* A send cannot be cancelled, so the caller's memory is not lent for a peer that may be given up. */
    if (frame->size >= IN_PLACE_FROM && frame->completion && !frame->pack && ofi->can_gather &&
        !endpoint->base.is_foreign)
        return send_in_place(endpoint, frame);
    return send_copy(endpoint, frame, may_wait);
}

enum minimpi_result send_frame(void *destination, const struct minimpi_frame *frame)
{
    struct endpoint *endpoint = destination;
    struct ofi *ofi = ofi_of(endpoint);
    enum minimpi_result result = send_or_hold(endpoint, frame, ofi->is_polling || net_may_wait(&endpoint->base, frame));

    net_expect(&endpoint->base);
    net_note_send(&ofi->net, !ofi->is_polling && sends_are_unfinished(ofi));
    return result;
}

/* Those that are kept for a disconnected peer do not count. */
bool sends_are_unfinished(const struct ofi *ofi)
{
    return ofi->small.pool.taken + ofi->small.count > ofi->small.limit ||
           ofi->large.pool.taken + ofi->large.count > ofi->large.limit;
}

void send_finish(struct net_buffer *buffer)
{
    struct endpoint *endpoint = endpoint_of(buffer);
    struct minimpi_completion *completion = buffer->completion;

    net_reached(&endpoint->base);
    give_buffer(buffer);
    /* A socket takes small packets for long after its peer has fallen silent. */
    if (completion || ofi_of(endpoint)->provider->fit != MINIMPI_FIT_SOCKETS)
        net_confirmed(&endpoint->base);
    if (completion == &receipt)
        endpoint->receipts--;
    else if (completion)
        completion->call(completion, 0);
    endpoint_free_if_unused(endpoint);
}

const char *send_failure_text(const struct ofi *ofi, int error)
{
    /* The kernel sets the timeout, and libfabric has no variable for it. */
    if (is_rxm_on_device(ofi) && (error == FI_ECANCELED || error == FI_EIO || error == FI_ETIMEDOUT))
        return "the device has given up, as it does after some seconds with no answer (MINIMPI_NETWORK=ucx waits "
               "longer)";
    return libfabric.strerror(error);
}

void send_fail(struct net_buffer *buffer, int error)
{
    const char *cause = send_failure_text(ofi_of(endpoint_of(buffer)), error);

    /* A peer that has all it needs may close before it has sent a receipt. */
    if (buffer->completion == &receipt)
        net_suspect(buffer->peer, cause);
    else
        net_lose(buffer->peer, cause);
    send_finish(buffer);
}

void sends_abandon(struct endpoint *endpoint)
{
    struct ofi *ofi = ofi_of(endpoint);

    ofi->large.limit += endpoint->large_buffers;
    ofi->small.limit += endpoint->buffers - endpoint->large_buffers;
    if (endpoint->held) {
        list_remove(&endpoint->held->link);
        give_buffer(endpoint->held);
    }
}

unsigned sends_resume(struct ofi *ofi)
{
    unsigned count = 0;

    LIST_EACH (link, &ofi->held)
        count += post_held(endpoint_of(CONTAINER_OF(link, struct net_buffer, link)));
    return count;
}
