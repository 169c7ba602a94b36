#include "support/pool.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Empty slabs that keep their memory, so that a program with a few thousand items at a time never pays for mapping. */
enum { KEPT_SLABS = 48, MAX_SLABS = 1 << (ID_INDEX_BITS - POOL_SLAB_BITS) };

static size_t slab_size(const struct pool *pool)
{
    return pool->item_size * POOL_SLAB_ITEMS;
}

static bool map_slab(struct pool *pool, struct pool_slab *slab)
{
    char *items = mmap(NULL, slab_size(pool), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint32_t first = (uint32_t)(slab - pool->slabs) << POOL_SLAB_BITS;

    if (items == MAP_FAILED)
        return false;
    slab->items = items;
    for (uint32_t i = POOL_SLAB_ITEMS; i-- > 0;) {
        struct pool_free_item *item = (struct pool_free_item *)(void *)(items + i * pool->item_size);

        item->item.id = first + i;
        item->next = slab->free;
        slab->free = item;
    }
    return true;
}

static void open_slab(struct pool *pool, struct pool_slab *slab, uint32_t *list)
{
    slab->is_open = true;
    slab->next_open = *list;
    *list = (uint32_t)(slab - pool->slabs) + 1;
}

/* Only for a pool whose slabs are all full: the current one moves, and is not needed again. */
static bool add_slabs(struct pool *pool)
{
    uint32_t count = pool->slab_count ? 2 * pool->slab_count : 4;
    struct pool_slab *slabs = count <= MAX_SLABS ? realloc(pool->slabs, count * sizeof *slabs) : NULL;

    if (!slabs)
        return false;
    pool->slabs = slabs;
    pool->current = &pool->none;
    for (uint32_t i = count; i-- > pool->slab_count;) {
        slabs[i] = (struct pool_slab){0};
        open_slab(pool, &slabs[i], &pool->first_unmapped);
    }
    pool->slab_count = count;
    return true;
}

/* Returns the list to take a slab from. Those that have given their memory back come last, or they would be mapped and
 * unmapped again and again while the kept ones lie unused. */
static uint32_t *best_list(struct pool *pool)
{
    while (pool->first_open) {
        struct pool_slab *slab = &pool->slabs[pool->first_open - 1];

        if (slab->items)
            return &pool->first_open;
        pool->first_open = slab->next_open;
        open_slab(pool, slab, &pool->first_unmapped);
    }
    return &pool->first_unmapped;
}

bool pool_refill(struct pool *pool)
{
    uint32_t *list = best_list(pool);

    if (!*list && !add_slabs(pool))
        return false;
    struct pool_slab *slab = &pool->slabs[*list - 1];

    if (slab->items)
        pool->empty_slabs -= slab->used == 0;
    else if (!map_slab(pool, slab))
        return false;
    if (slab->used == 0)
        pool->busy_slabs++;
    *list = slab->next_open;
    slab->is_open = false;
    pool->current = slab;
    return true;
}

void pool_reopen(struct pool *pool, struct pool_slab *slab)
{
    if (!slab->is_open)
        open_slab(pool, slab, &pool->first_open);
    if (slab->used > 0)
        return;
    pool->busy_slabs--;
    if (pool->empty_slabs < KEPT_SLABS) {
        pool->empty_slabs++;
        return;
    }
    munmap(slab->items, slab_size(pool));
    slab->items = NULL;
    slab->free = NULL;
}

size_t pool_used(const struct pool *pool)
{
    size_t used = 0;

    for (uint32_t i = 0; i < pool->slab_count; i++)
        used += pool->slabs[i].used;
    return used;
}

void *pool_next(const struct pool *pool, uint32_t *index)
{
    while (*index >> POOL_SLAB_BITS < pool->slab_count) {
        struct pool_item *item = pool_at(pool, (*index)++, pool->item_size);

        if (item && item->id >> 32)
            return item;
    }
    return NULL;
}

void pool_clear(struct pool *pool)
{
    for (uint32_t i = 0; i < pool->slab_count; i++)
        if (pool->slabs[i].items)
            munmap(pool->slabs[i].items, slab_size(pool));
    free(pool->slabs);
    *pool = (struct pool){.item_size = pool->item_size, .current = &pool->none, .generation = pool->generation};
}
