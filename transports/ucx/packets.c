/* Frames, as active messages.
 *
 * A frame goes to UCX at once, with three exceptions: one that is sent from inside poll() goes at the end of that
 * poll(), one that is late in a burst goes in the next, and one to a peer whose way is full goes when there is room.
 * Frames that so wait share packets. UCX's callbacks only take note, since it may call them from any of its functions.
 */
#include "transports/ucx/packets.h"
#include "transports/ucx/connection.h"
#include "transports/ucx/device.h"

#include <errno.h>

/* What a buffer's `context` holds. */
struct sending {
    const void *payload; /* that follows the buffer's bytes in the packet, if `payload_size` is not zero */
    size_t payload_size;
    ucs_status_t status;
};

enum {
    PACKET_MESSAGE = 1, /* the id of our active message */
    SHARED_PACKET_MAX = 64 << 10,
    /* Sockets would hold megabytes, all of which a receiver must keep after it has told the sender to stop. Lent
     * payloads do not count, since the receiver has asked for them. */
    UNCONFIRMED_MAX = 512 << 10,
};

static struct sending *sending_of(struct net_buffer *buffer)
{
    return (struct sending *)(void *)buffer->context;
}

static struct net_buffer *buffer_at(struct list *link)
{
    return CONTAINER_OF(link, struct net_buffer, link);
}

static size_t packet_capacity(const struct ucx *ucx)
{
    return NET_HEAD_MAX + ucx->tuning->payload_max;
}

static ucs_status_t on_message(void *argument, const void *header, size_t header_size, void *data, size_t size,
                               const ucp_am_recv_param_t *attributes)
{
    struct ucx *ucx = argument;

    if (ucx->is_stopping || attributes->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV)
        return UCS_OK;
    ucx->delivered += header_size ? net_receive_split(&ucx->net, header, header_size, data, size)
                                  : net_receive(&ucx->net, data, size);
    return UCS_OK;
}

static void finish(struct net_buffer *buffer, ucs_status_t status)
{
    sending_of(buffer)->status = status;
    list_append(&ucx_of_net(buffer->peer->net)->finished, &buffer->link);
}

static void on_sent(void *request, ucs_status_t status, void *buffer)
{
    ucp.request_free(request);
    finish(buffer, status);
}

static bool has_room(const struct endpoint *endpoint)
{
    return endpoint->in_flight < ucx_of(endpoint)->tuning->in_flight_per_peer &&
           endpoint->unconfirmed < UNCONFIRMED_MAX && list_is_empty(&endpoint->refused);
}

static void note_ready(struct endpoint *endpoint)
{
    if (list_is_empty(&endpoint->ready))
        list_append(&ucx_of(endpoint)->ready, &endpoint->ready);
}

static void note_if_ready(struct endpoint *endpoint)
{
    if ((!list_is_empty(&endpoint->queue) && has_room(endpoint)) || UNLIKELY(endpoint->base.is_disconnected))
        note_ready(endpoint);
}

/* A failure reaches the endpoint's error handler too. */
static void on_confirmed(void *request, ucs_status_t status, void *argument)
{
    struct endpoint *endpoint = argument;

    ucp.request_free(request);
    ucx_of(endpoint)->flushing--;
    endpoint->unconfirmed -= endpoint->confirming;
    endpoint->confirming = 0;
    note_ready(endpoint);
    if (status == UCS_OK)
        net_confirmed(&endpoint->base);
}

/* A flush finishes when the peer's device has all that came before it, and over TCP when its worker has read that. */
static void confirm_from(struct endpoint *endpoint, size_t least)
{
    if (LIKELY(endpoint->unconfirmed < least) || endpoint->confirming || !endpoint->connection ||
        endpoint->base.is_lost)
        return;

    ucp_request_param_t options = options_with(on_confirmed, endpoint);
    endpoint->confirming = endpoint->unconfirmed;

    ucs_status_ptr_t request = ucp.ep_flush_nbx(endpoint_handle(endpoint), &options);
    ucx_of(endpoint)->flushing += UCS_PTR_IS_PTR(request);
    if (UCS_PTR_IS_PTR(request))
        worker_note_work(ucx_of(endpoint));
    else
        endpoint->unconfirmed = endpoint->confirming = 0;
}

