/* Each loop is written once and inlined with constant sizes, so that a small run costs a move or two and no call. */
#include "lib/datatype/copy.h"

#include "support/compiler.h"

#include <stdbool.h>
#include <string.h>

enum {
    CHUNK = 32,
    INLINE_LIMIT = 256 /* from here on, the C library's wider moves repay the call */
};

/* One end of a copy. Run i is at `base` plus offsets[i] if it is indexed, and otherwise plus i strides. */
struct side {
    uintptr_t base;
    int64_t stride;
    const int64_t *offsets;
    bool is_indexed;
};

static ALWAYS_INLINE uintptr_t side_address(struct side side, size_t index)
{
    return side.base + (side.is_indexed ? (uintptr_t)side.offsets[index] : index * (uintptr_t)side.stride);
}

static ALWAYS_INLINE void move(uintptr_t to, uintptr_t from, size_t size)
{
    memcpy((void *)to, (const void *)from, size);
}

/* Copies from `width` to twice `width` bytes, with two moves that may overlap. */
static ALWAYS_INLINE void move_ends(uintptr_t to, uintptr_t from, size_t size, size_t width)
{
    move(to, from, width);
    move(to + size - width, from + size - width, width);
}

/* Copies at least one chunk. */
static ALWAYS_INLINE void move_chunks(uintptr_t to, uintptr_t from, size_t size)
{
    for (size_t done = 0; done < size - CHUNK; done += CHUNK)
        move(to + done, from + done, CHUNK);
    move(to + size - CHUNK, from + size - CHUNK, CHUNK);
}

static ALWAYS_INLINE void move_any(uintptr_t to, uintptr_t from, size_t size)
{
    if (size > INLINE_LIMIT)
        move(to, from, size);
    else if (size > CHUNK)
        move_chunks(to, from, size);
    else if (size >= 16)
        move_ends(to, from, size, 16);
    else if (size >= 8)
        move_ends(to, from, size, 8);
    else if (size >= 4)
        move_ends(to, from, size, 4);
    else if (size >= 2)
        move_ends(to, from, size, 2);
    else
        move(to, from, 1);
}

static ALWAYS_INLINE void copy_exactly(struct side to, struct side from, size_t count, size_t size)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        move(side_address(to, i), side_address(from, i), size);
}

static ALWAYS_INLINE void copy_by_ends(struct side to, struct side from, size_t count, size_t size, size_t width)
{
    for (size_t i = 0; i < count; i++)
        move_ends(side_address(to, i), side_address(from, i), size, width);
}

static ALWAYS_INLINE void copy_runs(struct side to, struct side from, size_t count, size_t size)
{
    if (size == 8)
        copy_exactly(to, from, count, 8);
    else if (size == 4)
        copy_exactly(to, from, count, 4);
    else if (size == 16)
        copy_exactly(to, from, count, 16);
    else if (size == 1)
        copy_exactly(to, from, count, 1);
    else if (size == 2)
        copy_exactly(to, from, count, 2);
    else if (size == 12)
        copy_exactly(to, from, count, 12);
    else if (size == 24)
        copy_exactly(to, from, count, 24);
    else if (size < 4)
        copy_by_ends(to, from, count, size, 2);
    else if (size < 8)
        copy_by_ends(to, from, count, size, 4);
    else if (size < 16)
        copy_by_ends(to, from, count, size, 8);
    else if (size <= 32)
        copy_by_ends(to, from, count, size, 16);
    else if (size <= 64)
        copy_by_ends(to, from, count, size, 32);
    else
        for (size_t i = 0; i < count; i++)
            move_any(side_address(to, i), side_address(from, i), size);
}

static ALWAYS_INLINE struct side strided(uintptr_t base, int64_t stride)
{
    return (struct side){.base = base, .stride = stride};
}

static ALWAYS_INLINE struct side indexed(uintptr_t base, const int64_t *offsets)
{
    return (struct side){.base = base, .offsets = offsets, .is_indexed = true};
}

void copy_strided(uintptr_t to, int64_t to_stride, uintptr_t from, int64_t from_stride, size_t count, size_t size)
{
    copy_runs(strided(to, to_stride), strided(from, from_stride), count, size);
}

void copy_gather(uintptr_t packed, uintptr_t base, const int64_t *offsets, size_t count, size_t size)
{
    copy_runs(strided(packed, (int64_t)size), indexed(base, offsets), count, size);
}

void copy_scatter(uintptr_t packed, uintptr_t base, const int64_t *offsets, size_t count, size_t size)
{
    copy_runs(indexed(base, offsets), strided(packed, (int64_t)size), count, size);
}

static ALWAYS_INLINE void copy_uneven(struct side to, struct side from, const int64_t *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        move_any(side_address(to, i), side_address(from, i), (size_t)(starts[i + 1] - starts[i]));
}

void copy_gather_uneven(uintptr_t packed, uintptr_t base, const int64_t *offsets, const int64_t *starts, size_t count)
{
    copy_uneven(indexed(packed - (uintptr_t)starts[0], starts), indexed(base, offsets), starts, count);
}

void copy_scatter_uneven(uintptr_t packed, uintptr_t base, const int64_t *offsets, const int64_t *starts, size_t count)
{
    copy_uneven(indexed(base, offsets), indexed(packed - (uintptr_t)starts[0], starts), starts, count);
}
