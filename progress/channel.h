/* The ordered channel to each peer: frames go out through the transport or wait in the peer's one backlog, and come in
 * through the handler of their kind. */
#ifndef PROGRESS_CHANNEL_H
#define PROGRESS_CHANNEL_H

#include "progress/peer.h"

/* The first byte of every header. Each chapter of lib/ numbers its own kinds from its base. */
enum {
    FRAME_KINDS_P2P = 0,
    FRAME_KINDS_WINDOW = 16,
    FRAME_KINDS_DIAGNOSIS = 44,
    FRAME_KINDS_COLL = 47,
    FRAME_KIND_FAREWELL = 48,
    FRAME_KIND_RECEIPT,
    FRAME_KINDS
};

/* Runs inside the transport's poll, in an application thread or the engine. It must consume the frame, may send, and
 * must not wait, release the lock or call the user: progress_schedule() is for work that does. Header and payload are
 * valid only during the call. */
typedef void frame_handler(struct peer *peer, const void *header, const void *payload, size_t size);

/* Frames of this kind with a header of another size are refused. */
void channel_handle(unsigned kind, size_t header_size, frame_handler *handler);

/* Says where the payload of a frame that is on its way belongs, or NULL. The handler may then find it there. It must
 * change nothing, and the memory must stay valid until the handler has run or the peer is lost. */
typedef void *frame_placer(struct peer *peer, const void *header, size_t size);
void channel_place_with(unsigned kind, frame_placer *placer);

/* For a frame that no correct peer sends: ends the job. */
COLD _Noreturn void channel_refuse(const struct peer *peer, const char *what);

/* Something that has frames to send, usually a member of a larger struct. `resume` sends as many as it can with
 * channel_emit(), under the rules for handlers. It returns false if it must be called again. After it has returned true
 * the channel does not touch the outgoing, so `resume` may free it or queue it again. */
struct outgoing {
    struct list link;
    bool (*resume)(struct outgoing *outgoing, struct peer *peer);
};

/* Resumes `outgoing` after all that was queued before it: at once, if nothing was. */
void channel_queue(struct peer *peer, struct outgoing *outgoing);

/* The same for long transfers that other frames may overtake. These keep their order among themselves, and start in
 * the next poll. `resume` should return after a few hundred KiB. */
void channel_queue_bulk(struct peer *peer, struct outgoing *outgoing);

/* Takes back an outgoing that is queued and has not finished. Not from within a resume. */
static inline void channel_unqueue(struct outgoing *outgoing)
{
    list_remove(&outgoing->link);
}

/* Sends a header and a small payload in order, keeping a copy if they have to wait. Never drops them. */
void channel_post(struct peer *peer, const void *header, size_t header_size, const void *payload, size_t size);

/* The same for a header that must not wait for the backlog. It overtakes all that is queued, even its own kind. */
void channel_post_first(struct peer *peer, const void *header, size_t header_size);

/* For a handler: tries again to send such a header, which would otherwise wait until the poll has ended. */
void channel_retry_first(struct peer *peer);

/* Says that the frames sent or queued so far ask for an answer. If we come to wait and the peer's application is not
 * there to give one, its engine is woken. */
void channel_await(struct peer *peer);

/* The same for an answer that the peer's application would come to give in any case, so that it gets time to. */
void channel_await_patiently(struct peer *peer);

/* Whether nothing is waiting to be sent to any peer. */
bool channel_is_flushed(void);

/* Only for an outgoing's `resume`: sends one frame now. */
enum minimpi_result channel_emit(struct peer *peer, const struct minimpi_frame *frame);

/* The fast path: sends one frame if the peer is connected, nothing is queued before it and there is room. */
static inline bool channel_try(struct peer *peer, const struct minimpi_frame *frame)
{
    if (UNLIKELY(!peer->send) || peer->send(peer->endpoint, frame) == MINIMPI_RETRY)
        return false;
    peer->frames_sent++;
    return true;
}

/* ---- For this layer only ---- */

struct channels {
    struct list blocked; /* peers with a backlog or bulk */
    struct list awaited; /* peers that may need waking */
    struct peer *last_sender;
    bool is_dispatching; /* inside a handler or an outgoing's resume */
};

extern INTERNAL struct channels channels;

void channels_open(void);

void channel_deliver(void *peer, const void *header, size_t header_size, const void *payload, size_t size);
void *channel_place(void *peer, const void *header, size_t header_size, size_t size);

/* Resumes what is queued for the blocked peers. Returns whether anything moved. */
bool channels_resume(void);

/* Wakes the engines of the awaited peers that are away, or with `insist` of all that have frames to take. */
void channels_wake(bool insist);
void channels_close(void);

#endif
