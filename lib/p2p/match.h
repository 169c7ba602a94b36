/* The one matcher. Posted receives are queued under their patterns, wildcards and all, and messages that nobody has
 * asked for under their envelopes. An arrival looks at one queue for each kind of pattern that is in use, and a fully
 * specified receive at one. A receive with a wildcard asks an index of the unexpected messages: see index.h. */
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
    size_t wildcards;       /* posted receives that have one, and `sleeping_probes` */
    size_t sleeping_probes; /* while there are any, unexpected messages are announced under every pattern they fit */
    uint64_t posts;
    struct list arrival_order; /* struct unexpected */
    struct keyed_queue posted, unexpected;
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

static inline void match_post(struct request *request)
{
    request->is_posted = true;
    request->posted.order = matcher.posts++;
    matcher.wildcards += has_wildcard(request->route.envelope);
    keyed_queue_add(&matcher.posted, key_of(request->route.envelope), &request->posted.node);
}

void match_unpost(struct request *request);
struct request *match_take_posted_slowly(struct envelope envelope);

/* Goes through the posted receives, starting with NULL and `*bucket` zero. None may come or go meanwhile. */
struct request *match_next_posted(const struct request *previous, size_t *bucket);

/* Returns the receive that was posted first of those that a message fits, or NULL. */
static inline struct request *match_take_posted(struct envelope envelope)
{
    if (UNLIKELY(matcher.wildcards))
        return match_take_posted_slowly(envelope);
    struct keyed_node **place = keyed_queue_place(&matcher.posted, key_of(envelope));
    if (!*place)
        return NULL;
    struct request *request = CONTAINER_OF(keyed_queue_take(&matcher.posted, place), struct request, posted.node);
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
