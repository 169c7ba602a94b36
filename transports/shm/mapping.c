/* Mappings of blocks of the heap. A peer's block is named by its place in the file, so a mapping stays right when that
 * place is freed and taken again, and is kept for the next message from it. */
#include "transports/shm/mapping.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { IDLE_MAPPINGS_MAX = 64 };

struct mapping {
    const struct remote_heap *heap; /* NULL once it is forgotten, and out of the tree */
    struct block block;
    char *address;
    unsigned users;
    struct list link; /* in its heap */
    struct list idle; /* link, while it has no users; oldest first */
};

/* Of the whole process, whose address space they take. Those in use outlive the transport. */
static void *mappings; /* a search tree */
static struct list idle_mappings = LIST_EMPTY(idle_mappings);
static size_t idle_count;

char *block_map(const struct block *block, int file, off_t heap_start)
{
    int access = PROT_READ | PROT_WRITE;
    /* The first extent's mapping runs on, to keep the place for the others. */
    char *address = mmap(NULL, block_size(block), access, MAP_SHARED, file, heap_start + (off_t)block->extents->offset);

    if (address == MAP_FAILED)
        return NULL;
    char *next = address + block->extents->size;
    for (size_t i = 1; i < block_extent_count(block); next += block->extents[i++].size)
        if (mmap(next, block->extents[i].size, access, MAP_SHARED | MAP_FIXED, file,
                 heap_start + (off_t)block->extents[i].offset) == MAP_FAILED) {
            munmap(address, block_size(block));
            return NULL;
        }
    return address;
}

/* Touching a mapping beyond the end of its file would raise SIGBUS. */
static bool is_in_heap(const struct remote_heap *heap, const struct block *block)
{
    struct stat file;

    if (fstat(heap->segment, &file) != 0 || heap->offset < 0 || heap->offset > file.st_size)
        return false;
    uint64_t size = (uint64_t)(file.st_size - heap->offset);
    for (size_t i = 0; i < block_extent_count(block); i++)
        if (block->extents[i].offset > size || block->extents[i].size > size - block->extents[i].offset)
            return false;
    return block_size(block) <= size;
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
    if (mapping->address)
        munmap(mapping->address, block_size(&mapping->block));
    free(mapping);
}

static struct mapping *mapping_new(struct remote_heap *heap, const struct block *block)
{
    struct mapping *mapping = is_in_heap(heap, block) ? malloc(sizeof *mapping) : NULL;

    if (!mapping)
        return NULL;
    *mapping = (struct mapping){.heap = heap, .block = *block};
    mapping->address = block_map(block, heap->segment, heap->offset);
    if (!mapping->address || !tsearch(mapping, &mappings, compare_mappings)) {
        mapping_free(mapping);
        return NULL;
    }
    list_append(&heap->mappings, &mapping->link);
    return mapping;
}

static void end_idling(struct mapping *mapping)
{
    list_remove(&mapping->idle);
    idle_count--;
}

static void mapping_forget(struct mapping *mapping)
{
    tdelete(mapping, &mappings, compare_mappings);
    list_remove(&mapping->link);
    mapping->heap = NULL;
    if (mapping->users > 0)
        return;
    end_idling(mapping);
    mapping_free(mapping);
}

char *heap_map(struct remote_heap *heap, const struct block *block, void **result)
{
    struct mapping wanted = {.heap = heap, .block = *block};
    struct mapping **found = tfind(&wanted, &mappings, compare_mappings);
    struct mapping *mapping = found ? *found : mapping_new(heap, block);

    if (!mapping)
        return NULL;
    if (mapping->users++ == 0 && found)
        end_idling(mapping);
    *result = mapping;
    return mapping->address;
}

void heap_unmap(void *argument)
{
    struct mapping *mapping = argument;
    struct rlimit limit = {0};

    if (--mapping->users > 0)
        return;
    if (!mapping->heap) {
        mapping_free(mapping);
        return;
    }
    list_append(&idle_mappings, &mapping->idle);
    idle_count++;
    /* Under a limit on address space, what is kept could be what another allocation lacks. */
    getrlimit(RLIMIT_AS, &limit);
    LIST_EACH (link, &idle_mappings) {
        if (idle_count <= IDLE_MAPPINGS_MAX && limit.rlim_cur == RLIM_INFINITY)
            break;
        mapping_forget(CONTAINER_OF(link, struct mapping, idle));
    }
}

void heap_forget(struct remote_heap *heap)
{
    LIST_EACH (link, &heap->mappings)
        mapping_forget(CONTAINER_OF(link, struct mapping, link));
}
