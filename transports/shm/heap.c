/* This process's blocks of the heap: memory that local peers can map. The heap is the end of the node's segment, which
 * every rank has open, so no descriptor is passed. */
#include "transports/shm/heap.h"
#include "transports/shm/mapping.h"
#include "transports/shm/snapshot.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct allocation {
    uintptr_t address;
    size_t size;
    struct block block;
    struct heap *heap; /* NULL once that is closed: allocations may outlive it */
    struct list link;  /* in the heap until then */
    bool has_snapshot;
    struct snapshot snapshot;
};

static void *allocations; /* a search tree, of the whole address space */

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

const struct block *heap_find(const struct heap *heap, const void *address, size_t size, uint64_t *position)
{
    const struct allocation *allocation = allocation_at(address);

    if (!allocation || allocation->heap != heap)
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
    if (allocation->heap) {
        list_remove(&allocation->link);
        extents_give(&allocation->heap->extents, &allocation->block);
    }
    free(allocation);
}

static void *allocate_anew(struct heap *heap, size_t size)
{
    const struct segment *segment = heap->extents.segment;
    struct allocation *allocation = malloc(sizeof *allocation);

    if (!allocation)
        return NULL;
    *allocation = (struct allocation){.size = round_up(size, (size_t)getpagesize()), .heap = heap};
    if (!extents_take(&heap->extents, &allocation->block, allocation->size)) {
        free(allocation);
        errno = EFBIG;
        return NULL;
    }
    list_append(&heap->allocations, &allocation->link);

    char *address = block_map(&allocation->block, segment->file, segment_heap_start(segment));
    allocation->address = (uintptr_t)address;
    if (address && tsearch(allocation, &allocations, compare_allocations))
        return address;
    discard(allocation);
    errno = ENOMEM;
    return NULL;
}

static void drop_spares(struct heap *heap)
{
    while (heap->spare_count > 0) {
        struct allocation *spare = heap->spares[--heap->spare_count];

        tdelete(spare, &allocations, compare_allocations);
        discard(spare);
    }
}

void *heap_allocate(struct heap *heap, size_t size)
{
    if (size <= (size_t)getpagesize() && heap->spare_count > 0)
        return memset((void *)heap->spares[--heap->spare_count]->address, 0, size);
    return allocate_anew(heap, size);
}

static bool keep_as_spare(struct allocation *allocation)
{
    struct heap *heap = allocation->heap;

    if (!heap || allocation->size > (size_t)getpagesize() || heap->spare_count == SPARE_PAGES_MAX)
        return false;
    if (allocation->has_snapshot)
        snapshot_remove(&allocation->snapshot);
    allocation->has_snapshot = false;
    heap->spares[heap->spare_count++] = allocation;
    return true;
}

bool heap_release(void *address)
{
    struct allocation *allocation = allocation_at(address);

    if (!allocation || allocation->address != (uintptr_t)address)
        return false;
    if (keep_as_spare(allocation))
        return true;
    tdelete(allocation, &allocations, compare_allocations);
    discard(allocation);
    return true;
}

bool heap_copy_on_fork(void *address)
{
    struct allocation *allocation = allocation_at(address);

    allocation->has_snapshot =
        snapshot_add(&allocation->snapshot, allocation->heap->extents.segment, address, &allocation->block);
    return allocation->has_snapshot;
}

/* Blocks that were never freed stay mapped, and the file stays open for their snapshots. */
void heap_close(struct heap *heap)
{
    drop_spares(heap);
    LIST_EACH (link, &heap->allocations) {
        struct allocation *allocation = CONTAINER_OF(link, struct allocation, link);

        if (allocation->has_snapshot)
            heap->extents.segment->file = -1;
        allocation->heap = NULL;
    }
}
