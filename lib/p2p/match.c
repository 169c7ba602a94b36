#include "lib/p2p/match.h"

#include "lib/p2p/index.h"
#include "lib/p2p/protocol.h"
#include "lib/p2p/store.h"

struct matcher matcher;

void match_start(void)
{
    matcher.wildcards = 0;
    list_init(&matcher.arrival_order);
    keyed_queue_init(&matcher.posted);
    keyed_queue_init(&matcher.unexpected);
    index_start();
    store_start();
}

void match_stop(void)
{
    LIST_EACH (link, &matcher.arrival_order)
        store_give(CONTAINER_OF(link, struct unexpected, arrival));
    list_init(&matcher.arrival_order);
    keyed_queue_clear(&matcher.posted);
    keyed_queue_clear(&matcher.unexpected);
    index_stop();
    store_stop();
}

void match_unpost(struct request *request)
{
    request->is_posted = false;
    matcher.wildcards -= has_wildcard(request->route.envelope);
    keyed_queue_remove(&matcher.posted, &request->posted.node);
}

/* One of the four patterns that fit. */
static inline struct queue_key key_of_pattern(struct envelope envelope, int kind)
{
    return key_of((struct envelope){envelope.context, kind & 1 ? MPI_ANY_SOURCE : envelope.source,
                                    kind & 2 ? MPI_ANY_TAG : envelope.tag});
}

static COLD void announce_unexpected(struct envelope envelope)
{
    for (int kind = 0; kind < 4; kind++)
        progress_announce(key_of_pattern(envelope, kind));
}

struct request *match_take_posted_slowly(struct envelope envelope)
{
    struct request *first = NULL;

    for (int kind = 0; kind < 4; kind++) {
        struct keyed_node *node = *keyed_queue_place(&matcher.posted, key_of_pattern(envelope, kind));
        struct request *request = node ? CONTAINER_OF(node, struct request, posted.node) : NULL;

        if (request && (!first || request->posted.order < first->posted.order))
            first = request;
    }
    if (first)
        match_unpost(first);
    else if (UNLIKELY(matcher.sleeping_probes))
        announce_unexpected(envelope);
    return first;
}

struct request *match_next_posted(const struct request *previous, size_t *bucket)
{
    struct keyed_node *node = NULL;

    if (previous) {
        node = CONTAINER_OF(previous->posted.node.same_key.next, struct keyed_node, same_key);
        if (node->is_oldest)
            node = node->next_key;
    }
    while (!node && *bucket < (size_t)1 << (64 - matcher.posted.shift))
        node = matcher.posted.buckets[(*bucket)++];
    return node ? CONTAINER_OF(node, struct request, posted.node) : NULL;
}

struct unexpected *match_add_unexpected(struct peer *peer, struct envelope envelope, size_t capacity)
{
    struct unexpected *message = store_take(capacity);

    message->peer = peer;
    peer_hold(peer);
    message->stored = 0;
    message->entries = NULL;
    keyed_queue_add(&matcher.unexpected, key_of(envelope), &message->node);
    list_append(&matcher.arrival_order, &message->arrival);
    flow_note_arrival(peer);
    return message;
}

static bool fits(struct envelope envelope, struct envelope pattern)
{
    return envelope.context == pattern.context &&
           (pattern.source == MPI_ANY_SOURCE || pattern.source == envelope.source) &&
           (pattern.tag == MPI_ANY_TAG || pattern.tag == envelope.tag);
}

struct unexpected *match_find_unexpected(struct envelope pattern)
{
    if (!has_wildcard(pattern)) {
        struct keyed_node *node = *keyed_queue_place(&matcher.unexpected, key_of(pattern));

        return node ? CONTAINER_OF(node, struct unexpected, node) : NULL;
    }

    /* Most wildcards take the messages as they come. */
    struct unexpected *oldest = CONTAINER_OF(matcher.arrival_order.next, struct unexpected, arrival);
    return fits(envelope_of(oldest), pattern) ? oldest : index_find(index_for(pattern), key_of(pattern));
}

void match_remove_unexpected(struct unexpected *message)
{
    keyed_queue_remove(&matcher.unexpected, &message->node);
    list_remove(&message->arrival);
    if (UNLIKELY(message->entries))
        index_remove(message);
}

void unexpected_free(struct unexpected *message)
{
    peer_release(message->peer);
    store_give(message);
    flow_note_departure();
}
