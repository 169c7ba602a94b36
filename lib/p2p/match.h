/* The one matcher. Posted receives wait in one line, since most messages are for the first of them. One that a message
 * passes over is filed under its pattern, wildcards and all, and so is passed over only once. An arrival then looks at
 * one queue for each kind of pattern that is in use.
 *
 * Messages that nobody has asked for are filed under their envelopes. A fully specified receive looks at one queue, and
 * one with a wildcard asks an index: see index.h. */
#ifndef LIB_P2P_MATCH_H
#define LIB_P2P_MATCH_H

#include "lib/p2p/request.h"

struct rts_terms {
    uint64_t sender; /* the id of its RTS; zero for an eager message */
    bool has_data;   /* the payload is the whole message; otherwise it is the key to it, or empty */
    bool is_busy;    /* with other receivers, so that this one should copy the data itself */
};

struct unexpected {
    struct pool_item item; /* of a small one */
    struct keyed_node node;
    struct list arrival;
    struct index_entry *entries;
    struct peer *peer; /* held */
    uint64_t size;     /* of the whole message */
    struct rts_terms rts;
    uint32_t stored, capacity; /* of `payload` */
    _Alignas(8) char payload[];
};

struct matcher {
    size_t wildcards;       /* filed receives that have one */
    size_t sleeping_probes; /* while there are any, unexpected messages are announced under every pattern they fit */
    uint64_t posts, filed_below; /* the order of the next receive, and a bound on that of the filed ones */
    struct list line;            /* the others, by `same_key` */
    struct list arrival_order;   /* struct unexpected */
    struct keyed_queue filed, unexpected;
};

extern INTERNAL struct matcher matcher;

void match_start(void);

/* Frees the unexpected messages. */
void match_stop(void);

static inline struct queue_key key_of(struct envelope envelope)
{
    return (struct queue_key){envelope.context | (uint64_t)(uint32_t)envelope.source << 32, (uint32_t)envelope.tag};
}

/* The rendezvous that one peer has open differ in the lower halves of their ids. */
static inline struct queue_key key_of_rts(const struct peer *peer, uint64_t id)
{
    return (struct queue_key){(uintptr_t)peer, (uint32_t)id};
}

static inline struct envelope envelope_of(const struct unexpected *message)
{
    const struct keyed_node *node = &message->node;

    return (struct envelope){(uint32_t)node->key_high, (int32_t)(node->key_high >> 32), (int32_t)node->key_low};
}

static inline bool has_wildcard(struct envelope pattern)
{
    return pattern.source == MPI_ANY_SOURCE || pattern.tag == MPI_ANY_TAG;
}

static inline bool envelope_fits(struct envelope envelope, struct envelope pattern)
{
    return envelope.context == pattern.context &&
           (pattern.source == envelope.source || pattern.source == MPI_ANY_SOURCE) &&
           (pattern.tag == envelope.tag || pattern.tag == MPI_ANY_TAG);
}

/* Files all but the latest LINE_STEP receives, so that no message has to pass over many. */
enum { LINE_STEP = 256 };
void match_shorten_line(void);

static inline void match_post(struct request *request)
{
    request->is_posted = true;
    request->posted.order = matcher.posts++;
    list_append(&matcher.line, &request->posted.node.same_key);
    if (UNLIKELY(matcher.posts % LINE_STEP == 0))
        match_shorten_line();
}

void match_unpost(struct request *request);

/* Returns the receive that was posted first of those that a message fits, or NULL. It stays posted. */
struct request *match_find_posted(struct envelope envelope);

struct request *match_take_posted_slowly(struct envelope envelope);

/* Goes through the posted receives, starting with NULL and `*bucket` zero. None may come or go meanwhile. */
struct request *match_next_posted(const struct request *previous, size_t *bucket);

static inline struct request *in_line_after(const struct list *link)
{
    return link->next == &matcher.line ? NULL : CONTAINER_OF(link->next, struct request, posted.node.same_key);
}

/* Like match_find_posted(), for a message that has arrived: the receive is posted no longer. */
static inline struct request *match_take_posted(struct envelope envelope)
{
    struct request *request = in_line_after(&matcher.line);

    if (UNLIKELY(matcher.filed.keys || !request || !envelope_fits(envelope, request->route.envelope)))
        return match_take_posted_slowly(envelope);
    list_remove(&request->posted.node.same_key);
    request->is_posted = false;
    return request;
}

/* Queues a message with room for `capacity` bytes of payload, none of it stored yet. */
struct unexpected *match_add_unexpected(struct peer *peer, struct envelope envelope, size_t capacity);

/* Returns the oldest message that fits the pattern, or NULL. The queue must not be empty. */
struct unexpected *match_find_unexpected(struct envelope pattern);

/* Takes a message out of the queue. It stays charged to the budget until unexpected_free(). */
void match_remove_unexpected(struct unexpected *message);
void unexpected_free(struct unexpected *message);

static inline struct unexpected *match_take_unexpected(const struct envelope *pattern)
{
    struct unexpected *message = list_is_empty(&matcher.arrival_order) ? NULL : match_find_unexpected(*pattern);

    if (message)
        match_remove_unexpected(message);
    return message;
}

#endif
