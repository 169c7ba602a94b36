#ifndef TRANSPORTS_SHM_EXTENTS_H
#define TRANSPORTS_SHM_EXTENTS_H

#include "transports/shm/segment.h"

enum { EXTENTS_MAX = 15 };

/* Whole pages, counted from the start of the heap. */
struct extent {
    uint64_t offset, size;
};

/* One allocation. It has several extents only if no gap was large enough. Those that it lacks are zeros. */
struct block {
    struct extent extents[EXTENTS_MAX];
};

static inline size_t block_extent_count(const struct block *block)
{
    size_t count = 0;

    while (count < EXTENTS_MAX && block->extents[count].size > 0)
        count++;
    return count;
}

static inline size_t block_size(const struct block *block)
{
    size_t size = 0;

    for (size_t i = 0; i < EXTENTS_MAX && block->extents[i].size > 0; i++)
        size += block->extents[i].size;
    return size;
}

struct extents {
    struct segment *segment;
    uint64_t granule, granule_count;
};

/* Once the segment is joined. */
void extents_start(struct extents *extents, struct segment *segment);

/* Returns false if the heap has no room. The block's pages do not exist yet. */
bool extents_take(const struct extents *extents, struct block *block, uint64_t size);
void extents_give(const struct extents *extents, const struct block *block);

#endif
