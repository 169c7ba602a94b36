#include "progress/channel.h"
#include "progress/loop.h"
#include "progress/wait_table.h"
#include "support/message.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct channels channels;

/* A frame from channel_post() that had to wait. It is dropped if its peer leaves the job meanwhile. */
struct kept_frame {
    struct outgoing outgoing;
    uint32_t header_size, size;
    uint64_t bytes[]; /* the header, then the payload */
};

static struct {
    frame_handler *handler;
    size_t header_size; /* zero if there is no handler, which no frame matches */
} kinds[UINT8_MAX + 1];

static frame_placer *placers[FRAME_KINDS];

/* What the current resume has met. */
static bool has_sent, was_refused;

/* What one backlog sends between two polls, in bytes. */
enum { BURST_MAX = 256 << 10, FRAME_WEIGHT = 128 };
static size_t burst;

void channel_handle(unsigned kind, size_t header_size, frame_handler *handler)
{
    assert(kind < FRAME_KINDS && header_size % 8 == 0 && header_size <= MINIMPI_HEADER_MAX);
    kinds[kind].handler = handler;
    kinds[kind].header_size = header_size;
}

void channel_place_with(unsigned kind, frame_placer *placer)
{
    placers[kind] = placer;
}

void *channel_place(void *peer, const void *header, size_t header_size, size_t size)
{
    uint8_t kind = *(const uint8_t *)header;

    return kinds[kind].header_size == header_size && placers[kind] ? placers[kind](peer, header, size) : NULL;
}

void channel_refuse(const struct peer *peer, const char *what)
{
    message_fatal("rank %u sent %s: its memory is damaged, or it uses another version of minimpi", peer_name(peer).rank,
                  what);
}

void channel_deliver(void *peer, const void *header, size_t header_size, const void *payload, size_t size)
{
    uint8_t kind = *(const uint8_t *)header;

    if (UNLIKELY(kinds[kind].header_size != header_size))
        channel_refuse(peer, "a frame of an unknown kind");
    channels.last_sender = peer;
    channels.last_sender->frames_taken++;
    kinds[kind].handler(peer, header, payload, size);
}

enum minimpi_result channel_emit(struct peer *peer, const struct minimpi_frame *frame)
{
    enum minimpi_result result = peer->transport->send(peer->endpoint, frame);

    if (result == MINIMPI_RETRY)
        was_refused = true;
    else
        has_sent = true;
    peer->frames_sent += result != MINIMPI_RETRY;
    burst += frame->size + FRAME_WEIGHT;
    return result;
}

static void list_as_awaited(struct peer *peer)
{
    loop_note_news();
    if (peer->transport->wake && list_is_empty(&peer->awaited))
        list_append(&channels.awaited, &peer->awaited);
}

void channel_await(struct peer *peer)
{
    peer->is_awaited_urgently = true;
    list_as_awaited(peer);
}

void channel_await_patiently(struct peer *peer)
{
    peer->is_awaited_urgently = false;
    list_as_awaited(peer);
}

void channels_wake(bool insist)
{
    LIST_EACH (link, &channels.awaited) {
        struct peer *peer = CONTAINER_OF(link, struct peer, awaited);
        enum minimpi_urgency urgency = insist                      ? MINIMPI_ALWAYS
                                       : peer->is_awaited_urgently ? MINIMPI_IF_AWAY
                                                                   : MINIMPI_IF_STUCK;

        if (peer->transport->wake(peer->endpoint, urgency))
            list_detach(link);
    }
}

static void block(struct peer *peer)
{
    loop_note_news();
    if (!list_is_empty(&peer->blocked))
        return;
    list_append(&channels.blocked, &peer->blocked);
    progress_work_begin();
}

/* Returns whether the first outgoing of the queue has finished. */
static bool resume_first(struct peer *peer, struct list *queue)
{
    struct list *link = queue->next;
    struct outgoing *outgoing = CONTAINER_OF(link, struct outgoing, link);

    list_remove(link);
    if (outgoing->resume(outgoing, peer))
        return true;
    list_prepend(queue, link);
    return false;
}

/* Sends the backlog as far as it goes, and returns whether it is empty. Until then the way is not clear, so whatever a
 * resume causes to be sent is queued behind it. */
static bool resume_backlog(struct peer *peer)
{
    for (burst = 0; !list_is_empty(&peer->backlog);) {
        /* A receiver that keeps pace never refuses, and what it says meanwhile is heard only by a poll. */
        if (burst >= BURST_MAX)
            return false;
        if (!resume_first(peer, &peer->backlog)) {
            list_as_awaited(peer);
            return false;
        }
    }
    peer->send = peer->transport->send;
    return true;
}

