/* The sender's side of a rendezvous. */
#include "lib/p2p/rendezvous.h"
#include "support/huge_pages.h"

#include <stdlib.h>

enum {
    BYTES_PER_RESUME = 256 << 10,
    WRITE_PIECE = 1 << 20,
    BUSY_WITH_OTHERS = 2, /* rendezvous with other peers that make it quicker for a receiver to help itself */
};

static struct pool pool = POOL_OF(pool, struct rendezvous);
static uint64_t open_rendezvous;

static size_t next_offset(const struct rendezvous *rendezvous)
{
    return rendezvous->request->bytes - cursor_remaining(&rendezvous->request->cursor);
}

static void seek(struct rendezvous *rendezvous, size_t offset)
{
    struct cursor *cursor = &rendezvous->request->cursor;

    cursor->position = cursor->size - rendezvous->request->bytes + offset;
}

/* Of contiguous data. */
static const char *buffer_of(const struct rendezvous *rendezvous)
{
    const struct cursor *cursor = &rendezvous->request->cursor;

    return cursor->base + cursor->size - rendezvous->request->bytes;
}

static void detach(struct rendezvous *rendezvous)
{
    if (rendezvous->is_attached)
        rendezvous->peer->transport->memory->detach(rendezvous->peer->endpoint, &rendezvous->remote);
    rendezvous->is_attached = false;
}

void rendezvous_deregister(struct rendezvous *rendezvous)
{
    if (rendezvous->is_registered)
        rendezvous->peer->transport->memory->deregister_region(rendezvous->registration);
    rendezvous->is_registered = false;
}

static void discard(struct rendezvous *rendezvous)
{
    if (UNLIKELY(rendezvous->is_withdrawn))
        withdrawal_drop(rendezvous);
    detach(rendezvous);
    rendezvous_deregister(rendezvous);
    pool_give(&pool, &rendezvous->item);
}

static void drop_hold(struct rendezvous *rendezvous)
{
    struct request *request = rendezvous->request;

    if (--rendezvous->holds > 0)
        return;
    pair_with(rendezvous->peer)->rendezvous_sends--;
    open_rendezvous--;
    discard(rendezvous);
    peer_release(request->route.peer);
    progress_work_end();
    request_complete(request);
}

static void on_completion(struct minimpi_completion *completion, int error)
{
    struct rendezvous *rendezvous = CONTAINER_OF(completion, struct rendezvous, completion);
    struct request *request = rendezvous->request;

    if (error && peer_is_foreign(rendezvous->peer))
        loss_note_failed_send(request, error);
    else if (error)
        request->error = error_format_in(call_name(request->call), MPI_ERR_OTHER,
                                         "the network could not send the message: %s", strerror(error));
    drop_hold(rendezvous);
}

/* Returns the size of the key, or 0 if the receiver cannot have one. */
static size_t register_memory(struct rendezvous *rendezvous, void *key)
{
    const struct request *request = rendezvous->request;
    const struct minimpi_memory *memory = rendezvous->peer->transport->memory;

    if (!memory || request->cursor.type || request->mode == SEND_BUFFERED || request->bytes <= EAGER_MAX)
        return 0;
    size_t size = peer_register(rendezvous->peer, request->cursor.base + request->cursor.position, request->bytes,
                                MINIMPI_MAY_READ | MINIMPI_MAY_CACHE, key, &rendezvous->registration);
    rendezvous->is_registered = size > 0;
    return size;
}

