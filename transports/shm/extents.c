/* Divides the heap among the node's ranks. They all take from the same room, so that under a limit on the size of files
 * any one of them can have all of it. The heap is cut into granules, and a map in the segment has a bit for each that
 * is taken. Only the room in the file is rounded to granules: memory goes by the pages that are touched. */
#include "transports/shm/extents.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

struct run {
    uint64_t first, count;
};

static uint64_t granules_in(const struct extents *extents, uint64_t size)
{
    return (size + extents->granule - 1) / extents->granule;
}

void extents_start(struct extents *extents, struct segment *segment)
{
    uint64_t most = (uint64_t)segment->host->local_size * HEAP_GRANULES_PER_RANK;

    extents->segment = segment;
    extents->granule = round_up(MAX((segment->heap_size + most - 1) / most, 1), (size_t)getpagesize());
    extents->granule_count = segment->heap_size / extents->granule;
}

/* A holder makes no system call and waits for nobody. */
static struct heap_map *lock_map(const struct extents *extents)
{
    struct heap_map *map = segment_heap_map(extents->segment);

    /* Pairs with unlock_map(): a holder sees the bits as the one before it left them. */
    while (atomic_exchange_explicit(&map->is_locked, true, memory_order_acquire))
        sched_yield();
    return map;
}

static void unlock_map(struct heap_map *map)
{
    atomic_store_explicit(&map->is_locked, false, memory_order_release);
}

/* The first granule from `from` on that is taken, or that is not; `end` if there is none before that. */
static uint64_t find_granule(const struct heap_map *map, uint64_t from, uint64_t end, bool is_taken)
{
    for (; from < end; from = (from / 64 + 1) * 64) {
        uint64_t bits = (is_taken ? map->taken[from / 64] : ~map->taken[from / 64]) >> from % 64;

        if (bits)
            return MIN(from + (uint64_t)__builtin_ctzll(bits), end);
    }
    return end;
}

/* The first run of `wanted` free granules, or else the longest that there is. */
static struct run find_run(const struct extents *extents, const struct heap_map *map, uint64_t wanted)
{
    struct run longest = {0};

    for (uint64_t end = 0; end < extents->granule_count && longest.count < wanted;) {
        uint64_t first = find_granule(map, end, extents->granule_count, false);

        end = find_granule(map, first, MIN(first + wanted, extents->granule_count), true);
        if (end - first > longest.count)
            longest = (struct run){first, end - first};
    }
    return longest;
}

/* Its granules are all free, or all taken. */
static void flip(const struct extents *extents, struct heap_map *map, struct extent extent)
{
    uint64_t first = extent.offset / extents->granule, end = first + granules_in(extents, extent.size);

    for (uint64_t count; first < end; first += count) {
        count = MIN(end - first, 64 - first % 64);
        map->taken[first / 64] ^= UINT64_MAX >> (64 - count) << first % 64;
    }
}

static void flip_all(const struct extents *extents, struct heap_map *map, const struct block *block)
{
    for (size_t i = 0; i < block_extent_count(block); i++)
        flip(extents, map, block->extents[i]);
}

bool extents_take(const struct extents *extents, struct block *block, uint64_t size)
{
    struct heap_map *map = lock_map(extents);

    *block = (struct block){0};
    for (size_t i = 0; i < EXTENTS_MAX && size > 0; i++) {
        struct run run = find_run(extents, map, granules_in(extents, size));

        if (run.count == 0)
            break;
        block->extents[i] = (struct extent){run.first * extents->granule, MIN(run.count * extents->granule, size)};
        flip(extents, map, block->extents[i]);
        size -= block->extents[i].size;
    }
    if (size > 0)
        flip_all(extents, map, block);
    unlock_map(map);
    return size == 0;
}

void extents_give(const struct extents *extents, const struct block *block)
{
    /* Free granules are zeros, so a block that cannot be emptied stays taken. */
    for (size_t i = 0; i < block_extent_count(block); i++)
        if (fallocate(extents->segment->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                      segment_heap_start(extents->segment) + (off_t)block->extents[i].offset,
                      (off_t)block->extents[i].size) != 0)
            return;

    struct heap_map *map = lock_map(extents);
    flip_all(extents, map, block);
    unlock_map(map);
}
