/* Each loop is written once and inlined with constant sizes, so that a small run costs a move or two and no call. */
#include "lib/datatype/copy.h"

#include "support/compiler.h"

#include <stdbool.h>
#include <string.h>

enum {
    CHUNK = 32,
    INLINE_LIMIT = 256 /* from here on, the C library's wider moves repay the call */
};

/* One end of a copy. If it is indexed, it has one row, whose runs are at `offsets` from the base. */
struct side {
    struct grid grid;
    const int64_t *offsets;
    bool is_indexed;
};

struct copy {
    struct side to, from;
    size_t rows, count;
};

/* How the bytes of one run are moved. */
enum method { AT_ONCE, BY_ENDS, BY_SIZE };

static ALWAYS_INLINE uintptr_t side_address(struct side side, size_t index)
{
    return side.grid.base + (side.is_indexed ? (uintptr_t)side.offsets[index] : index * (uintptr_t)side.grid.stride);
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

static ALWAYS_INLINE void copy_row(struct copy copy, size_t size, enum method method, size_t width)
{
    if (method == AT_ONCE) {
#pragma GCC unroll 4
        for (size_t i = 0; i < copy.count; i++)
            move(side_address(copy.to, i), side_address(copy.from, i), width);
    } else if (method == BY_ENDS) {
        for (size_t i = 0; i < copy.count; i++)
            move_ends(side_address(copy.to, i), side_address(copy.from, i), size, width);
    } else {
        for (size_t i = 0; i < copy.count; i++)
            move_any(side_address(copy.to, i), side_address(copy.from, i), size);
    }
}

static ALWAYS_INLINE void copy_rows(struct copy copy, size_t size, enum method method, size_t width)
{
    for (size_t row = 0; row < copy.rows; row++) {
        copy_row(copy, size, method, width);
        copy.to.grid.base += (uintptr_t)copy.to.grid.row_stride;
        copy.from.grid.base += (uintptr_t)copy.from.grid.row_stride;
    }
}

static ALWAYS_INLINE void copy_runs(struct copy copy, size_t size)
{
    if (size == 8)
        copy_rows(copy, size, AT_ONCE, 8);
    else if (size == 4)
        copy_rows(copy, size, AT_ONCE, 4);
    else if (size == 16)
        copy_rows(copy, size, AT_ONCE, 16);
    else if (size == 1)
        copy_rows(copy, size, AT_ONCE, 1);
    else if (size == 2)
        copy_rows(copy, size, AT_ONCE, 2);
    else if (size == 12)
        copy_rows(copy, size, AT_ONCE, 12);
    else if (size == 24)
        copy_rows(copy, size, AT_ONCE, 24);
    else if (size == 40)
        copy_rows(copy, size, AT_ONCE, 40);
    else if (size == 48)
        copy_rows(copy, size, AT_ONCE, 48);
    else if (size <= 4)
        copy_rows(copy, size, BY_ENDS, 2);
    else if (size <= 8)
        copy_rows(copy, size, BY_ENDS, 4);
    else if (size <= 16)
        copy_rows(copy, size, BY_ENDS, 8);
    else if (size <= 32)
        copy_rows(copy, size, BY_ENDS, 16);
    else if (size <= 64)
        copy_rows(copy, size, BY_ENDS, 32);
    else
        copy_rows(copy, size, BY_SIZE, 0);
}

static ALWAYS_INLINE struct side consecutive(uintptr_t base, size_t size)
{
    return (struct side){.grid = {.base = base, .stride = (int64_t)size}};
}

static ALWAYS_INLINE struct side indexed(uintptr_t base, const int64_t *offsets)
{
    return (struct side){.grid.base = base, .offsets = offsets, .is_indexed = true};
}

/* The commonest case. Stores are what limits it, so each takes two words. */
static void gather_words(uintptr_t to, uintptr_t from, uintptr_t stride, size_t count)
{
    typedef uint64_t pair __attribute__((vector_size(16)));
    uint64_t first, second;

#pragma GCC unroll 4
    for (; count >= 2; count -= 2, to += sizeof(pair), from += 2 * stride) {
        move((uintptr_t)&first, from, sizeof first);
        move((uintptr_t)&second, from + stride, sizeof second);
        move(to, (uintptr_t) & (pair){first, second}, sizeof(pair));
    }
    if (count)
        move(to, from, sizeof first);
}

void copy_strided(const struct grid *to, const struct grid *from, size_t rows, size_t count, size_t size)
{
    if (size == 8 && rows == 1 && to->stride == 8)
        gather_words(to->base, from->base, (uintptr_t)from->stride, count);
    else
        copy_runs((struct copy){{.grid = *to}, {.grid = *from}, rows, count}, size);
}

void copy_gather(uintptr_t packed, uintptr_t base, const int64_t *offsets, size_t count, size_t size)
{
    copy_runs((struct copy){consecutive(packed, size), indexed(base, offsets), 1, count}, size);
}

void copy_scatter(uintptr_t packed, uintptr_t base, const int64_t *offsets, size_t count, size_t size)
{
    copy_runs((struct copy){indexed(base, offsets), consecutive(packed, size), 1, count}, size);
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