bool rendezvous_send(struct request *request)
{
    struct peer *peer = request->route.peer;
    struct rendezvous *rendezvous = pool_take(&pool);
    uint64_t key[MINIMPI_KEY_MAX / sizeof(uint64_t)];

    if (!rendezvous) {
        request->error = error_format_in(call_name(request->call), MPI_ERR_NO_MEM, "out of memory; nothing was sent");
        request_complete(request);
        return true;
    }
    *rendezvous = (struct rendezvous){.item = rendezvous->item,
                                      .request = request,
                                      .peer = peer,
                                      .holds = 1,
                                      .awaits_receiver = true,
                                      .completion = {on_completion}};

    struct rts_header header = {.kind = FRAME_RTS,
                                .has_data = request->bytes <= MIN(peer->payload_max, EAGER_MAX) &&
                                            !pair_with(peer)->is_throttling,
                                .is_busy = open_rendezvous - pair_with(peer)->rendezvous_sends >= BUSY_WITH_OTHERS,
                                .envelope = request->route.envelope,
                                .size = request->bytes,
                                .sender = pool_id(&rendezvous->item)};
    struct minimpi_frame frame = {.header = &header, .header_size = sizeof header, .data = key};
    frame.size = (uint32_t)register_memory(rendezvous, key);
    if ((header.has_data ? emit_from_cursor(peer, &frame, &request->cursor, request->bytes)
                         : channel_emit(peer, &frame)) == MINIMPI_RETRY) {
        discard(rendezvous);
        return false;
    }
    if (header.has_data)
        flow_unpolled += request->bytes;
    request->rendezvous = rendezvous;
    peer_hold(peer);
    pair_with(peer)->rendezvous_sends++;
    open_rendezvous++;
    progress_work_begin();
    channel_await_patiently(peer);
    return true;
}

/* Sends part of the range in frames. On a node a waiter takes one payload in each poll, and so sends one too: in an
 * exchange it would otherwise run so far ahead that the chunks leave the cache. */
static void stream(struct rendezvous *rendezvous)
{
    struct request *request = rendezvous->request;
    size_t fragment = fragment_size(rendezvous->peer, request->bytes);
    size_t step = !rendezvous->peer->is_over_network && progress_has_waiter() ? fragment : BYTES_PER_RESUME;
    size_t end = MIN(rendezvous->to, next_offset(rendezvous) + step);

    for (size_t offset; (offset = next_offset(rendezvous)) < end;) {
        struct transfer_header header = {.kind = FRAME_DATA, .transfer = rendezvous->receiver, .offset = offset};
        struct minimpi_frame frame = {.header = &header, .header_size = sizeof header};

        frame.completion = request->mode == SEND_BUFFERED ? NULL : &rendezvous->completion;
        enum minimpi_result result =
            emit_from_cursor(rendezvous->peer, &frame, &request->cursor, MIN(fragment, rendezvous->to - offset));
        if (result == MINIMPI_RETRY)
            return;
        rendezvous->holds += result == MINIMPI_POSTED;
    }
}

/* Writes part of the range into the receive buffer. If that fails, the whole range goes in frames instead. */
static void write_piece(struct rendezvous *rendezvous)
{
    struct cursor *cursor = &rendezvous->request->cursor;
    struct minimpi_span span = {next_offset(rendezvous), MIN(WRITE_PIECE, rendezvous->to - next_offset(rendezvous))};
    struct iovec piece = {cursor->base + cursor->position, span.size};
    struct minimpi_copy copy = {true, &piece, 1, &span, 1, &rendezvous->completion};
    enum minimpi_result result =
        rendezvous->peer->transport->memory->copy(rendezvous->peer->endpoint, &rendezvous->remote, &copy);

    if (result == MINIMPI_FAILED) {
        detach(rendezvous);
        seek(rendezvous, rendezvous->from);
    } else if (result != MINIMPI_RETRY) {
        rendezvous->holds += result == MINIMPI_POSTED;
        cursor->position += span.size;
    }
}

/* Returns false if it must be tried again. */
static bool report_written(struct rendezvous *rendezvous)
{
    struct transfer_header header = {
        .kind = FRAME_WRITTEN, .transfer = rendezvous->receiver, .offset = rendezvous->to - rendezvous->from};
    struct minimpi_frame frame = {.header = &header, .header_size = sizeof header};

    if (rendezvous->holds > 1U + rendezvous->awaits_receiver || channel_emit(rendezvous->peer, &frame) == MINIMPI_RETRY)
        return false;
    detach(rendezvous);
    return true;
}

static void take_rest(struct rendezvous *rendezvous)
{
    rendezvous->owes_rest = false;
    rendezvous->to = rendezvous->from;
    rendezvous->from = 0;
    seek(rendezvous, 0);
}

