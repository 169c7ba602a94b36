#include "lib/p2p/index.h"

#include "lib/core/counters.h"

struct index {
    struct list *last; /* in the order of arrival: this message and all before it have an entry, and no other has */
    struct keyed_queue entries;
};

struct index_entry {
    struct pool_item item;
    struct keyed_node node;
    struct unexpected *message;
    struct index_entry *sibling; /* the message's entry in another index */
    struct index *index;
};

/* What an entry costs, with its share of the buckets. */
enum { ENTRY_CHARGE = sizeof(struct index_entry) + 2 * sizeof(struct keyed_node *) };

static struct index indexes[INDEX_KINDS];
static struct pool pool = POOL_OF(pool, struct index_entry);

void index_start(void)
{
    for (struct index *index = indexes; index < indexes + INDEX_KINDS; index++) {
        index->last = &matcher.arrival_order;
        keyed_queue_init(&index->entries);
    }
}

void index_stop(void)
{
    for (struct index *index = indexes; index < indexes + INDEX_KINDS; index++)
        keyed_queue_clear(&index->entries);
    pool_clear(&pool);
}

static struct queue_key key_in(enum index_kind kind, const struct unexpected *message)
{
    struct envelope pattern = envelope_of(message);

    if (kind == BY_RTS)
        return key_of_rts(message->rts.sender ? message->peer : NULL, message->rts.sender);
    if (kind != BY_SOURCE)
        pattern.source = MPI_ANY_SOURCE;
    if (kind != BY_TAG)
        pattern.tag = MPI_ANY_TAG;
    return key_of(pattern);
}

/* Without memory the index stays as it is, and later searches pass over the message again. */
static void extend(struct index *index, struct queue_key key, struct unexpected *message)
{
    struct index_entry *entry = message->arrival.previous == index->last ? pool_take(&pool) : NULL;

    if (!entry)
        return;
    entry->message = message;
    entry->index = index;
    entry->sibling = message->entries;
    message->entries = entry;
    keyed_queue_add(&index->entries, key, &entry->node);
    index->last = &message->arrival;
    level_raise(&counters.unexpected, ENTRY_CHARGE);
}

/* Among the messages after a link, which the index does not hold. */
static struct unexpected *search_after(const struct list *link, enum index_kind kind, struct queue_key key)
{
    while ((link = link->next) != &matcher.arrival_order) {
        struct unexpected *message = CONTAINER_OF(link, struct unexpected, arrival);
        struct queue_key own = key_in(kind, message);

        if (own.high == key.high && own.low == key.low)
            return message;
        extend(&indexes[kind], own, message);
    }
    return NULL;
}

struct unexpected *index_find(enum index_kind kind, struct queue_key key)
{
    const struct index *index = &indexes[kind];
    struct keyed_node *node = index->entries.keys ? *keyed_queue_place(&index->entries, key) : NULL;

    return node ? CONTAINER_OF(node, struct index_entry, node)->message : search_after(index->last, kind, key);
}

struct unexpected *index_next(enum index_kind kind, struct unexpected *message)
{
    struct index *index = &indexes[kind];
    const struct index_entry *entry = message->entries;
    struct queue_key key = key_in(kind, message);

    while (entry && entry->index != index)
        entry = entry->sibling;
    if (!entry) {
        extend(index, key, message);
        return search_after(&message->arrival, kind, key);
    }
    entry = CONTAINER_OF(entry->node.same_key.next, struct index_entry, node.same_key);
    return entry->node.is_oldest ? search_after(index->last, kind, key) : entry->message;
}

void index_remove(struct unexpected *message)
{
    for (struct index_entry *entry; (entry = message->entries);) {
        struct index *index = entry->index;

        if (index->last == &message->arrival)
            index->last = message->arrival.previous;
        keyed_queue_remove(&index->entries, &entry->node);
        message->entries = entry->sibling;
        pool_give(&pool, &entry->item);
        counters.unexpected.now -= ENTRY_CHARGE;
    }
}
