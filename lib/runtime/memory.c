/* MPI_Alloc_mem and MPI_Free_mem. */
#include "lib/runtime/call.h"
#include "lib/runtime/info.h"
#include "progress/peer.h"
#include "support/system.h"

#include <search.h>
#include <stdlib.h>
#include <unistd.h>

/* Smaller blocks travel in frames anyway, so a mapping of their own would gain nothing. */
enum { SHARED_FROM = 64 << 10 };

static void *private_blocks; /* a search tree, so that a wrong address is an error and not a crash */

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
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

static void *allocate_privately(size_t size, size_t alignment)
{
    void *block;

    if (posix_memalign(&block, alignment, MAX(size, 1)) != 0)
        return NULL;
    if (tsearch(block, &private_blocks, compare_addresses))
        return block;
    free(block);
    return NULL;
}

static int allocate(MPI_Aint size, MPI_Info info, void **base)
{
    size_t alignment;
    void *block = NULL;

    if (size < 0)
        return ERROR(MPI_ERR_ARG, "size is %lld", (long long)size);
    TRY(find_alignment(info, &alignment));
    TRY(check_pointer(base, "baseptr"));
    if (size >= SHARED_FROM && alignment <= (size_t)sysconf(_SC_PAGESIZE))
        block = peer_memory_allocate((size_t)size);
    if (!block)
        block = allocate_privately((size_t)size, alignment);
    if (!block)
        return ERROR(MPI_ERR_NO_MEM, "size is %lld, and there is not that much memory%s", (long long)size,
                     memory_limits((size_t)size));
    *base = block;
    return MPI_SUCCESS;
}

static int release(void *base)
{
    if (!base || peer_memory_release(base))
        return MPI_SUCCESS;
    if (!tdelete(base, &private_blocks, compare_addresses))
        return ERROR(MPI_ERR_BASE, "base is %p, which did not come from MPI_Alloc_mem or has been freed", base);
    free(base);
    return MPI_SUCCESS;
}

API(MPI_Alloc_mem, MPI_Aint size, MPI_Info info, void *baseptr)
{
    return CALL(NULL, allocate(size, info, baseptr));
}

API(MPI_Free_mem, void *base)
{
    return CALL(NULL, release(base));
}
