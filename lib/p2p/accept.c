/* The receiver's side of a rendezvous, and the choice of how the data moves. */
#include "lib/p2p/copies.h"
#include "lib/p2p/protocol.h"
#include "support/huge_pages.h"
#include "support/message.h"

enum { FIRST_PIECE = 16 << 10, READ_PIECE = 1 << 20, SHARED_FROM = 32 << 10, PAGE = 4096 };

struct accept {
    struct pool_item item;
    struct request *request; /* its `bytes` is how many to take */
    struct peer *peer;       /* held */
    uint64_t sender;         /* the id of its RTS */
    size_t start;            /* the cursor's position at the message's first byte */
    size_t read, own;        /* we read the bytes before `own`, and have started on those before `read` */
    size_t missing;          /* bytes that the sender owes */
    unsigned posted;         /* reads that have not finished */
    bool awaits_reads;       /* all have been started, so the last to finish ends the reading */
    bool is_reading, has_failed, has_sent_cts, is_registered, is_sender_busy;
    enum copy_way way;
    void *registration;
    struct minimpi_remote remote; /* the send buffer, while `is_reading` */
    struct minimpi_completion completion;
    struct outgoing outgoing;
};

static struct pool pool = POOL_OF(pool, struct accept);
static size_t open_accepts;

static void send_fin(struct peer *peer, uint64_t sender, bool wants_rest)
{
    struct transfer_header header = {.kind = FRAME_FIN, .wants_rest = wants_rest, .transfer = sender};

    channel_post(peer, &header, sizeof header, NULL, 0);
}

static char *buffer_of(const struct accept *accept)
{
    return accept->request->cursor.base + accept->start;
}

static void finish_if_over(struct accept *accept)
{
    struct request *request = accept->request;

    if (accept->is_reading || (accept->missing && !transfer_gives_up(request, accept->peer)))
        return;
    if (accept->way != COPY_UNTIMED) {
        bool may_improve = accept->way == COPY_ONCE && huge_pages_note_use(buffer_of(accept), request->bytes);

        copies_note_end(accept->peer, request->bytes, accept->way, may_improve, clock_now());
    }
    if (accept->is_registered)
        accept->peer->transport->memory->deregister_region(accept->registration);
    peer_release(accept->peer);
    pool_give(&pool, &accept->item);
    open_accepts--;
    progress_work_end();
    request_complete(request);
}

/* Leaves everything from byte `from` on to the sender: to write, if `may_write`, and otherwise to send in frames. */
static void send_cts(struct accept *accept, size_t from, bool may_write)
{
    struct peer *peer = accept->peer;
    size_t to = accept->request->bytes, key_size = 0;
    struct cts_header header = {
        .kind = FRAME_CTS, .sender = accept->sender, .receiver = pool_id(&accept->item), .from = from, .to = to};
    uint64_t key[MINIMPI_KEY_MAX / sizeof(uint64_t)];

    if (may_write)
        key_size = peer_register(peer, buffer_of(accept), to, MINIMPI_MAY_WRITE | MINIMPI_MAY_CACHE, key,
                                 &accept->registration);
    accept->is_registered = key_size > 0;
    accept->has_sent_cts = true;
    accept->own = from;
    accept->missing = to - from;
    channel_post(peer, &header, sizeof header, key, key_size);
    channel_await_patiently(peer);
}

static bool may_share(const struct accept *accept)
{
    return !accept->has_sent_cts && !accept->is_sender_busy && accept->own - accept->read >= SHARED_FROM &&
           accept->peer != own_peer && accept->peer->transport->is_attending;
}

/* Two cores copy faster than one, so a sender that is waiting anyway is put to work. Each side copies half of what is
 * left, or the sender sends it all in frames, which we copy out while it writes the next: see copies.h. */
static void share_if_it_pays(struct accept *accept)
{
    size_t left = accept->own - accept->read;

    if (!may_share(accept) || !peer_is_attending(accept->peer))
        return;
    if (!accept->remote.mapped)
        accept->way = copies_choose(accept->peer, accept->request->bytes, open_accepts);
    if (accept->remote.mapped || accept->way == COPY_ONCE)
        send_cts(accept, accept->read + left / 2 / PAGE * PAGE, true);
    else
        send_cts(accept, accept->read, false);
}

/* A sender that is not waiting yet is often about to, so while it may still be asked the pieces start small. A device
 * takes all at once, and so needs one registration. */
static size_t next_piece(const struct accept *accept)
{
    size_t most = may_share(accept) ? MIN(accept->read + FIRST_PIECE, READ_PIECE) : READ_PIECE;

    if (peer_port(accept->peer)->has_rdma)
        most = SIZE_MAX;
    return MIN(most, accept->own - accept->read);
}

static void read_piece(struct accept *accept)
{
    struct minimpi_span span = {accept->read, next_piece(accept)};
    struct iovec piece = {buffer_of(accept) + span.offset, span.size};
    struct minimpi_copy copy = {false, &piece, 1, &span, 1, &accept->completion};
    enum minimpi_result result = accept->peer->transport->memory->copy(accept->peer->endpoint, &accept->remote, &copy);

    accept->has_failed |= result == MINIMPI_FAILED;
    accept->posted += result == MINIMPI_POSTED;
    if (result != MINIMPI_RETRY)
        accept->read += span.size;
}

