#include "lib/p2p/match.h"

#include "lib/p2p/index.h"
#include "lib/p2p/protocol.h"
#include "lib/p2p/store.h"

struct matcher matcher;

void match_start(void)
{
    matcher.wildcards = 0;
    list_init(&matcher.arrival_order);
    list_init(&matcher.line);
    keyed_queue_init(&matcher.filed);
    keyed_queue_init(&matcher.unexpected);
    index_start();
    store_start();
}

void match_stop(void)
{
    LIST_EACH (link, &matcher.arrival_order)
        store_give(CONTAINER_OF(link, struct unexpected, arrival));
    list_init(&matcher.arrival_order);
    list_init(&matcher.line);
    keyed_queue_clear(&matcher.filed);
    keyed_queue_clear(&matcher.unexpected);
    index_stop();
    store_stop();
}

static bool is_in_line(const struct request *request)
{
    return request->posted.order >= matcher.filed_below;
}

void match_unpost(struct request *request)
{
    request->is_posted = false;
    if (is_in_line(request)) {
        list_remove(&request->posted.node.same_key);
        return;
    }
    matcher.wildcards -= has_wildcard(request->route.envelope);
    keyed_queue_remove(&matcher.filed, &request->posted.node);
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

/* For the first in the line. */
static void file_away(struct request *request)
{
    list_remove(&request->posted.node.same_key);
    matcher.filed_below = request->posted.order + 1;
    matcher.wildcards += has_wildcard(request->route.envelope);
    keyed_queue_add(&matcher.filed, key_of(request->route.envelope), &request->posted.node);
}

void match_shorten_line(void)
{
    struct request *first;

    while ((first = in_line_after(&matcher.line)) && first->posted.order + LINE_STEP < matcher.posts)
        file_away(first);
}

static inline struct request *find_filed(struct envelope envelope)
{
    struct request *first = NULL;

    for (int kind = 0; kind < (matcher.wildcards ? 4 : 1); kind++) {
        struct keyed_node *node = *keyed_queue_place(&matcher.filed, key_of_pattern(envelope, kind));
        struct request *request = node ? CONTAINER_OF(node, struct request, posted.node) : NULL;

        if (request && (!first || request->posted.order < first->posted.order))
            first = request;
    }
    return first;
}

struct request *match_find_posted(struct envelope envelope)
{
    struct request *request = matcher.filed.keys ? find_filed(envelope) : NULL;

    if (request)
        return request;
    while ((request = in_line_after(&matcher.line)) && !envelope_fits(envelope, request->route.envelope))
        file_away(request);
    return request;
}

struct request *match_take_posted_slowly(struct envelope envelope)
{
    struct request *first = match_find_posted(envelope);

    if (first)
        match_unpost(first);
    else if (UNLIKELY(matcher.sleeping_probes))
        announce_unexpected(envelope);
    return first;
}

struct request *match_next_posted(const struct request *previous, size_t *bucket)
{
    struct keyed_node *node = NULL;

    if (previous && is_in_line(previous))
        return in_line_after(&previous->posted.node.same_key);
    if (previous) {
        node = CONTAINER_OF(previous->posted.node.same_key.next, struct keyed_node, same_key);
        if (node->is_oldest)
            node = node->next_key;
    }
    while (!node && *bucket < (size_t)1 << (64 - matcher.filed.shift))
        node = matcher.filed.buckets[(*bucket)++];
    return node ? CONTAINER_OF(node, struct request, posted.node) : in_line_after(&matcher.line);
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

struct unexpected *match_find_unexpected(struct envelope pattern)
{
    if (!has_wildcard(pattern)) {
        struct keyed_node *node = *keyed_queue_place(&matcher.unexpected, key_of(pattern));

        return node ? CONTAINER_OF(node, struct unexpected, node) : NULL;
    }

    /* Most wildcards take the messages as they come. */
    struct unexpected *oldest = CONTAINER_OF(matcher.arrival_order.next, struct unexpected, arrival);
    return envelope_fits(envelope_of(oldest), pattern) ? oldest : index_find(index_for(pattern), key_of(pattern));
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
