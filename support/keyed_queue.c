#include "support/keyed_queue.h"

#include <stdlib.h>
#include <string.h>

/* A table this small is not worth shrinking, and programs that fill it again and again would pay each time. */
enum { KEPT_BITS = 15 };

static unsigned bits_of(const struct keyed_queue *queue)
{
    return 64 - queue->shift;
}

static void use_buckets(struct keyed_queue *queue, struct keyed_node **buckets, unsigned bits)
{
    queue->buckets = buckets;
    queue->shift = 64 - bits;
    queue->grow_at = (size_t)1 << (bits - 1);
    queue->shrink_below = bits > KEPT_BITS ? (size_t)1 << (KEPT_BITS - 3) : 0;
}

void keyed_queue_init(struct keyed_queue *queue)
{
    memset(queue, 0, sizeof *queue);
    use_buckets(queue, queue->first_buckets, KEYED_QUEUE_MIN_BITS);
}

void keyed_queue_clear(struct keyed_queue *queue)
{
    if (queue->buckets != queue->first_buckets)
        free(queue->buckets);
    keyed_queue_init(queue);
}

static bool resize(struct keyed_queue *queue, unsigned bits)
{
    struct keyed_node **old = queue->buckets;
    struct keyed_node **buckets = calloc((size_t)1 << bits, sizeof(struct keyed_node *));
    size_t old_count = (size_t)1 << bits_of(queue);

    if (!buckets)
        return false;
    use_buckets(queue, buckets, bits);
    for (size_t i = 0; i < old_count; i++) {
        while (old[i]) {
            struct keyed_node *node = old[i];

            old[i] = node->next_key;
            node->next_key = NULL;
            *keyed_queue_place(queue, keyed_node_key(node)) = node;
        }
    }
    if (old != queue->first_buckets)
        free(old);
    return true;
}

void keyed_queue_grow(struct keyed_queue *queue)
{
    if (!resize(queue, bits_of(queue) + 1))
        queue->grow_at *= 2;
}

void keyed_queue_shrink(struct keyed_queue *queue)
{
    if (!resize(queue, KEPT_BITS))
        queue->shrink_below /= 2;
}