/* Some memory, such as a device's, cannot be read from outside. Then the sender has to send our part too. */
static void stop_reading(struct accept *accept)
{
    accept->peer->transport->memory->detach(accept->peer->endpoint, &accept->remote);
    accept->is_reading = false;
    if (accept->has_failed && !accept->has_sent_cts) {
        send_cts(accept, 0, false);
    } else if (accept->own > 0) {
        send_fin(accept->peer, accept->sender, accept->has_failed);
        if (accept->has_failed) {
            accept->missing += accept->own;
            channel_await(accept->peer);
        }
    }
    finish_if_over(accept);
}

static void on_completion(struct minimpi_completion *completion, int error)
{
    struct accept *accept = CONTAINER_OF(completion, struct accept, completion);

    accept->has_failed |= error != 0;
    if (--accept->posted == 0 && accept->awaits_reads)
        stop_reading(accept);
}

static bool has_more_to_read(const struct accept *accept)
{
    return accept->read < accept->own && !accept->has_failed;
}

static bool resume_reading(struct outgoing *outgoing, struct peer *peer)
{
    struct accept *accept = CONTAINER_OF(outgoing, struct accept, outgoing);

    (void)peer;
    if (has_more_to_read(accept))
        share_if_it_pays(accept);
    if (has_more_to_read(accept))
        read_piece(accept);
    if (has_more_to_read(accept))
        return false;
    accept->awaits_reads = true;
    if (!accept->posted)
        stop_reading(accept);
    return true;
}

void rts_accept(struct request *request, struct peer *peer, struct rts_terms terms, const void *payload, size_t size)
{
    if (terms.has_data || request->bytes == 0) {
        cursor_unpack(&request->cursor, payload, request->bytes);
        send_fin(peer, terms.sender, false);
        request_complete(request);
        return;
    }

    const struct minimpi_memory *memory = peer->transport->memory;
    struct accept *accept = pool_take(&pool);
    if (!accept)
        message_fatal("%s: out of memory for a message that has been matched (MPI_ERR_NO_MEM)",
                      call_name(request->call));
    *accept = (struct accept){.item = accept->item,
                              .request = request,
                              .peer = peer,
                              .sender = terms.sender,
                              .start = request->cursor.position,
                              .own = request->bytes,
                              .is_sender_busy = terms.is_busy,
                              .completion = {on_completion},
                              .outgoing.resume = resume_reading};
    peer_hold(peer);
    open_accepts++;
    progress_work_begin();
    accept->is_reading = size && memory && !request->cursor.type &&
                         memory->attach(peer->endpoint, payload, size, request->bytes, &accept->remote);
    if (accept->is_reading)
        channel_queue_bulk(peer, &accept->outgoing);
    else
        send_cts(accept, 0, false);
    finish_if_over(accept);
}

static void on_rts(struct peer *peer, const void *bytes, const void *payload, size_t size)
{
    const struct rts_header *header = bytes;
    struct rts_terms terms = {header->sender, header->has_data, header->is_busy};

    if (!terms.sender || (terms.has_data ? size != header->size : size > MINIMPI_KEY_MAX))
        channel_refuse(peer, "an RTS without an id, or of a wrong size");

    struct request *request = match_take_posted(header->envelope);
    if (request) {
        receive_matched(request, header->envelope, header->size);
        rts_accept(request, peer, terms, payload, size);
        return;
    }
    struct unexpected *message = match_add_unexpected(peer, header->envelope, size);
    message->size = header->size;
    message->rts = terms;
    message->stored = (uint32_t)size;
    memcpy(message->payload, payload, size);
}

static struct accept *find_owed(struct peer *peer, uint64_t id, uint64_t size)
{
    struct accept *accept = pool_find(&pool, id);

    if (!accept || accept->peer != peer || size > accept->missing)
        channel_refuse(peer, "data that was not asked for");
    accept->missing -= size;
    return accept;
}

static void *place_data(struct peer *peer, const void *bytes, size_t size)
{
    const struct transfer_header *header = bytes;
    const struct accept *accept = pool_find(&pool, header->transfer);

    if (!accept || accept->peer != peer || accept->request->cursor.type || size > accept->missing ||
        header->offset > accept->request->bytes - size)
        return NULL;
    return buffer_of(accept) + header->offset;
}

static void on_data(struct peer *peer, const void *bytes, const void *payload, size_t size)
{
    const struct transfer_header *header = bytes;
    struct accept *accept = find_owed(peer, header->transfer, size);
    struct cursor *cursor = &accept->request->cursor;

    if (header->offset > accept->request->bytes - size)
        channel_refuse(peer, "data beyond the end of a message");
    cursor->position = accept->start + header->offset;
    if (cursor->type || (uintptr_t)payload != (uintptr_t)cursor->base + cursor->position)
        cursor_unpack(cursor, payload, size);
    finish_if_over(accept);
}

static void on_written(struct peer *peer, const void *bytes, const void *payload, size_t size)
{
    const struct transfer_header *header = bytes;

    (void)payload;
    (void)size;
    finish_if_over(find_owed(peer, header->transfer, header->offset));
}

void accepts_review(void)
{
    struct accept *accept;

    for (uint32_t index = 0; (accept = pool_next(&pool, &index));)
        finish_if_over(accept);
}

bool accepts_are_finished(void)
{
    return open_accepts == 0;
}

void accepts_start(void)
{
    channel_handle(FRAME_RTS, sizeof(struct rts_header), on_rts);
    channel_handle(FRAME_DATA, sizeof(struct transfer_header), on_data);
    channel_place_with(FRAME_DATA, place_data);
    channel_handle(FRAME_WRITTEN, sizeof(struct transfer_header), on_written);
}

void accepts_stop(void)
{
    pool_clear(&pool);
    open_accepts = 0;
}
