/* MPI_Alloc_mem and MPI_Free_mem. The memory is private, and its pages exist once the user touches them. */
#include "lib/core/memory.h"

#include "lib/core/call.h"
#include "lib/core/info.h"
#include "support/capacity.h"
#include "support/system.h"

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
    SLOTS_MIN = 64,
};

struct block {
    char *address;
    void *allocated; /* what malloc() gave, or NULL */
    size_t mapped;   /* otherwise the size of its mapping */
};

/* The user's blocks, so that a wrong address is an error and not a crash: a hash table with linear probing. */
static struct block *slots;
static size_t slot_count, block_count;

/* Mapped blocks that have been freed, oldest first. The kernel would clear the pages of a new one. */
static struct block spares[SPARES_MAX];
static size_t spare_count, spare_bytes, spare_budget, mapping_count;

/* ---- The table ---- */

static size_t home_of(const void *address)
{
    return (size_t)((uintptr_t)address * UINT64_C(0x9E3779B97F4A7C15) >> (64 - __builtin_ctzll(slot_count)));
}

/* The slot that has the address, or else the empty one where it belongs. */
static struct block *slot_of(const void *address)
{
    size_t index = home_of(address);

    while (slots[index].address && slots[index].address != address)
        index = (index + 1) & (slot_count - 1);
    return &slots[index];
}

static bool resize(size_t count)
{
    struct block *old = slots, *fresh = calloc(count, sizeof *fresh);
    size_t old_count = slot_count;

    if (!fresh)
        return false;
    slots = fresh;
    slot_count = count;
    for (size_t index = 0; index < old_count; index++)
        if (old[index].address)
            *slot_of(old[index].address) = old[index];
    free(old);
    return true;
}

/* Moves back the later blocks that a search would no longer reach. */
static void vacate(struct block *slot)
{
    size_t mask = slot_count - 1, gap = (size_t)(slot - slots);

    for (size_t index = (gap + 1) & mask; slots[index].address; index = (index + 1) & mask)
        if (((index - home_of(slots[index].address)) & mask) >= ((index - gap) & mask)) {
            slots[gap] = slots[index];
            gap = index;
        }
    slots[gap].address = NULL;
    if (--block_count < slot_count / 16 && slot_count > SLOTS_MIN)
        resize(slot_count / 2);
}

/* ---- Large blocks ---- */

static size_t huge_page_size(void)
{
    static size_t size;

    if (!size) {
        char text[32];

        read_short_file("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size", text, sizeof text);
        size = *text ? strtoull(text, NULL, 10) : MAPPED_FROM;
    }
    return size;
}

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

static void unmap(struct block block)
{
    munmap(block.address, block.mapped);
    mapping_count--;
}

static struct block take_spare(size_t index)
{
    struct block block = spares[index];

    for (spare_count--; index < spare_count; index++)
        spares[index] = spares[index + 1];
    spare_bytes -= block.mapped;
    return block;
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
static struct block obtain_mapped(size_t size, size_t alignment)
{
    size = round_up(size, (size_t)getpagesize());
    for (size_t index = spare_count; index-- > 0;)
        if (spares[index].mapped >= size && spares[index].mapped / 2 <= size &&
            (uintptr_t)spares[index].address % alignment == 0)
            return take_spare(index);
    review_budget();
    if (mapping_count == MAPPINGS_MAX)
        return (struct block){0};

    size_t natural = size >= huge_page_size() ? huge_page_size() : (size_t)getpagesize();
    return (struct block){.address = map(size, MAX(alignment, natural)), .mapped = size};
}

static void retire_mapped(struct block block)
{
    if (block.mapped > spare_budget / 2) {
        unmap(block);
        return;
    }
    while (spare_count == SPARES_MAX || spare_bytes + block.mapped > spare_budget)
        unmap(take_spare(0));
    spares[spare_count++] = block;
    spare_bytes += block.mapped;
}

/* ---- The calls ---- */

/* Its address is NULL without memory. posix_memalign() would pass by malloc's cache of freed blocks. */
static struct block obtain(size_t size, size_t alignment)
{
    struct block block = size >= MAPPED_FROM ? obtain_mapped(size, alignment) : (struct block){0};

    if (block.address)
        return block;
    char *allocated = malloc(size + alignment);
    return (struct block){.address = allocated ? allocated + (-(uintptr_t)allocated & (alignment - 1)) : NULL,
                          .allocated = allocated};
}

static int find_alignment(MPI_Info handle, size_t *alignment)
{
    const struct info *info;

    TRY(info_find(handle, "info", &info));
    const char *text = info_get(info, "mpi_minimum_memory_alignment");
    char *end;
    *alignment = text ? strtoull(text, &end, 10) : CACHE_LINE;
    if (text && (*end || !*alignment || *alignment & (*alignment - 1)))
        return ERROR(MPI_ERR_ARG, "mpi_minimum_memory_alignment is \"%s\", but must be a power of two", text);
    *alignment = MAX(*alignment, CACHE_LINE);
    return MPI_SUCCESS;
}

static int allocate(MPI_Aint size, MPI_Info info, void **base)
{
    size_t alignment;

    if (size < 0)
        return ERROR(MPI_ERR_ARG, "size is %lld", (long long)size);
    TRY(find_alignment(info, &alignment));
    TRY(check_pointer(base, "baseptr"));
    if (block_count >= slot_count / 2 && !resize(MAX(2 * slot_count, SLOTS_MIN)))
        return ERROR_NO_MEMORY();

    const char *limit = capacity_exceeded((uint64_t)size, (uint64_t)size);
    struct block block = limit ? (struct block){0} : obtain((size_t)size, alignment);
    if (!block.address)
        return ERROR(MPI_ERR_NO_MEM, "size is %lld, and there is not that much memory%s", (long long)size,
                     limit ? limit : memory_limits((size_t)size));
    *slot_of(block.address) = block;
    block_count++;
    *base = block.address;
    return MPI_SUCCESS;
}

static int release(void *base)
{
    if (!base)
        return MPI_SUCCESS;
    struct block *slot = block_count ? slot_of(base) : NULL;
    if (!slot || !slot->address)
        return ERROR(MPI_ERR_BASE, "base is %p, which did not come from MPI_Alloc_mem or has been freed", base);
    if (slot->allocated)
        free(slot->allocated);
    else
        retire_mapped(*slot);
    vacate(slot);
    return MPI_SUCCESS;
}

void memory_stop(void)
{
    while (spare_count > 0)
        unmap(take_spare(spare_count - 1));
    if (block_count > 0)
        return;
    free(slots);
    slots = NULL;
    slot_count = 0;
}

#include "api/core/memory.inc"
