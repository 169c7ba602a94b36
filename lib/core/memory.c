/* MPI_Alloc_mem and MPI_Free_mem. The memory is private, and its pages exist once the user touches them. */
#include "lib/core/memory.h"

#include "lib/core/call.h"
#include "lib/core/info.h"
#include "support/capacity.h"
#include "support/huge_pages.h"
#include "support/keyed_queue.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MAPPED_FROM = 2 << 20,  /* a smaller block holds no huge page, and comes from malloc() */
    MAPPINGS_MAX = 1 << 14, /* a quarter of what Linux allows a process by default */
    SPARES_MAX = 16,
    SPARE_BYTES_MAX = 64 << 20,
    SPARE_SHARE = 64, /* spares take at most one part in this many of the address space that is allowed */
};

struct mapping {
    char *address;
    size_t size;
};

struct block {
    struct keyed_node node;
    struct mapping mapping; /* without an address if the user's memory follows in the same allocation */
};

/* By the user's address, so that a wrong one is an error and not a crash. */
static struct keyed_queue blocks;

/* Mappings that have been freed, oldest first. The kernel would clear the pages of a new one. */
static struct mapping spares[SPARES_MAX];
static size_t spare_count, spare_bytes, spare_budget, mapping_count;

/* ---- Large blocks ---- */

/* NULL if it fails. The kernel ignores the advice where the system or the process has turned huge pages off. */
static char *map(size_t size, size_t alignment)
{
    size_t slack = alignment - (size_t)getpagesize();
    char *start = mmap(NULL, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (start == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)start & (alignment - 1);
    if (before > 0)
        munmap(start, before);
    if (before < slack)
        munmap(start + before + size, slack - before);
    madvise(start + before, size, MADV_HUGEPAGE);
    mapping_count++;
    return start + before;
}

static void unmap(struct mapping mapping)
{
    munmap(mapping.address, mapping.size);
    mapping_count--;
}

static struct mapping take_spare(size_t index)
{
    struct mapping mapping = spares[index];

    for (spare_count--; index < spare_count; index++)
        spares[index] = spares[index + 1];
    spare_bytes -= mapping.size;
    return mapping;
}

/* Under a limit on address space, what is kept could be what another allocation lacks. */
static void review_budget(void)
{
    struct rlimit all = {0}, data = {0};

    getrlimit(RLIMIT_AS, &all);
    getrlimit(RLIMIT_DATA, &data);
    spare_budget = MIN(MIN(all.rlim_cur, data.rlim_cur) / SPARE_SHARE, SPARE_BYTES_MAX);
    while (spare_bytes > spare_budget)
        unmap(take_spare(0));
}

/* A spare serves if it has the size, and at most as much again. */
static struct mapping obtain_mapped(size_t size, size_t alignment)
{
    size = round_up(size, (size_t)getpagesize());
    for (size_t index = spare_count; index-- > 0;)
        if (spares[index].size >= size && spares[index].size / 2 <= size &&
            (uintptr_t)spares[index].address % alignment == 0)
            return take_spare(index);
    review_budget();
    if (mapping_count == MAPPINGS_MAX)
        return (struct mapping){0};

    size_t natural = size >= huge_page_size() ? huge_page_size() : (size_t)getpagesize();
    return (struct mapping){.address = map(size, MAX(alignment, natural)), .size = size};
}

static void retire_mapped(struct mapping mapping)
{
    if (mapping.size > spare_budget / 2) {
        unmap(mapping);
        return;
    }
    while (spare_count == SPARES_MAX || spare_bytes + mapping.size > spare_budget)
        unmap(take_spare(0));
    spares[spare_count++] = mapping;
    spare_bytes += mapping.size;
}

/* ---- The calls ---- */

static struct queue_key key_of(const void *address)
{
    return (struct queue_key){.high = (uintptr_t)address};
}

/* NULL without memory. posix_memalign() would pass by malloc's cache of freed blocks. */
static void *obtain(size_t size, size_t alignment)
{
    struct mapping mapping = size >= MAPPED_FROM ? obtain_mapped(size, alignment) : (struct mapping){0};
    struct block *block = malloc(sizeof *block + (mapping.address ? 0 : size + alignment));

    if (!block) {
        if (mapping.address)
            unmap(mapping);
        return NULL;
    }
    char *after = (char *)(block + 1);
    char *address = mapping.address ? mapping.address : after + (-(uintptr_t)after & (alignment - 1));

    if (!blocks.buckets)
        keyed_queue_init(&blocks);
    block->mapping = mapping;
    keyed_queue_add(&blocks, key_of(address), &block->node);
    return address;
}

static int find_alignment(const struct info *info, size_t *alignment)
{
    const char *text = info_get(info, "mpi_minimum_memory_alignment");
    char *end;
    *alignment = text ? strtoull(text, &end, 10) : CACHE_LINE;
    if (text && (*end || !*alignment || *alignment & (*alignment - 1)))
        return ERROR(MPI_ERR_ARG, "mpi_minimum_memory_alignment is \"%s\", but must be a power of two", text);
    *alignment = MAX(*alignment, CACHE_LINE);
    return MPI_SUCCESS;
}

static int allocate(MPI_Aint size, const struct info *info, void **base)
{
    size_t alignment;

    if (size < 0)
        return ERROR(MPI_ERR_ARG, "size is %lld", (long long)size);
    TRY(find_alignment(info, &alignment));

    const char *limit = capacity_exceeded((uint64_t)size, (uint64_t)size);
    void *address = limit ? NULL : obtain((size_t)size, alignment);
    if (!address)
        return ERROR(MPI_ERR_NO_MEM, "size is %lld, and there is not that much memory%s", (long long)size,
                     limit ? limit : memory_limits((size_t)size));
    *base = address;
    return MPI_SUCCESS;
}

static int release(void *base)
{
    if (!base)
        return MPI_SUCCESS;
    struct keyed_node **place = blocks.keys ? keyed_queue_place(&blocks, key_of(base)) : NULL;
    if (!place || !*place)
        return ERROR(MPI_ERR_BASE, "base is %p, which did not come from MPI_Alloc_mem or has been freed", base);

    struct block *block = CONTAINER_OF(keyed_queue_take(&blocks, place), struct block, node);
    if (block->mapping.address)
        retire_mapped(block->mapping);
    free(block);
    return MPI_SUCCESS;
}

void memory_stop(void)
{
    while (spare_count > 0)
        unmap(take_spare(spare_count - 1));
    if (blocks.buckets && blocks.keys == 0)
        keyed_queue_clear(&blocks);
}

#include "api/core/memory.inc"
