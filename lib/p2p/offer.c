/* The sender's side of a rendezvous. */
#include "lib/p2p/offer.h"

#include <stdlib.h>

enum {
    BYTES_PER_RESUME = 256 << 10,
    WRITE_PIECE = 1 << 20,
    BUSY_WITH_OTHERS = 2, /* offers to other peers that make it quicker for a receiver to help itself */
};

static struct pool pool = POOL_OF(pool, struct offer);
static uint64_t open_offers;

static size_t next_offset(const struct offer *offer)
{
    return offer->request->bytes - cursor_remaining(&offer->request->cursor);
}

static void seek(struct offer *offer, size_t offset)
{
    struct cursor *cursor = &offer->request->cursor;

    cursor->position = cursor->size - offer->request->bytes + offset;
}

static void detach(struct offer *offer)
{
    if (offer->is_attached)
        offer->peer->transport->memory->detach(offer->peer->endpoint, &offer->remote);
    offer->is_attached = false;
}

void offer_conceal(struct offer *offer)
{
    if (offer->is_exposed)
        offer->peer->transport->memory->conceal(offer->exposure);
    offer->is_exposed = false;
}

static void discard(struct offer *offer)
{
    if (UNLIKELY(offer->is_withdrawn))
        withdrawal_drop(offer);
    detach(offer);
    offer_conceal(offer);
    pool_give(&pool, &offer->item);
}

static void drop_hold(struct offer *offer)
{
    struct request *request = offer->request;

    if (--offer->holds > 0)
        return;
    offer->peer->p2p.offers--;
    open_offers--;
    discard(offer);
    peer_release(request->route.peer);
    progress_work_end();
    request_complete(request);
}

/* The network may see a death before the wire does. A peer that has left in good order had all that it asked for. */
static COLD void note_failure(struct offer *offer, int error)
{
    const char *call = call_name(offer->request->call);
    const struct peer *peer = offer->peer;

    if (!peer_is_foreign(peer))
        offer->request->error =
            error_format_in(call, MPI_ERR_OTHER, "the network could not send the message: %s", strerror(error));
    else if (!peer->is_lost)
        offer->request->error =
            error_format_in(call, MPI_ERR_PROC_ABORTED, "rank %u of a connected job cannot be reached: %s",
                            peer_name(peer).rank, strerror(error));
    else if (peer_has_failed(peer))
        offer->request->error = loss_error_of_peer(call, peer);
}

static void on_completion(struct minimpi_completion *completion, int error)
{
    struct offer *offer = CONTAINER_OF(completion, struct offer, completion);

    if (error)
        note_failure(offer, error);
    drop_hold(offer);
}

/* Returns the size of the key, or 0 if the receiver cannot have one. */
static size_t expose(struct offer *offer, void *key)
{
    const struct request *request = offer->request;
    const struct minimpi_memory *memory = offer->peer->transport->memory;

    if (!memory || request->cursor.type || request->mode == SEND_BUFFERED || request->bytes <= EAGER_MAX)
        return 0;
    size_t size =
        memory->expose(request->cursor.base + request->cursor.position, request->bytes, key, &offer->exposure);
    offer->is_exposed = size > 0;
    return size;
}

