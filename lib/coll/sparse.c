#include "lib/coll/sparse.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    BRIDGED_GAP = 16 << 20, /* a smaller gap is mapped too, which costs only address space */
    RUNS_AT_A_TIME = 64,
    PLACEMENTS = 64
};

/* Takes `span` into the last island, if it is near. */
static bool extend_last(struct sparse *sparse, struct span span)
{
    struct span *last = sparse->count ? &sparse->islands[sparse->count - 1] : NULL;

    if (!last || span.low - last->high > BRIDGED_GAP || last->low - span.high > BRIDGED_GAP)
        return false;
    *last = spans_join(*last, span);
    return true;
}

static bool add_span(struct sparse *sparse, struct span span)
{
    if (extend_last(sparse, span))
        return true;
    if (sparse->count == sparse->capacity) {
        size_t capacity = 2 * sparse->capacity + 4;
        struct span *islands = reallocarray(sparse->islands, capacity, sizeof *islands);

        if (!islands)
            return false;
        sparse->islands = islands;
        sparse->capacity = capacity;
    }
    sparse->islands[sparse->count++] = span;
    return true;
}

static int compare_starts(const void *a, const void *b)
{
    int64_t x = ((const struct span *)a)->low, y = ((const struct span *)b)->low;

    return (x > y) - (x < y);
}

static bool find_islands(struct sparse *sparse, struct cursor data, size_t page)
{
    while (cursor_remaining(&data)) {
        struct iovec runs[RUNS_AT_A_TIME];
        size_t size = SIZE_MAX, count = cursor_runs(&data, runs, RUNS_AT_A_TIME, &size);

        for (size_t i = 0; i < count; i++) {
            uintptr_t start = (uintptr_t)runs[i].iov_base, end = start + runs[i].iov_len;

            if (!add_span(sparse, (struct span){(int64_t)(start & -page), (int64_t)((end + page - 1) & -page)}))
                return false;
        }
    }
    size_t unmerged = sparse->count;

    if (unmerged == 0)
        return false;
    qsort(sparse->islands, unmerged, sizeof *sparse->islands, compare_starts);
    sparse->count = 1;
    for (size_t i = 1; i < unmerged; i++)
        if (!extend_last(sparse, sparse->islands[i]))
            sparse->islands[sparse->count++] = sparse->islands[i];
    return true;
}

static void unmap_islands(struct sparse *sparse)
{
    while (sparse->mapped > 0) {
        struct span island = sparse->islands[--sparse->mapped];

        munmap((void *)(sparse->base + (uintptr_t)island.low), (size_t)(island.high - island.low));
    }
}

/* The kernel follows a hint wherever the place is free, so nothing of the program's is replaced. */
static bool map_islands(struct sparse *sparse)
{
    for (; sparse->mapped < sparse->count; sparse->mapped++) {
        struct span island = sparse->islands[sparse->mapped];
        size_t size = (size_t)(island.high - island.low);
        void *wanted = (void *)(sparse->base + (uintptr_t)island.low);
        void *given = mmap(wanted, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

        if (given != wanted) {
            if (given != MAP_FAILED)
                munmap(given, size);
            unmap_islands(sparse);
            return false;
        }
    }
    return true;
}

/* Tries evenly spaced places in the address space, which ends at the power of two above the stack. */
bool sparse_map(struct sparse *sparse, struct cursor *data)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint64_t space = UINT64_MAX >> __builtin_clzll((uintptr_t)__builtin_frame_address(0));

    if (!find_islands(sparse, *data, page))
        return false;

    uint64_t low = (uint64_t)sparse->islands[0].low, span = (uint64_t)sparse->islands[sparse->count - 1].high - low;
    uint64_t step = span < space ? (space - span) / PLACEMENTS & -page : 0;

    for (unsigned place = PLACEMENTS - 1; step && place > 0; place--) {
        sparse->base = place * step - low;
        data->base = (char *)sparse->base;
        if (map_islands(sparse))
            return true;
    }
    return false;
}

void sparse_release(struct sparse *sparse)
{
    unmap_islands(sparse);
    free(sparse->islands);
}