static bool resume_range(struct outgoing *outgoing, struct peer *peer)
{
    struct rendezvous *rendezvous = CONTAINER_OF(outgoing, struct rendezvous, outgoing);

    if (transfer_gives_up(rendezvous->request, peer)) {
        rendezvous->is_sending = false;
        drop_hold(rendezvous);
        return true;
    }
    if (!rendezvous->is_attached)
        stream(rendezvous);
    else if (next_offset(rendezvous) < rendezvous->to)
        write_piece(rendezvous);
    if (next_offset(rendezvous) < rendezvous->to || (rendezvous->is_attached && !report_written(rendezvous)))
        return false;
    if (rendezvous->owes_rest) {
        take_rest(rendezvous);
        return false;
    }
    rendezvous->is_sending = false;
    drop_hold(rendezvous);
    return true;
}

static void start_sending(struct rendezvous *rendezvous)
{
    rendezvous->is_sending = true;
    rendezvous->holds++;
    rendezvous->outgoing.resume = resume_range;
    channel_queue_bulk(rendezvous->peer, &rendezvous->outgoing);
}

struct rendezvous *rendezvous_find_awaiting(struct peer *peer, uint64_t id)
{
    struct rendezvous *rendezvous = pool_find(&pool, id);

    if (!rendezvous || rendezvous->peer != peer || !rendezvous->awaits_receiver)
        channel_refuse(peer, "an answer to an RTS that was not sent");
    return rendezvous;
}

void rendezvous_stop_awaiting(struct rendezvous *rendezvous)
{
    rendezvous->awaits_receiver = false;
    drop_hold(rendezvous);
}

static void on_cts(struct peer *peer, const void *bytes, const void *key, size_t key_size)
{
    const struct cts_header *header = bytes;
    struct rendezvous *rendezvous = rendezvous_find_awaiting(peer, header->sender);

    if (rendezvous->receiver || !header->receiver || header->from >= header->to ||
        header->to > rendezvous->request->bytes || next_offset(rendezvous) != 0 ||
        ((header->from || key_size) && !rendezvous->is_registered))
        channel_refuse(peer, "a request for bytes that the RTS did not announce");
    if (UNLIKELY(rendezvous->is_withdrawn))
        withdrawal_drop(rendezvous);
    rendezvous->receiver = header->receiver;
    rendezvous->from = header->from;
    rendezvous->to = header->to;
    rendezvous->is_attached =
        key_size && peer->transport->memory->attach(peer->endpoint, key, key_size, rendezvous->to, &rendezvous->remote);
    seek(rendezvous, rendezvous->from);
    start_sending(rendezvous);
    if (rendezvous->from == 0)
        rendezvous_stop_awaiting(rendezvous);
}

static void on_fin(struct peer *peer, const void *bytes, const void *payload, size_t size)
{
    const struct transfer_header *header = bytes;
    struct rendezvous *rendezvous = rendezvous_find_awaiting(peer, header->transfer);

    (void)payload;
    (void)size;
    if (header->wants_rest && !rendezvous->from)
        channel_refuse(peer, "a request for bytes that it has asked for already");
    if (rendezvous->is_registered && !header->wants_rest && !peer->is_over_network && peer != own_peer)
        huge_pages_note_use(buffer_of(rendezvous), rendezvous->request->bytes);
    rendezvous->owes_rest = header->wants_rest;
    if (rendezvous->owes_rest && !rendezvous->is_sending) {
        take_rest(rendezvous);
        start_sending(rendezvous);
    }
    rendezvous_stop_awaiting(rendezvous);
}

struct request *rendezvous_next(uint32_t *index, uint64_t *id)
{
    const struct rendezvous *rendezvous = pool_next(&pool, index);

    *id = rendezvous ? pool_id(&rendezvous->item) : 0;
    return rendezvous ? rendezvous->request : NULL;
}

bool rendezvous_are_finished(void)
{
    return open_rendezvous == 0;
}

void rendezvous_start(void)
{
    channel_handle(FRAME_CTS, sizeof(struct cts_header), on_cts);
    channel_handle(FRAME_FIN, sizeof(struct transfer_header), on_fin);
}

void rendezvous_stop(void)
{
    struct rendezvous *rendezvous;

    for (uint32_t index = 0; (rendezvous = pool_next(&pool, &index));) {
        if (rendezvous->owns_request)
            free(rendezvous->request);
        discard(rendezvous);
    }
    pool_clear(&pool);
    open_rendezvous = 0;
}