void channel_queue(struct peer *peer, struct outgoing *outgoing)
{
    peer_connect(peer);
    list_append(&peer->backlog, &outgoing->link);
    if (!peer->send)
        return;

    bool was_dispatching = channels.is_dispatching;
    peer->send = NULL;
    channels.is_dispatching = true;
    if (!resume_backlog(peer))
        block(peer);
    channels.is_dispatching = was_dispatching;
}

void channel_queue_bulk(struct peer *peer, struct outgoing *outgoing)
{
    peer_connect(peer);
    list_append(&peer->bulk, &outgoing->link);
    block(peer);
}

/* Returns whether anything moved, or could move if it were called again. */
static bool resume_peer(struct peer *peer)
{
    /* What leaves now may ask for an answer, and a wake-up that came before it does not cover it. */
    if (!list_is_empty(&peer->backlog))
        list_as_awaited(peer);
    has_sent = was_refused = false;
    if (!resume_backlog(peer))
        return has_sent || !was_refused;

    bool has_finished = list_is_empty(&peer->bulk) || resume_first(peer, &peer->bulk);
    if (!has_finished && was_refused)
        list_as_awaited(peer);
    if (list_is_empty(&peer->backlog) && list_is_empty(&peer->bulk)) {
        list_detach(&peer->blocked);
        progress_work_end();
    }
    return has_finished || has_sent || !was_refused;
}

bool channels_resume(void)
{
    bool has_moved = false;

    LIST_EACH (link, &channels.blocked)
        has_moved |= resume_peer(CONTAINER_OF(link, struct peer, blocked));
    return has_moved;
}

bool channel_is_flushed(void)
{
    return list_is_empty(&channels.blocked);
}

static bool resume_kept(struct outgoing *outgoing, struct peer *peer)
{
    struct kept_frame *kept = CONTAINER_OF(outgoing, struct kept_frame, outgoing);
    struct minimpi_frame frame = {.header = kept->bytes,
                                  .header_size = kept->header_size,
                                  .size = kept->size,
                                  .data = (char *)kept->bytes + kept->header_size};

    if (channel_emit(peer, &frame) == MINIMPI_RETRY && !peer_has_left(peer))
        return false;
    free(kept);
    return true;
}

/* Sends a frame at once and returns NULL, or returns a copy of it to queue. */
static struct outgoing *send_or_keep(struct peer *peer, const void *header, size_t header_size, const void *payload,
                                     size_t size)
{
    struct minimpi_frame frame = {
        .header = header, .header_size = (uint32_t)header_size, .size = (uint32_t)size, .data = payload};

    peer_connect(peer);
    if (channel_try(peer, &frame))
        return NULL;

    struct kept_frame *kept = malloc(sizeof *kept + header_size + size);
    if (!kept)
        message_fatal("out of memory for a control message to rank %u (MPI_ERR_NO_MEM)", peer_name(peer).rank);
    kept->outgoing.resume = resume_kept;
    kept->header_size = frame.header_size;
    kept->size = frame.size;
    memcpy(kept->bytes, header, header_size);
    if (size)
        memcpy((char *)kept->bytes + header_size, payload, size);
    return &kept->outgoing;
}

void channel_post(struct peer *peer, const void *header, size_t header_size, const void *payload, size_t size)
{
    struct outgoing *kept = send_or_keep(peer, header, header_size, payload, size);

    if (kept)
        channel_queue(peer, kept);
}

void channel_post_first(struct peer *peer, const void *header, size_t header_size)
{
    struct outgoing *kept = send_or_keep(peer, header, header_size, NULL, 0);

    if (kept && peer->send)
        channel_queue(peer, kept);
    else if (kept)
        list_prepend(&peer->backlog, &kept->link);
}

void channel_retry_first(struct peer *peer)
{
    if (!list_is_empty(&peer->backlog) &&
        CONTAINER_OF(peer->backlog.next, struct outgoing, link)->resume == resume_kept)
        resume_first(peer, &peer->backlog);
}

void channels_open(void)
{
    list_init(&channels.blocked);
    list_init(&channels.awaited);
    channels.last_sender = NULL;
}

void channels_close(void)
{
    LIST_EACH (peer_link, &channels.blocked) {
        LIST_EACH (link, &CONTAINER_OF(peer_link, struct peer, blocked)->backlog) {
            struct outgoing *outgoing = CONTAINER_OF(link, struct outgoing, link);

            if (outgoing->resume == resume_kept)
                free(CONTAINER_OF(outgoing, struct kept_frame, outgoing));
        }
    }
    list_init(&channels.blocked);
}