static ucs_status_ptr_t send_message(const struct ucx *ucx, ucp_ep_h handle, struct net_buffer *buffer)
{
    const struct sending *sending = sending_of(buffer);
    ucp_request_param_t options = options_with(on_sent, buffer);

    /* On a node with a GPU, UCX would otherwise look the address up, and never take its short path. */
    options.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS | UCP_OP_ATTR_FIELD_MEMORY_TYPE;
    options.flags = UCP_AM_SEND_FLAG_EAGER;
    options.memory_type = UCS_MEMORY_TYPE_HOST;
    if (ucx->is_short_only)
        options.op_attr_mask |= UCP_OP_ATTR_FLAG_FORCE_IMM_CMPL;
    if (sending->payload_size)
        return ucp.am_send_nbx(handle, PACKET_MESSAGE, buffer->bytes, buffer->size, sending->payload,
                               sending->payload_size, &options);

    /* Buffers that the budget had no room for are copied by UCX, which would otherwise pin them. */
    if (ucx->has_rma)
        options.op_attr_mask |= ucx->buffers_region ? UCP_OP_ATTR_FIELD_MEMH : UCP_OP_ATTR_FLAG_FAST_CMPL;
    options.memh = ucx->buffers_region ? region_handle(ucx->buffers_region) : NULL;
    return ucp.am_send_nbx(handle, PACKET_MESSAGE, NULL, 0, buffer->bytes, buffer->size, &options);
}

static bool is_refusal(ucs_status_ptr_t request)
{
    return UCS_PTR_STATUS(request) == UCS_ERR_NO_RESOURCE;
}

/* The receiver drops it. Returns false if there is no room. */
static bool send_empty_message(ucp_ep_h handle)
{
    ucp_request_param_t options = {.op_attr_mask = UCP_OP_ATTR_FLAG_FORCE_IMM_CMPL};

    return ucp.am_send_nbx(handle, PACKET_MESSAGE, NULL, 0, NULL, 0, &options) == NULL;
}

static void put_back(struct endpoint *endpoint, struct net_buffer *buffer)
{
    struct ucx *ucx = ucx_of(endpoint);

    list_prepend(&endpoint->queue, &buffer->link);
    list_append(&ucx->refused, &endpoint->refused);
    if (!ucx->is_polling)
        worker_note_work(ucx);
}

/* Returns true if the packet has gone already. Otherwise the buffer is queued again, or will join the finished ones. */
static bool post(struct endpoint *endpoint, struct net_buffer *buffer)
{
    struct ucx *ucx = ucx_of(endpoint);
    ucp_ep_h handle = endpoint_handle(endpoint);

    if (UNLIKELY(!handle))
        return true;

    ucs_status_ptr_t request = send_message(ucx, handle, buffer);
    if (UNLIKELY(is_refusal(request)) && ucx->is_short_only) {
        /* UCX also refuses a message that the user's thresholds keep from being short. */
        if (!send_empty_message(handle)) {
            put_back(endpoint, buffer);
            return false;
        }
        ucx->is_short_only = false;
        request = send_message(ucx, handle, buffer);
    }
    /* Two of the largest packets must fit, so that one travels while the other is confirmed. */
    endpoint->unconfirmed += MIN(buffer->size, UNCONFIRMED_MAX / 2);
    net_expect(&endpoint->base);
    confirm_from(endpoint, UNCONFIRMED_MAX / 2);
    if (LIKELY(!request))
        return true;
    endpoint->in_flight++;
    if (UCS_PTR_IS_ERR(request))
        finish(buffer, UCS_PTR_STATUS(request));
    worker_note_work(ucx);
    return false;
}

static void release(struct endpoint *endpoint, struct net_buffer *buffer)
{
    net_reached(&endpoint->base);
    endpoint->buffers--;
    net_buffer_give(&ucx_of(endpoint)->buffers, buffer);
}

static bool add_to_last_packet(struct endpoint *endpoint, const struct minimpi_frame *frame)
{
    if (list_is_empty(&endpoint->queue))
        return false;

    struct net_buffer *last = buffer_at(endpoint->queue.previous);
    if (sending_of(last)->payload_size ||
        net_size_with(last->size, frame) > MIN(packet_capacity(ucx_of(endpoint)), SHARED_PACKET_MAX))
        return false;
    last->size = net_add_frame(last->bytes, last->size, frame);
    return true;
}

