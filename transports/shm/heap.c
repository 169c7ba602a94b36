/* This process's blocks of the heap: memory that local peers can map. The heap is the end of the node's segment, which
 * every rank has open, so no descriptor is passed. */
#include "transports/shm/state.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct allocation {
    uintptr_t address;
    size_t size;
    struct block block;
    unsigned life; /* of the segment that it is in: allocations may outlive it */
    bool has_snapshot;
    struct snapshot snapshot;
};

static void *allocations; /* a search tree */
static unsigned life;
static size_t snapshot_count; /* in this life */

/* Allocations that overlap are equal. */
static int compare_allocations(const void *a, const void *b)
{
    const struct allocation *first = a, *second = b;

    return (first->address >= second->address + second->size) - (second->address >= first->address + first->size);
}

static struct allocation *allocation_at(const void *address)
{
    struct allocation byte;

    byte.address = (uintptr_t)address;
    byte.size = 1;
    struct allocation **found = tfind(&byte, &allocations, compare_allocations);
    return found ? *found : NULL;
}

const struct block *heap_find(const void *address, size_t size, uint64_t *position)
{
    const struct allocation *allocation = allocation_at(address);

    if (!allocation || allocation->life != life)
        return NULL;
    *position = (uintptr_t)address - allocation->address;
    return size <= allocation->size - *position ? &allocation->block : NULL;
}

static void discard(struct allocation *allocation)
{
    if (allocation->has_snapshot)
        snapshot_remove(&allocation->snapshot);
    if (allocation->address)
        munmap((void *)allocation->address, allocation->size);
    if (allocation->life == life) {
        snapshot_count -= allocation->has_snapshot;
        extents_give(&allocation->block);
    }
    free(allocation);
}

void *heap_allocate(size_t size)
{
    struct allocation *allocation = malloc(sizeof *allocation);

    if (!allocation)
        return NULL;
    *allocation = (struct allocation){.size = round_up(size, (size_t)getpagesize()), .life = life};
    if (!extents_take(&allocation->block, allocation->size)) {
        free(allocation);
        errno = EFBIG;
        return NULL;
    }
    char *address = block_map(&allocation->block, shm.segment, segment_heap_start());
    allocation->address = (uintptr_t)address;
    if (address && tsearch(allocation, &allocations, compare_allocations))
        return address;
    discard(allocation);
    errno = ENOMEM;
    return NULL;
}

bool heap_release(void *address)
{
    struct allocation *allocation = allocation_at(address);

    if (!allocation || allocation->address != (uintptr_t)address)
        return false;
    tdelete(allocation, &allocations, compare_allocations);
    discard(allocation);
    return true;
}

bool shm_copy_on_fork(void *address)
{
    struct allocation *allocation = allocation_at(address);

    allocation->has_snapshot = snapshot_add(&allocation->snapshot, address, &allocation->block);
    snapshot_count += allocation->has_snapshot;
    return allocation->has_snapshot;
}

void heap_close(void)
{
    /* Blocks that were never freed stay mapped, and the file stays open for their snapshots. */
    if (snapshot_count > 0)
        shm.segment = -1;
    snapshot_count = 0;
    life++;
}
