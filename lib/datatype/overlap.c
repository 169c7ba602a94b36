#include "lib/datatype/overlap.h"

/* A loop at absolute addresses that covers what remains of a cursor, which is not empty. */
static struct loop loop_of_cursor(struct cursor cursor)
{
    if (!cursor.type)
        return loop_of_run((int64_t)((uintptr_t)cursor.base + cursor.position), (int64_t)cursor_remaining(&cursor));

    struct loop loop = cursor.type->items;
    size_t first = cursor.position / (size_t)loop.item_size, last = (cursor.size - 1) / (size_t)loop.item_size;

    loop.offset = (int64_t)((uintptr_t)cursor.base + (uintptr_t)loop.offset + first * (uintptr_t)loop.stride);
    loop.count = (int64_t)(last - first + 1);
    return loop;
}

static struct span span_of(struct loop loop)
{
    struct span span;

    return loop_bounds(&loop, &span.low, &span.high) ? span : (struct span){INT64_MIN, INT64_MAX};
}

struct span cursor_span(struct cursor cursor)
{
    return cursor_remaining(&cursor) ? span_of(loop_of_cursor(cursor)) : EMPTY_SPAN;
}

/* The same bytes, without the outer levels that hold only one thing. */
static struct loop unwrapped(struct loop loop)
{
    while (loop.count == 1 && loop.body && loop.body->count == 1) {
        uintptr_t offset = (uintptr_t)loop.offset;

        loop = list_block(loop.body, 0);
        loop.offset = (int64_t)(offset + (uintptr_t)loop.offset);
    }
    return loop;
}

bool cursors_may_overlap(struct cursor a, struct cursor b)
{
    if (!cursor_remaining(&a) || !cursor_remaining(&b))
        return false;

    struct loop x = unwrapped(loop_of_cursor(a)), y = unwrapped(loop_of_cursor(b));

    /* Two loops of one stride, whose first items both lie within one step, overlap only if those items do. */
    for (; spans_meet(span_of(x), span_of(y)); x = unwrapped(x), y = unwrapped(y)) {
        if (x.count == 1 || y.count == 1 || x.stride != y.stride)
            return true;
        x.count = y.count = 1;

        struct span both = spans_join(span_of(x), span_of(y));

        if ((uint64_t)both.high - (uint64_t)both.low > (uint64_t)MAX(x.stride, -x.stride))
            return true;
    }
    return false;
}

uintptr_t cursor_first_address(struct cursor cursor)
{
    struct iovec run = {0};
    size_t size = 1;

    cursor_runs(&cursor, &run, 1, &size);
    return (uintptr_t)run.iov_base;
}

/* Buffers that start apart were mostly meant to be apart, so the count or type of the lower is the first suspect. */
int overlap_reject(struct cursor a, const struct buffer_names *a_names, struct cursor b,
                   const struct buffer_names *b_names, const char *remedy)
{
    uintptr_t a_start = cursor_first_address(a), b_start = cursor_first_address(b);
    const struct buffer_names *lower = a_start < b_start ? a_names : b_names;
    const struct buffer_names *upper = a_start < b_start ? b_names : a_names;

    return ERROR(
        MPI_ERR_BUFFER,
        "check %s and %s: they give %s %zu bytes, which overlap %s, %zu bytes further on; if they are right, %s",
        lower->count, lower->datatype, lower->buffer, cursor_remaining(a_start < b_start ? &a : &b), upper->buffer,
        (size_t)(MAX(a_start, b_start) - MIN(a_start, b_start)), remedy);
}