static void write_packet(struct net_buffer *buffer, struct endpoint *endpoint, const struct minimpi_frame *frame,
                         bool is_zero_copy)
{
    size_t used = net_begin_packet(&endpoint->base, buffer->bytes);

    buffer->size = (is_zero_copy ? net_add_head : net_add_frame)(buffer->bytes, used, frame);
    buffer->peer = &endpoint->base;
    buffer->completion = is_zero_copy ? frame->completion : NULL;
    *sending_of(buffer) = (struct sending){frame->data, is_zero_copy ? frame->size : 0, UCS_OK};
}

static void set_up_lists(struct endpoint *endpoint)
{
    if (LIKELY(endpoint->queue.next))
        return;
    list_init(&endpoint->queue);
    list_init(&endpoint->ready);
    list_init(&endpoint->refused);
}

static void post_first(struct endpoint *endpoint)
{
    struct net_buffer *buffer = buffer_at(endpoint->queue.next);

    list_remove(&buffer->link);
    if (!post(endpoint, buffer))
        return;
    if (!buffer->completion) {
        release(endpoint, buffer);
        return;
    }
    endpoint->in_flight++;
    finish(buffer, endpoint->base.is_lost ? UCS_ERR_CANCELED : UCS_OK);
    if (!ucx_of(endpoint)->is_polling)
        worker_note_work(ucx_of(endpoint));
}

static void post_queue(struct endpoint *endpoint)
{
    while (!list_is_empty(&endpoint->queue) && has_room(endpoint))
        post_first(endpoint);
}

static enum minimpi_result send_frame(struct endpoint *endpoint, const struct minimpi_frame *frame, bool may_wait)
{
    struct ucx *ucx = ucx_of(endpoint);
    bool is_zero_copy = frame->size >= ucx->tuning->zero_copy_from && frame->completion && !frame->pack;
    bool has_joined = !is_zero_copy && add_to_last_packet(endpoint, frame);

    if (!ucx->is_polling && !(has_joined && may_wait))
        post_queue(endpoint);
    if (has_joined)
        return MINIMPI_DONE;

    bool may_take = endpoint->buffers < ucx->tuning->buffers_per_peer;
    struct net_buffer *buffer = may_take ? net_buffer_take(&ucx->buffers) : NULL;
    if (!buffer)
        return MINIMPI_RETRY;
    endpoint->buffers++;
    write_packet(buffer, endpoint, frame, is_zero_copy);
    if (may_wait || !has_room(endpoint) || !list_is_empty(&endpoint->queue)) {
        list_append(&endpoint->queue, &buffer->link);
        note_if_ready(endpoint);
    } else if (post(endpoint, buffer)) {
        release(endpoint, buffer);
        return MINIMPI_DONE;
    }
    return is_zero_copy ? MINIMPI_POSTED : MINIMPI_DONE;
}

enum minimpi_result packets_send(void *destination, const struct minimpi_frame *frame)
{
    struct endpoint *endpoint = destination;
    struct ucx *ucx = ucx_of(endpoint);

    set_up_lists(endpoint);
    /* Over TCP a new endpoint takes over the peer's connection, which UCX may be delivering from during a poll. */
    if (UNLIKELY((ucx->is_polling && !endpoint->connection) || !endpoint_handle(endpoint)))
        return MINIMPI_RETRY;

    enum minimpi_result result = send_frame(endpoint, frame, ucx->is_polling || net_may_wait(&endpoint->base, frame));
    net_note_send(&ucx->net, !ucx->is_polling && ucx->buffers.taken);
    return result;
}

static void prod(struct endpoint *endpoint)
{
    ucs_status_ptr_t request =
        ucp.am_send_nbx(endpoint_handle(endpoint), PACKET_MESSAGE, NULL, 0, NULL, 0, &(ucp_request_param_t){0});

    if (UCS_PTR_IS_PTR(request))
        ucp.request_free(request);
    worker_note_work(ucx_of(endpoint));
}

/* A device repeats a lost packet only after the timeout that device.c has made long, or when the peer's device says
 * that a later one has come out of turn. So there are later ones, but few, since each keeps a place in the queue. */
