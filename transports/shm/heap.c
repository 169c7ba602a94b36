/* Memory that local peers can map. It lives in the node's segment, which every rank has open, at an offset made of the
 * owner's rank and the owner's address: so no descriptor is passed, and a peer's mapping of a range stays right when
 * that range is freed and allocated again. */
#include "support/system.h"
#include "transports/shm/state.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RESERVE_STEP = 32 << 20, IDLE_MAPPINGS_MAX = 64 };

struct allocation {
    struct block block;
    unsigned life; /* of the segment that it is in: allocations may outlive it */
};

struct mapping {
    const struct heap *heap; /* NULL once it is forgotten, and out of the tree */
    struct block block;
    char *address;
    unsigned users;
    struct list link; /* in its heap */
    struct list idle; /* link, while it has no users; oldest first */
};

static void *allocations, *mappings; /* search trees */
static struct list idle_mappings = LIST_EMPTY(idle_mappings);
static unsigned idle_count, life;

/* Blocks that overlap are equal. */
static int compare_blocks(const void *a, const void *b)
{
    const struct block *first = a, *second = b;

    return (first->address >= second->address + second->size) - (second->address >= first->address + first->size);
}

static struct allocation *allocation_at(const void *address)
{
    struct block byte = {(uintptr_t)address, 1};
    struct allocation **found = tfind(&byte, &allocations, compare_blocks);

    return found ? *found : NULL;
}

const struct block *heap_find(const void *address, size_t size)
{
    const struct allocation *allocation = allocation_at(address);

    if (!allocation || allocation->life != life)
        return NULL;
    return size <= allocation->block.address + allocation->block.size - (uintptr_t)address ? &allocation->block : NULL;
}

/* Takes the pages now, so that touching them cannot fail later. The kernel would call the out-of-memory killer sooner
 * than refuse, so ask how much there is, and again after each step since other ranks may be doing the same. */
static bool reserve(off_t offset, size_t size)
{
    bool is_large = size > RESERVE_STEP;

    while (size > 0) {
        size_t step = MIN(size, RESERVE_STEP);

        if (is_large && memory_available() < size + RESERVE_STEP)
            return false;
        if (fallocate(shm.segment, 0, offset, (off_t)step) == 0) {
            offset += (off_t)step;
            size -= step;
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

static void discard(struct allocation *allocation)
{
    struct block block = allocation->block;

    if (allocation->life == life)
        fallocate(shm.segment, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  segment_heap_offset(shm.host->local_rank, block.address), (off_t)block.size);
    munmap((void *)(uintptr_t)block.address, block.size);
    free(allocation);
}

void *heap_allocate(size_t size)
{
    if (!shm.has_heaps || size == 0 || size >> 47)
        return NULL;
    size = round_up(size, (size_t)sysconf(_SC_PAGESIZE));

    struct allocation *allocation = malloc(sizeof *allocation);
    char *address = allocation ? mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : MAP_FAILED;
    if (address == MAP_FAILED) {
        free(allocation);
        return NULL;
    }
    off_t offset = segment_heap_offset(shm.host->local_rank, (uintptr_t)address);
    *allocation = (struct allocation){{(uintptr_t)address, size}, life};
    if (reserve(offset, size) &&
        mmap(address, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, shm.segment, offset) != MAP_FAILED &&
        tsearch(allocation, &allocations, compare_blocks))
        return address;
    discard(allocation);
    return NULL;
}

bool heap_release(void *address)
{
    struct allocation *allocation = allocation_at(address);

    if (!allocation || allocation->block.address != (uintptr_t)address)
        return false;
    tdelete(allocation, &allocations, compare_blocks);
    discard(allocation);
    return true;
}

static int compare_mappings(const void *a, const void *b)
{
    const struct mapping *first = a, *second = b;

    if (first->heap != second->heap)
        return (uintptr_t)first->heap < (uintptr_t)second->heap ? -1 : 1;
    return memcmp(&first->block, &second->block, sizeof first->block);
}

static void mapping_free(struct mapping *mapping)
{
    if (mapping->address != MAP_FAILED)
        munmap(mapping->address, mapping->block.size);
    free(mapping);
}

static struct mapping *mapping_new(struct heap *heap, struct block block)
{
    struct mapping *mapping = malloc(sizeof *mapping);

    if (!mapping)
        return NULL;
    *mapping = (struct mapping){.heap = heap, .block = block};
    mapping->address =
        mmap(NULL, block.size, PROT_READ | PROT_WRITE, MAP_SHARED, heap->segment, heap->offset | (off_t)block.address);
    if (mapping->address == MAP_FAILED || !tsearch(mapping, &mappings, compare_mappings)) {
        mapping_free(mapping);
        return NULL;
    }
    list_append(&heap->mappings, &mapping->link);
    return mapping;
}

static void mapping_forget(struct mapping *mapping)
{
    tdelete(mapping, &mappings, compare_mappings);
    list_remove(&mapping->link);
    mapping->heap = NULL;
    if (mapping->users > 0)
        return;
    list_remove(&mapping->idle);
    idle_count--;
    mapping_free(mapping);
}

char *heap_map(struct heap *heap, struct block block, void **result)
{
    struct mapping wanted = {.heap = heap, .block = block};
    struct mapping **found = tfind(&wanted, &mappings, compare_mappings);
    struct mapping *mapping = found ? *found : mapping_new(heap, block);

    if (!mapping)
        return NULL;
    if (mapping->users++ == 0 && found) {
        list_remove(&mapping->idle);
        idle_count--;
    }
    *result = mapping;
    return mapping->address;
}

void heap_unmap(void *argument)
{
    struct mapping *mapping = argument;

    if (--mapping->users > 0)
        return;
    if (!mapping->heap) {
        mapping_free(mapping);
        return;
    }
    list_append(&idle_mappings, &mapping->idle);
    if (++idle_count > IDLE_MAPPINGS_MAX)
        mapping_forget(CONTAINER_OF(idle_mappings.next, struct mapping, idle));
}

void heap_forget(struct heap *heap)
{
    LIST_EACH (link, &heap->mappings)
        mapping_forget(CONTAINER_OF(link, struct mapping, link));
}

void heap_close(void)
{
    life++;
}
