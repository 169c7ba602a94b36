/* The point-to-point protocol: its frames, and what its files share.
 *
 * Eager: a message of up to EAGER_MAX bytes leaves without being asked for, as one EAGER frame and perhaps MORE frames,
 * with no other eager message in between.
 *
 * Rendezvous: the sender sends an RTS (request to send). Once a receive has matched it, the receiver reads part of the
 * data itself, all or none, and asks for the rest with a CTS (clear to send). The sender answers with DATA frames, or
 * writes the data and says that it has WRITTEN. A receiver that has read anything itself, or asks for nothing, ends
 * with a FIN.
 *
 * Flow control: a receiver that holds too much tells each sender to THROTTLE, which makes every message a rendezvous
 * until the next THROTTLE.
 *
 * Taking back: a sender may WITHDRAW an RTS. The receiver answers that it has DROPPED it, or that a probe has CLAIMED
 * it. If a receive has matched it, the rendezvous goes on, and that is the answer.
 *
 * Losses: members pass on the news of a BREAK of their communicator, and withdraw each RTS of theirs on it. */
#ifndef LIB_P2P_PROTOCOL_H
#define LIB_P2P_PROTOCOL_H

#include "lib/core/counters.h"
#include "lib/p2p/loss.h"
#include "lib/p2p/match.h"
#include "lib/p2p/p2p.h"
#include "lib/p2p/pair.h"
#include "progress/jobs/job.h"

#include <limits.h>

enum { EAGER_MAX = 64 << 10 };

enum p2p_frame {
    FRAME_EAGER = FRAME_KINDS_P2P,
    FRAME_MORE,
    FRAME_RTS,
    FRAME_CTS,
    FRAME_DATA,
    FRAME_WRITTEN,
    FRAME_FIN,
    FRAME_THROTTLE,
    FRAME_WITHDRAW,
    FRAME_BREAK,
    FRAME_DROPPED,
    FRAME_CLAIMED,
};

/* Two whole words, because a transport reads it back at once. A load that spans several recent stores waits until all
 * earlier stores have left the core, and so for the cache miss of the previous message. */
struct eager_header {
    uint64_t kind_size_tag;  /* 8, 24 and 32 bits */
    uint64_t context_source; /* as in the register that passes an envelope */
};

/* For MORE and THROTTLE. */
struct short_header {
    uint8_t kind;
    uint8_t unused[7];
};

struct rts_header {
    uint8_t kind;
    uint8_t has_data, is_busy; /* see struct rts_terms */
    uint8_t unused;
    struct envelope envelope;
    uint64_t size;
    uint64_t sender; /* the id of its transfer */
};

/* The payload is the key to the receive buffer, or empty. */
struct cts_header {
    uint8_t kind;
    uint8_t unused[7];
    uint64_t sender, receiver;
    uint64_t from, to; /* the bytes to send. If `from` is not zero, a FIN follows */
};