static bool probe(struct net_peer *peer)
{
    struct endpoint *endpoint = (struct endpoint *)peer;
    bool is_time_to_prod = peer->net->port->fit >= MINIMPI_FIT_DEVICE && (peer->ticks < 5 || peer->ticks % 10 == 0);

    if (endpoint->confirming && is_time_to_prod)
        prod(endpoint);
    set_up_lists(endpoint);
    confirm_from(endpoint, 1);
    return endpoint->confirming || (peer->next_attempt && !endpoint->connection);
}

static void post_all(struct endpoint *endpoint)
{
    while (endpoint->buffers > endpoint->in_flight)
        post_first(endpoint);
}

void packets_abandon(struct endpoint *endpoint)
{
    set_up_lists(endpoint);
    post_all(endpoint);
    note_ready(endpoint);
}

static unsigned complete_first(struct ucx *ucx)
{
    struct net_buffer *buffer = buffer_at(ucx->finished.next);
    struct endpoint *endpoint = (struct endpoint *)buffer->peer;
    struct minimpi_completion *completion = buffer->completion;
    ucs_status_t status = sending_of(buffer)->status;

    if (UNLIKELY(status != UCS_OK))
        net_lose(&endpoint->base, ucp.status_string(status));
    list_remove(&buffer->link);
    endpoint->in_flight--;
    release(endpoint, buffer);
    note_if_ready(endpoint);
    if (completion)
        completion->call(completion, status == UCS_OK ? 0 : ECONNRESET);
    return completion != NULL;
}

bool packets_have_work(const struct ucx *ucx)
{
    return !list_is_empty(&ucx->finished) || !list_is_empty(&ucx->ready);
}

static void serve_first_ready(struct ucx *ucx)
{
    struct endpoint *endpoint = CONTAINER_OF(ucx->ready.next, struct endpoint, ready);

    list_detach(&endpoint->ready);
    confirm_from(endpoint, UNCONFIRMED_MAX / 2);
    post_queue(endpoint);
    if (UNLIKELY(endpoint->base.is_disconnected) && !endpoint->buffers && !endpoint->confirming)
        net_free(&endpoint->base);
}

unsigned packets_poll(struct ucx *ucx)
{
    ucx->delivered = 0;
    ucx->is_polling = true;
    ucx->is_drained = ucp.worker_progress(ucx->worker) == 0;
    LIST_EACH (link, &ucx->refused) {
        list_detach(link);
        note_ready(CONTAINER_OF(link, struct endpoint, refused));
    }

    unsigned count = ucx->delivered;
    while (packets_have_work(ucx)) {
        if (list_is_empty(&ucx->finished))
            serve_first_ready(ucx);
        else
            count += complete_first(ucx);
    }
    ucx->is_polling = false;
    return count;
}

int packets_open(struct net *net)
{
    struct ucx *ucx = ucx_of_net(net);
    ucp_am_handler_param_t handler = {.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_CB |
                                                    UCP_AM_HANDLER_PARAM_FIELD_FLAGS | UCP_AM_HANDLER_PARAM_FIELD_ARG,
                                      .id = PACKET_MESSAGE,
                                      .flags = UCP_AM_FLAG_WHOLE_MSG,
                                      .cb = on_message,
                                      .arg = ucx};
    ucs_status_t status = ucp.worker_set_am_recv_handler(ucx->worker, &handler);

    if (status != UCS_OK) {
        net->host->explain("UCX cannot receive active messages: %s", ucp.status_string(status));
        return EIO;
    }
    net->probe = probe;
    list_init(&ucx->ready);
    list_init(&ucx->refused);
    list_init(&ucx->finished);

    int error = net_buffers_open(net, &ucx->buffers, ucx->tuning->buffers, packet_capacity(ucx));
    if (!error && ucx->has_rma && ucx->buffers.memory_size <= ucx->regions.budget / 4)
        ucx->buffers_region =
            net_region_open(&ucx->regions, ucx->buffers.memory, ucx->buffers.memory_size, NET_FOR_PACKETS);
    return error;
}

void packets_stop(struct ucx *ucx)
{
    ucx->is_stopping = true;
    ucx->is_short_only = false;
    LIST_EACH (link, &ucx->net.peers)
        post_all(CONTAINER_OF(link, struct endpoint, base.known));
}

void packets_close(struct ucx *ucx)
{
    net_region_close(ucx->buffers_region);
    library_forget(ucx->buffers.memory, ucx->buffers.memory_size);
    net_buffers_close(&ucx->buffers);
}