bool offer_send(struct request *request)
{
    struct peer *peer = request->route.peer;
    struct offer *offer = pool_take(&pool);
    uint64_t key[MINIMPI_KEY_MAX / sizeof(uint64_t)];

    if (!offer) {
        request->error = error_format_in(call_name(request->call), MPI_ERR_NO_MEM, "out of memory; nothing was sent");
        request_complete(request);
        return true;
    }
    *offer = (struct offer){.item = offer->item,
                            .request = request,
                            .peer = peer,
                            .holds = 1,
                            .awaits_receiver = true,
                            .completion = {on_completion}};

    struct offer_header header = {.kind = FRAME_OFFER,
                                  .has_data = request->bytes <= MINIMPI_PAYLOAD_MIN && !peer->p2p.is_throttling,
                                  .is_busy = open_offers - peer->p2p.offers >= BUSY_WITH_OTHERS,
                                  .envelope = request->route.envelope,
                                  .size = request->bytes,
                                  .sender = pool_id(&offer->item)};
    struct minimpi_frame frame = {.header = &header, .header_size = sizeof header, .data = key};
    frame.size = (uint32_t)expose(offer, key);
    if ((header.has_data ? emit_from_cursor(peer, &frame, &request->cursor, request->bytes)
                         : channel_emit(peer, &frame)) == MINIMPI_RETRY) {
        discard(offer);
        return false;
    }
    if (header.has_data)
        flow_unpolled += request->bytes;
    request->offer = offer;
    peer_hold(peer);
    peer->p2p.offers++;
    open_offers++;
    progress_work_begin();
    channel_await_patiently(peer);
    return true;
}

/* Sends part of the range in frames. */
static void stream(struct offer *offer)
{
    struct request *request = offer->request;
    size_t fragment = fragment_size(offer->peer, request->bytes);
    size_t end = MIN(offer->to, next_offset(offer) + BYTES_PER_RESUME);

    for (size_t offset; (offset = next_offset(offer)) < end;) {
        struct transfer_header header = {.kind = FRAME_DATA, .transfer = offer->receiver, .offset = offset};
        struct minimpi_frame frame = {.header = &header, .header_size = sizeof header};

        frame.completion = request->mode == SEND_BUFFERED ? NULL : &offer->completion;
        enum minimpi_result result =
            emit_from_cursor(offer->peer, &frame, &request->cursor, MIN(fragment, offer->to - offset));
        if (result == MINIMPI_RETRY)
            return;
        offer->holds += result == MINIMPI_POSTED;
    }
}

/* Writes part of the range into the receive buffer. If that fails, the whole range goes in frames instead. */
static void write_piece(struct offer *offer)
{
    struct cursor *cursor = &offer->request->cursor;
    struct minimpi_span span = {next_offset(offer), MIN(WRITE_PIECE, offer->to - next_offset(offer))};
    struct iovec piece = {cursor->base + cursor->position, span.size};
    struct minimpi_copy copy = {true, &piece, 1, &span, 1, &offer->completion};
    enum minimpi_result result = offer->peer->transport->memory->copy(offer->peer->endpoint, &offer->remote, &copy);

    if (result == MINIMPI_FAILED) {
        detach(offer);
        seek(offer, offer->from);
    } else if (result != MINIMPI_RETRY) {
        offer->holds += result == MINIMPI_POSTED;
        cursor->position += span.size;
    }
}

/* Returns false if it must be tried again. */
static bool report_written(struct offer *offer)
{
    struct transfer_header header = {
        .kind = FRAME_WRITTEN, .transfer = offer->receiver, .offset = offer->to - offer->from};
    struct minimpi_frame frame = {.header = &header, .header_size = sizeof header};

    if (offer->holds > 1U + offer->awaits_receiver || channel_emit(offer->peer, &frame) == MINIMPI_RETRY)
        return false;
    detach(offer);
    return true;
}

static void take_rest(struct offer *offer)
{
    offer->owes_rest = false;
    offer->to = offer->from;
    offer->from = 0;
    seek(offer, 0);
}

static bool resume_range(struct outgoing *outgoing, struct peer *peer)
{
    struct offer *offer = CONTAINER_OF(outgoing, struct offer, outgoing);

    if (UNLIKELY(peer->is_lost)) {
        offer->request->error = loss_error_of_send(call_name(offer->request->call), &offer->request->route);
        offer->is_sending = false;
        drop_hold(offer);
        return true;
    }
    if (!offer->is_attached)
        stream(offer);
    else if (next_offset(offer) < offer->to)
        write_piece(offer);
    if (next_offset(offer) < offer->to || (offer->is_attached && !report_written(offer)))
        return false;
    if (offer->owes_rest) {
        take_rest(offer);
        return false;
    }
    offer->is_sending = false;
    drop_hold(offer);
    return true;
}

