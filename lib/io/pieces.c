#include "lib/io/pieces.h"

#include "lib/datatype/copy.h"

#include <stdlib.h>

enum { RUNS_AT_A_TIME = 256 };

static int append(struct series_list *list, struct series series)
{
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 16;
        struct series *items = reallocarray(list->items, capacity, sizeof *items);

        if (!items)
            return ERROR_NO_MEMORY();
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = series;
    return MPI_SUCCESS;
}

/* Returns whether the piece continues the series. */
static inline bool extend(struct series *series, uint32_t offset, uint32_t size)
{
    if (size != series->size || (series->count > 1 && offset != series->offset + series->count * series->stride))
        return false;
    if (series->count++ == 1)
        series->stride = offset - series->offset;
    return true;
}

int series_describe(struct series_list *list, struct cursor place, uint64_t origin)
{
    struct series last = {0};

    while (cursor_remaining(&place)) {
        struct iovec runs[RUNS_AT_A_TIME];
        size_t size = SIZE_MAX, count = cursor_runs(&place, runs, RUNS_AT_A_TIME, &size);

        for (const struct iovec *run = runs; run < runs + count; run++) {
            uint32_t offset = (uint32_t)((uintptr_t)run->iov_base - origin);

            if (extend(&last, offset, (uint32_t)run->iov_len))
                continue;
            if (last.count)
                TRY(append(list, last));
            last = (struct series){offset, (uint32_t)run->iov_len, 1, 0};
        }
    }
    return last.count ? append(list, last) : MPI_SUCCESS;
}

void series_copy(const struct series series[], size_t count, enum file_direction direction, char *block, char *packed)
{
    for (const struct series *next = series; next < series + count; next++) {
        struct grid spread = {(uintptr_t)block + next->offset, next->stride, 0};
        struct grid dense = {(uintptr_t)packed, next->size, 0};
        const struct grid *to = direction == FILE_WRITE ? &spread : &dense, *from = to == &dense ? &spread : &dense;

        if (next->count == 1)
            copy_bulk((void *)to->base, (const void *)from->base, next->size);
        else
            copy_strided(to, from, 1, next->count, next->size);
        packed += (size_t)next->count * next->size;
    }
}

static inline void cover(uint64_t coverage[], size_t offset, size_t size)
{
    size_t first = offset / 64, last = (offset + size - 1) / 64;
    uint64_t head = UINT64_MAX << offset % 64, tail = UINT64_MAX >> (63 - (offset + size - 1) % 64);

    if (first == last) {
        coverage[first] |= head & tail;
        return;
    }
    coverage[first] |= head;
    for (size_t word = first + 1; word < last; word++)
        coverage[word] = UINT64_MAX;
    coverage[last] |= tail;
}

void coverage_add(uint64_t coverage[], const struct series series[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct series next = series[i];

        for (size_t piece = 0; piece < next.count; piece++)
            cover(coverage, next.offset + piece * next.stride, next.size);
    }
}

size_t coverage_find(const uint64_t coverage[], bool is_covered, size_t offset, size_t end)
{
    uint64_t flip = is_covered ? 0 : UINT64_MAX;
    size_t word = offset / 64;
    uint64_t wanted = (coverage[word] ^ flip) & UINT64_MAX << offset % 64;

    while (!wanted && (word + 1) * 64 < end)
        wanted = coverage[++word] ^ flip;
    return wanted ? MIN(word * 64 + (size_t)__builtin_ctzll(wanted), end) : end;
}

void coverage_clear(uint64_t coverage[], size_t offset, size_t end)
{
    memset(coverage + offset / 64, 0, (coverage_words(end) - offset / 64) * sizeof *coverage);
}
