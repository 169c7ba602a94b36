/* A hash table of first-in, first-out queues, one per key. Intrusive; each operation takes constant time however many
 * nodes there are, and however many share a key. */
#ifndef SUPPORT_KEYED_QUEUE_H
#define SUPPORT_KEYED_QUEUE_H

#include "support/compiler.h"
#include "support/list.h"

#include <assert.h>
#include <stdint.h>

struct queue_key {
    uint64_t high;
    uint32_t low;
};

struct keyed_node {
    uint64_t key_high;
    uint32_t key_low;
    bool is_oldest;              /* of its key: only that node is in the bucket */
    struct keyed_node *next_key; /* the next oldest node in the bucket */
    struct list same_key;        /* a ring with no separate head, in order of arrival */
};

enum { KEYED_QUEUE_MIN_BITS = 8 };

struct keyed_queue {
    struct keyed_node **buckets;
    unsigned shift; /* 64 minus the number of bits in a bucket's index */
    size_t keys, grow_at, shrink_below;
    struct keyed_node *first_buckets[1 << KEYED_QUEUE_MIN_BITS];
};

void keyed_queue_init(struct keyed_queue *queue);

/* Frees the table's own memory and leaves it empty. */
void keyed_queue_clear(struct keyed_queue *queue);

/* Gives back the memory of a table that a burst made large. */
COLD void keyed_queue_shrink(struct keyed_queue *queue);

/* Without memory for more buckets the chains grow instead, so adding never fails. */
COLD void keyed_queue_grow(struct keyed_queue *queue);

/* Returns the pointer to the oldest node of a key, or to the NULL at the end of its bucket. */
static inline struct keyed_node **keyed_queue_place(const struct keyed_queue *queue, struct queue_key key)
{
    uint64_t hash = (key.high * UINT64_C(0xD6E8FEB86659FD93) + key.low) * UINT64_C(0x9E3779B97F4A7C15);
    struct keyed_node **place = &queue->buckets[hash >> queue->shift];

    while (*place && ((*place)->key_high != key.high || (*place)->key_low != key.low))
        place = &(*place)->next_key;
    return place;
}

static inline struct queue_key keyed_node_key(const struct keyed_node *node)
{
    return (struct queue_key){node->key_high, node->key_low};
}

static inline void keyed_queue_add(struct keyed_queue *queue, struct queue_key key, struct keyed_node *node)
{
    struct keyed_node **place = keyed_queue_place(queue, key);

    node->key_high = key.high;
    node->key_low = key.low;
    node->is_oldest = !*place;
    if (*place) {
        list_append(&(*place)->same_key, &node->same_key);
        return;
    }
    node->next_key = NULL;
    list_init(&node->same_key);
    *place = node;
    if (UNLIKELY(++queue->keys > queue->grow_at))
        keyed_queue_grow(queue);
}

/* Removes and returns the node at a place that is not NULL. */
static inline struct keyed_node *keyed_queue_take(struct keyed_queue *queue, struct keyed_node **place)
{
    struct keyed_node *node = *place;

    if (list_is_empty(&node->same_key)) {
        *place = node->next_key;
        if (UNLIKELY(--queue->keys < queue->shrink_below))
            keyed_queue_shrink(queue);
        return node;
    }
    struct keyed_node *heir = CONTAINER_OF(node->same_key.next, struct keyed_node, same_key);
    list_remove(&node->same_key);
    heir->is_oldest = true;
    heir->next_key = node->next_key;
    *place = heir;
    return node;
}

static inline void keyed_queue_remove(struct keyed_queue *queue, struct keyed_node *node)
{
    if (!node->is_oldest) {
        list_remove(&node->same_key);
        return;
    }
    struct keyed_node **place = keyed_queue_place(queue, keyed_node_key(node));

    assert(*place == node);
    keyed_queue_take(queue, place);
}

#endif