/* For DATA, WRITTEN, FIN, WITHDRAW, DROPPED and CLAIMED. */
struct transfer_header {
    uint8_t kind;
    uint8_t wants_rest; /* FIN: the receiver could not read its part after all, so send that too */
    uint8_t unused[6];
    uint64_t transfer;
    uint64_t offset; /* DATA: where the payload goes. WRITTEN: how many bytes were */
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the kind is the first byte of its word");

static inline struct eager_header eager_header(const struct envelope *envelope, size_t size)
{
    return (struct eager_header){FRAME_EAGER | size << 8 | (uint64_t)(uint32_t)envelope->tag << 32,
                                 envelope->context | (uint64_t)(uint32_t)envelope->source << 32};
}

/* A message gets at least two frames, so that the receiver copies one while the next is being written. */
static inline size_t fragment_size(const struct peer *peer, size_t message_size)
{
    size_t half = round_up((message_size + 1) / 2, CACHE_LINE);

    return MIN(MAX(half, peer->payload_step), peer->payload_max);
}

/* Partitioned communication sends its greetings and partitions under source numbers that no rank has. */
static inline int greeting_source(int rank)
{
    return -2 - rank;
}

static inline int partition_source(int rank)
{
    return INT_MIN + rank;
}

static inline int rank_of_source(int source)
{
    return source >= 0 ? source : source < INT_MIN / 2 ? source - INT_MIN : -2 - source;
}

/* eager.c */

void eager_start(void);

/* Fails the receive of a message that a lost peer has sent only in part. */
void eager_note_loss(struct peer *peer);

/* For a frame's `pack`: its `data` is a cursor. */
void pack_from_cursor(void *cursor, void *payload, size_t size);

/* Sends the cursor's next `size` bytes under a header, and advances it unless the answer is retry. */
enum minimpi_result emit_from_cursor(struct peer *peer, struct minimpi_frame *frame, struct cursor *cursor,
                                     size_t size);

/* Makes a send in SEND_BUFFERED mode go on from `copy`, which has room for what it has not sent yet. With `pack` that
 * is put there; otherwise the caller has moved it. */
void send_move(struct request *request, char *copy, bool pack);

/* Fills in the status of a receive that has matched a message, and its error if the message is too long. */
void receive_matched(struct request *request, struct envelope envelope, size_t size);

/* Gives a receive a message that has left the queue, and frees the message. */
void receive_unexpected(struct request *request, struct unexpected *message);

/* rendezvous.c: the sender's side of a rendezvous */

void rendezvous_start(void);
void rendezvous_stop(void);
bool rendezvous_are_finished(void);

/* For an outgoing's resume. Returns false if there was no room. */
bool rendezvous_send(struct request *request);

/* Goes through the sends whose RTS has left, starting with `*index` zero. */
struct request *rendezvous_next(uint32_t *index, uint64_t *id);

/* accept.c: the receiver's side */

void accepts_start(void);
void accepts_stop(void);
bool accepts_are_finished(void);

/* Fails those whose sender is lost. */
void accepts_review(void);

/* Takes an RTS that a receive has matched. */
void rts_accept(struct request *request, struct peer *peer, struct rts_terms terms, const void *payload, size_t size);

/* withdraw.c: taking sends back */

void withdrawals_start(void);
void withdrawals_stop(void);

/* Does nothing if the receiver has asked for the data. Otherwise the send may end unmatched, with the error it has. */
void rendezvous_withdraw(struct rendezvous *rendezvous);

/* For a class's `cancel`: cancels a send that has neither completed nor been matched. */
int cancel_send(struct request *request);

/* probe.c */

void probes_stop(void);

/* Returns the RTS with this key_of_rts() if a probe has matched it and no receive has yet, and otherwise NULL. */
struct unexpected *probe_find_claimed(struct queue_key rts);

/* flow.c */

void flow_start(void);

/* After a message from `peer` has joined the unexpected ones, and after one has left them. */
void flow_note_arrival(struct peer *peer);
void flow_note_departure(void);

/* Forgets a lost peer, and closes the fast path to it. */
void flow_note_loss(struct peer *peer);

/* Makes do with what is held now, since memory has run out. */
void flow_lower_limit(void);

/* How much a sender may send between two polls, and so before it hears that it must throttle. */
enum { UNPOLLED_MAX = 64 << 10, MESSAGE_WEIGHT = 128 };

extern INTERNAL size_t flow_unpolled;

static inline void flow_note_sent(size_t size)
{
    flow_unpolled += size + MESSAGE_WEIGHT;
    if (UNLIKELY(flow_unpolled > UNPOLLED_MAX)) {
        flow_unpolled = 0;
        progress_catch_up();
    }
}

/* The inline form of send_at_once(). */
static ALWAYS_INLINE bool send_in_one_frame(const struct route *route, const struct cursor *cursor)
{
    struct peer *peer = route->peer;
    size_t size = cursor_remaining(cursor);
    struct eager_header header = eager_header(&route->envelope, size);
    struct minimpi_frame frame = {.header = &header, .header_size = sizeof header, .size = (uint32_t)size};
    struct cursor copy;

    if (UNLIKELY(size > peer->payload_step || size > EAGER_MAX || pair_with(peer)->is_throttling))
        return false;
    if (LIKELY(!cursor->type)) {
        frame.data = (const void *)((uintptr_t)cursor->base + cursor->position);
    } else {
        cursor_assign(&copy, cursor);
        frame.data = &copy;
        frame.pack = pack_from_cursor;
    }
    if (UNLIKELY(!channel_try(peer, &frame)))
        return false;
    traffic_add(&counters.sent, size);
    flow_note_sent(size);
    return true;
}

/* The inline form of receive_start(), for a request whose cursor and pattern are in place. */
static ALWAYS_INLINE void receive_post(struct request *request)
{
    struct unexpected *message = match_take_unexpected(&request->route.envelope);

    if (message)
        receive_unexpected(request, message);
    else if (losses_matter() && receive_gives_up(request))
        request_complete(request);
    else
        match_post(request);
}

#endif
