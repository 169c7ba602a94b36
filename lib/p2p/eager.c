/* Starting sends and receives, and the eager protocol. */
#include "lib/core/status.h"
#include "lib/p2p/protocol.h"
#include "support/copy.h"

void pack_from_cursor(void *cursor, void *payload, size_t size)
{
    cursor_pack(cursor, payload, size);
}

enum minimpi_result emit_from_cursor(struct peer *peer, struct minimpi_frame *frame, struct cursor *cursor, size_t size)
{
    frame->size = (uint32_t)size;
    frame->pack = cursor->type ? pack_from_cursor : NULL;
    frame->data = cursor->type ? cursor : (const void *)((uintptr_t)cursor->base + cursor->position);

    enum minimpi_result result = channel_emit(peer, frame);
    if (result != MINIMPI_RETRY && !cursor->type)
        cursor->position += size;
    return result;
}

bool send_at_once(const struct route *route, const struct cursor *cursor)
{
    return send_in_one_frame(route, cursor);
}

static bool is_eager(const struct request *request, const struct peer *peer)
{
    return request->bytes <= EAGER_MAX && request->mode != SEND_SYNCHRONOUS && !pair_with(peer)->is_throttling;
}

/* A message to this process goes straight into a receive that is posted, unless it would overtake another. A longer one
 * takes a rendezvous, which lets other threads in while it copies. */
static NOINLINE bool hand_over(struct request *send)
{
    enum { LONGEST = 1 << 20 };
    struct request *receive =
        send->bytes <= LONGEST && own_peer_is_drained() ? match_take_posted(send->route.envelope) : NULL;

    if (!receive)
        return false;
    receive_matched(receive, send->route.envelope, send->bytes);
    cursor_copy(&send->cursor, &receive->cursor, receive->bytes);
    request_complete(receive);
    request_complete(send);
    return true;
}

/* The protocol is chosen only now, since the receiver may have throttled us while the message was in the backlog. */
static bool resume_send(struct outgoing *outgoing, struct peer *peer)
{
    struct request *request = CONTAINER_OF(outgoing, struct request, outgoing);
    struct cursor *cursor = &request->cursor;
    struct eager_header first = eager_header(&request->route.envelope, request->bytes);
    struct short_header more = {.kind = FRAME_MORE};
    size_t fragment = fragment_size(peer, request->bytes);

    if ((UNLIKELY(peer->is_lost) || losses_matter()) && send_gives_up(request)) {
        request_complete(request);
        return true;
    }
    if (UNLIKELY(peer == own_peer) && cursor_remaining(cursor) == request->bytes && hand_over(request))
        return true;
    if (cursor_remaining(cursor) == request->bytes && !is_eager(request, peer))
        return rendezvous_send(request);
    do {
        struct minimpi_frame frame = {.header = &more, .header_size = sizeof more};

        if (cursor_remaining(cursor) == request->bytes)
            frame = (struct minimpi_frame){.header = &first, .header_size = sizeof first};
        if (emit_from_cursor(peer, &frame, cursor, MIN(fragment, cursor_remaining(cursor))) == MINIMPI_RETRY)
            return false;
    } while (cursor_remaining(cursor));
    request_complete(request);
    return true;
}

void send_start(struct request *request, const struct route *route, const struct cursor *cursor, enum send_mode mode)
{
    size_t size = cursor_remaining(cursor);

    /* The throttle may have been lifted since we last polled, and a rendezvous would then wait for a receive
     * needlessly. */
    if (UNLIKELY(pair_with(route->peer)->is_throttling))
        progress_catch_up();
    request->cursor = *cursor;
    request->route = *route;
    request->mode = mode;
    request->bytes = size;
    request->outgoing.resume = resume_send;
    request->rendezvous = NULL;
    traffic_add(&counters.sent, size);
    channel_queue(request->route.peer, &request->outgoing);
    flow_note_sent(size <= EAGER_MAX ? size : 0);
}

void send_move(struct request *request, char *copy, bool pack)
{
    struct cursor *cursor = &request->cursor;
    size_t sent = request->bytes - cursor_remaining(cursor);

    if (pack)
        cursor_pack(cursor, copy + sent, cursor_remaining(cursor));
    *cursor = (struct cursor){.base = copy, .position = sent, .size = request->bytes};
}

int send_and_wait(const struct route *route, const struct cursor *cursor, enum send_mode mode)
{
    struct request request;

    if (mode != SEND_SYNCHRONOUS && send_at_once(route, cursor))
        return MPI_SUCCESS;
    request_init(&request);
    send_start(&request, route, cursor, mode);
    return request_wait(&request);
}

static COLD void note_truncation(struct request *request, size_t size)
{
    request->bytes = cursor_remaining(&request->cursor);
    request->error = error_format_in(call_name(request->call), MPI_ERR_TRUNCATE,
                                     "the message from rank %d with tag %d has %zu bytes, but count and datatype give "
                                     "room for only %zu",
                                     request->source, request->tag, size, request->bytes);
}

