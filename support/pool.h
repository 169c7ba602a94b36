/* Items of one size, each with an id that stops being valid when the item is given back. They come from slabs that
 * return to the system once a burst is over. Ids have the form described in id_table.h. */
#ifndef SUPPORT_POOL_H
#define SUPPORT_POOL_H

#include "support/compiler.h"
#include "support/id_table.h"
#include "support/list.h"

enum { POOL_SLAB_BITS = 8, POOL_SLAB_ITEMS = 1 << POOL_SLAB_BITS };

/* The first member of every item. */
struct pool_item {
    uint64_t id; /* its generation is zero while the item is free */
};

struct pool_free_item {
    struct pool_item item;
    struct pool_free_item *next;
};

struct pool_slab {
    char *items; /* NULL while the slab has no memory */
    struct pool_free_item *free;
    uint32_t used;
    uint32_t next_open; /* one more than the index of the next slab with free items; 0 ends the list */
    bool is_open;
};

struct pool {
    size_t item_size;
    struct pool_slab *slabs;
    struct pool_slab *current; /* where items are taken from; never NULL */
    uint32_t slab_count, empty_slabs, generation;
    uint32_t first_open, first_unmapped; /* two lists of slabs with free items, linked by `next_open` */
    uint32_t busy_slabs;                 /* the current one and those with items in use */
    struct pool_slab none;               /* the current slab of a pool that has none */
};

#define POOL_OF(pool, type)                                                                                            \
    {                                                                                                                  \
        .item_size = sizeof(type), .current = &(pool).none                                                             \
    }

/* The slow halves of pool_take() and pool_give(). */
bool pool_refill(struct pool *pool);
void pool_reopen(struct pool *pool, struct pool_slab *slab);

/* How many items are in use. It visits every slab. */
size_t pool_used(const struct pool *pool);

/* Returns the first item in use at or after `*index`, and moves the index past it. NULL means that there is none. */
void *pool_next(const struct pool *pool, uint32_t *index);

/* Frees every slab, with whatever is in it. */
void pool_clear(struct pool *pool);

/* Returns an item whose other members are not initialised, or NULL without memory. */
static inline void *pool_take(struct pool *pool)
{
    if (UNLIKELY(!pool->current->free) && !pool_refill(pool))
        return NULL;
    struct pool_slab *slab = pool->current;
    struct pool_free_item *taken = slab->free;

    slab->free = taken->next;
    slab->used++;
    pool->generation += 2;
    taken->item.id |= (uint64_t)(pool->generation | 1) << 32;
    return taken;
}

static inline void pool_give(struct pool *pool, struct pool_item *item)
{
    struct pool_slab *slab = &pool->slabs[(uint32_t)item->id >> POOL_SLAB_BITS];
    struct pool_free_item *given = (struct pool_free_item *)item;

    item->id = (uint32_t)item->id;
    given->next = slab->free;
    slab->free = given;
    slab->used--;
    if (UNLIKELY(slab != pool->current) && (!slab->is_open || slab->used == 0))
        pool_reopen(pool, slab);
}

static inline uint64_t pool_id(const struct pool_item *item)
{
    return item->id;
}

/* Returns the item with this index, in use or not, or NULL if there is none. A caller in a hurry knows `item_size`. */
static inline struct pool_item *pool_at(const struct pool *pool, uint32_t index, size_t item_size)
{
    if (UNLIKELY(index >> POOL_SLAB_BITS >= pool->slab_count))
        return NULL;
    char *items = pool->slabs[index >> POOL_SLAB_BITS].items;

    return LIKELY(items) ? (struct pool_item *)(void *)(items + index % POOL_SLAB_ITEMS * item_size) : NULL;
}

/* Returns NULL for any id that does not name an item in use. */
static inline void *pool_find(const struct pool *pool, uint64_t id)
{
    struct pool_item *item = pool_at(pool, (uint32_t)id, pool->item_size);

    return LIKELY(item && item->id == id && id >> 32) ? item : NULL;
}

#endif