static void start_sending(struct offer *offer)
{
    offer->is_sending = true;
    offer->holds++;
    offer->outgoing.resume = resume_range;
    channel_queue_bulk(offer->peer, &offer->outgoing);
}

struct offer *offer_find_awaiting(struct peer *peer, uint64_t id)
{
    struct offer *offer = pool_find(&pool, id);

    if (!offer || offer->peer != peer || !offer->awaits_receiver)
        channel_refuse(peer, "an answer to an offer that was not made");
    return offer;
}

void offer_stop_awaiting(struct offer *offer)
{
    offer->awaits_receiver = false;
    drop_hold(offer);
}

static void on_ask(struct peer *peer, const void *bytes, const void *key, size_t key_size)
{
    const struct ask_header *header = bytes;
    struct offer *offer = offer_find_awaiting(peer, header->sender);

    if (offer->receiver || !header->receiver || header->from >= header->to || header->to > offer->request->bytes ||
        next_offset(offer) != 0 || ((header->from || key_size) && !offer->is_exposed))
        channel_refuse(peer, "a request for bytes that were not offered");
    if (UNLIKELY(offer->is_withdrawn))
        withdrawal_drop(offer);
    offer->receiver = header->receiver;
    offer->from = header->from;
    offer->to = header->to;
    offer->is_attached =
        key_size && peer->transport->memory->attach(peer->endpoint, key, key_size, offer->to, &offer->remote);
    seek(offer, offer->from);
    start_sending(offer);
    if (offer->from == 0)
        offer_stop_awaiting(offer);
}

static void on_release(struct peer *peer, const void *bytes, const void *payload, size_t size)
{
    const struct transfer_header *header = bytes;
    struct offer *offer = offer_find_awaiting(peer, header->transfer);

    (void)payload;
    (void)size;
    if (header->wants_rest && !offer->from)
        channel_refuse(peer, "a request for bytes that it has asked for already");
    offer->owes_rest = header->wants_rest;
    if (offer->owes_rest && !offer->is_sending) {
        take_rest(offer);
        start_sending(offer);
    }
    offer_stop_awaiting(offer);
}

/* One that the receiver has begun to take runs to its end. */
void offers_review(void)
{
    struct offer *offer;

    for (uint32_t index = 0; (offer = pool_next(&pool, &index));) {
        struct request *request = offer->request;
        bool is_lost = offer->peer->is_lost;

        if (!offer->awaits_receiver || (!is_lost && (offer->is_withdrawn || !send_is_hopeless(&request->route))))
            continue;
        request->error = loss_error_of_send(call_name(request->call), &request->route);
        if (!is_lost)
            offer_withdraw(offer);
        else if (offer->receiver || peer_has_failed(offer->peer))
            offer_stop_awaiting(offer);
        else
            withdrawal_finish(offer);
    }
}

struct request *offer_next(uint32_t *index, uint64_t *id)
{
    const struct offer *offer = pool_next(&pool, index);

    *id = offer ? pool_id(&offer->item) : 0;
    return offer ? offer->request : NULL;
}

bool offers_are_finished(void)
{
    return open_offers == 0;
}

void offers_start(void)
{
    channel_handle(FRAME_ASK, sizeof(struct ask_header), on_ask);
    channel_handle(FRAME_RELEASE, sizeof(struct transfer_header), on_release);
}

void offers_stop(void)
{
    struct offer *offer;

    for (uint32_t index = 0; (offer = pool_next(&pool, &index));) {
        if (offer->owns_request)
            free(offer->request);
        discard(offer);
    }
    pool_clear(&pool);
    open_offers = 0;
}