static inline void note_match(struct request *request, struct envelope envelope, size_t size)
{
    if (UNLIKELY(p2p_is_observed))
        p2p_show_match(request, envelope, size);
    request->source = envelope.source;
    request->tag = envelope.tag;
    request->bytes = size;
    if (UNLIKELY(size > cursor_remaining(&request->cursor)))
        note_truncation(request, size);
    traffic_add(&counters.received, size);
}

void receive_matched(struct request *request, struct envelope envelope, size_t size)
{
    note_match(request, envelope, size);
}

/* Takes the next bytes of a message, and drops what does not fit. */
static ALWAYS_INLINE void absorb(struct request *request, const void *payload, size_t size)
{
    struct cursor *cursor = &request->cursor;

    size = MIN(size, cursor_remaining(cursor));
    if (LIKELY(size <= SHORT_COPY_MAX && !cursor->type)) {
        copy_short((void *)((uintptr_t)cursor->base + cursor->position), payload, size);
        cursor->position += size;
    } else {
        cursor_unpack(cursor, payload, size);
    }
}

static void store(struct unexpected *message, const void *payload, size_t size)
{
    copy_incoming(message->payload + message->stored, payload, size);
    message->stored += (uint32_t)size;
}

static NOINLINE void keep(struct peer *peer, struct envelope envelope, size_t whole, const void *payload, size_t size)
{
    struct unexpected *message = match_add_unexpected(peer, envelope, whole);

    message->rts.sender = 0;
    message->size = whole;
    store(message, payload, size);
    pair_with(peer)->message = size < whole ? message : NULL;
}

static void on_eager(struct peer *peer, const void *bytes, const void *payload, size_t size)
{
    const struct eager_header *header = bytes;
    size_t whole = (uint32_t)header->kind_size_tag >> 8;
    struct envelope envelope = {(uint32_t)header->context_source, (int32_t)(header->context_source >> 32),
                                (int32_t)(header->kind_size_tag >> 32)};

    if (UNLIKELY(size > whole || whole > EAGER_MAX || pair_with(peer)->missing))
        channel_refuse(peer, "an eager message of a wrong size");
    pair_with(peer)->missing = (uint32_t)(whole - size);

    struct request *request = match_take_posted(envelope);
    if (!request) {
        keep(peer, envelope, whole, payload, size);
        return;
    }
    note_match(request, envelope, whole);
    absorb(request, payload, size);
    if (LIKELY(size == whole))
        request_complete(request);
    else
        pair_with(peer)->receive = request;
}

static void on_more(struct peer *peer, const void *header, const void *payload, size_t size)
{
    struct request *request = pair_with(peer)->receive;

    (void)header;
    if (size == 0 || size > pair_with(peer)->missing)
        channel_refuse(peer, "more of a message than it announced");
    pair_with(peer)->missing -= (uint32_t)size;
    if (request)
        absorb(request, payload, size);
    else
        store(pair_with(peer)->message, payload, size);
    if (pair_with(peer)->missing)
        return;
    pair_with(peer)->receive = NULL;
    pair_with(peer)->message = NULL;
    if (request)
        request_complete(request);
}

void receive_unexpected(struct request *request, struct unexpected *message)
{
    struct peer *peer = message->peer;

    note_match(request, envelope_of(message), message->size);
    if (message->rts.sender) {
        rts_accept(request, peer, message->rts, message->payload, message->stored);
    } else {
        absorb(request, message->payload, message->stored);
        if (message->stored == message->size || transfer_gives_up(request, peer)) {
            request_complete(request);
        } else {
            pair_with(peer)->receive = request;
            pair_with(peer)->message = NULL;
        }
    }
    unexpected_free(message);
}

void eager_note_loss(struct peer *peer)
{
    struct request *request = pair_with(peer)->receive;

    pair_with(peer)->receive = NULL;
    pair_with(peer)->message = NULL;
    if (request && transfer_gives_up(request, peer))
        request_complete(request);
}

void receive_start(struct request *request, struct envelope pattern, const struct cursor *cursor)
{
    cursor_assign(&request->cursor, cursor);
    route_set(&request->route, NULL, pattern);
    receive_post(request);
}

int receive_and_wait(const struct envelope *pattern, const struct cursor *cursor, MPI_Status *status)
{
    struct request request;

    request_init(&request);
    cursor_assign(&request.cursor, cursor);
    route_set(&request.route, NULL, *pattern);
    receive_post(&request);
    request_wait(&request);
    status_set(status, request.source, request.tag, request.bytes);
    return request.error;
}

void eager_start(void)
{
    channel_handle(FRAME_EAGER, sizeof(struct eager_header), on_eager);
    channel_handle(FRAME_MORE, sizeof(struct short_header), on_more);
}
