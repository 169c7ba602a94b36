/* MPI_Alloc_mem and MPI_Free_mem. */
#include "lib/runtime/memory.h"

#include "lib/runtime/call.h"
#include "lib/runtime/info.h"
#include "progress/peer.h"
#include "support/system.h"

#include <search.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SHARED_FROM = 64 << 10, /* smaller blocks travel in frames anyway, so a mapping of their own would gain nothing */
    SPARES_MAX = 16,
    SPARE_BYTES_MAX = 64 << 20,
};

struct block {
    void *address;
    size_t size;
    bool is_shared;
    unsigned life; /* of the runtime: a shared block of an earlier one is of no use to the peers */
};

static void *blocks; /* the user's, in a search tree, so that a wrong address is an error and not a crash */
static unsigned life;

/* Shared blocks that have been freed, oldest first. A new one costs a page fault in each process for each page. */
static struct block *spares[SPARES_MAX];
static size_t spare_count, spare_bytes;

static int compare_blocks(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)((const struct block *)a)->address;
    uintptr_t second = (uintptr_t)((const struct block *)b)->address;

    return (first > second) - (first < second);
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

static void destroy(struct block *block)
{
    if (block->is_shared)
        peer_memory_release(block->address);
    else
        free(block->address);
    free(block);
}

static struct block *take_spare(size_t index)
{
    struct block *block = spares[index];

    for (spare_count--; index < spare_count; index++)
        spares[index] = spares[index + 1];
    spare_bytes -= block->size;
    return block;
}

/* NULL unless one has the size, and at most as much again. */
static struct block *reuse(size_t size)
{
    for (size_t index = spare_count; index-- > 0;)
        if (spares[index]->size >= size && spares[index]->size / 2 <= size)
            return take_spare(index);
    return NULL;
}

/* Under a limit on address space, what is kept could be what another allocation lacks. */
static bool is_worth_keeping(const struct block *block)
{
    struct rlimit limit;

    return block->is_shared && block->life == life && block->size <= SPARE_BYTES_MAX / 2 &&
           getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

static void retire(struct block *block)
{
    if (!is_worth_keeping(block)) {
        destroy(block);
        return;
    }
    while (spare_count == SPARES_MAX || spare_bytes + block->size > SPARE_BYTES_MAX)
        destroy(take_spare(0));
    spares[spare_count++] = block;
    spare_bytes += block->size;
}

/* NULL without memory. */
static struct block *create(size_t size, size_t alignment, bool may_share)
{
    struct block *block = malloc(sizeof *block);
    void *shared = block && may_share ? peer_memory_allocate(size) : NULL;

    if (!block)
        return NULL;
    *block = (struct block){shared, size, shared != NULL, life};
    if (shared || posix_memalign(&block->address, alignment, MAX(size, 1)) == 0)
        return block;
    free(block);
    return NULL;
}

static struct block *obtain(size_t size, size_t alignment)
{
    bool may_share = size >= SHARED_FROM && alignment <= (size_t)sysconf(_SC_PAGESIZE);
    struct block *block = may_share ? reuse(size) : NULL;

    return block ? block : create(size, alignment, may_share);
}

static int allocate(MPI_Aint size, MPI_Info info, void **base)
{
    size_t alignment;

    if (size < 0)
        return ERROR(MPI_ERR_ARG, "size is %lld", (long long)size);
    TRY(find_alignment(info, &alignment));
    TRY(check_pointer(base, "baseptr"));

    struct block *block = obtain((size_t)size, alignment);
    if (!block)
        return ERROR(MPI_ERR_NO_MEM, "size is %lld, and there is not that much memory%s", (long long)size,
                     memory_limits((size_t)size));
    if (!tsearch(block, &blocks, compare_blocks)) {
        destroy(block);
        return ERROR_NO_MEMORY();
    }
    *base = block->address;
    return MPI_SUCCESS;
}

static int release(void *base)
{
    struct block **found = tfind(&(struct block){.address = base}, &blocks, compare_blocks);

    if (!base)
        return MPI_SUCCESS;
    if (!found)
        return ERROR(MPI_ERR_BASE, "base is %p, which did not come from MPI_Alloc_mem or has been freed", base);

    struct block *block = *found;
    tdelete(block, &blocks, compare_blocks);
    retire(block);
    return MPI_SUCCESS;
}

void memory_stop(void)
{
    while (spare_count > 0)
        destroy(take_spare(spare_count - 1));
    life++;
}

API(MPI_Alloc_mem, MPI_Aint size, MPI_Info info, void *baseptr)
{
    return CALL(NULL, allocate(size, info, baseptr));
}

API(MPI_Free_mem, void *base)
{
    return CALL(NULL, release(base));
}
