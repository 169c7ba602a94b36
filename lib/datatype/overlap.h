/* Whether the data that a call reads and the data that it writes share memory. cursors_overlap() is the quick test,
 * which errs towards no. */
#ifndef LIB_DATATYPE_OVERLAP_H
#define LIB_DATATYPE_OVERLAP_H

#include "lib/datatype/cursor.h"

/* The addresses from `low` up to `high`. */
struct span {
    int64_t low, high;
};

#define EMPTY_SPAN ((struct span){INT64_MAX, INT64_MIN})

static inline bool spans_meet(struct span a, struct span b)
{
    return a.low < b.high && b.low < a.high;
}

static inline struct span spans_join(struct span a, struct span b)
{
    return (struct span){MIN(a.low, b.low), MAX(a.high, b.high)};
}

/* A span that holds all that remains of a cursor. */
struct span cursor_span(struct cursor cursor);

/* Errs towards yes. It tells apart the columns of a matrix and the faces of an array, but not layouts that
 * interleave and are irregular, or so small that they were unrolled into lists. */
bool cursors_may_overlap(struct cursor a, struct cursor b);

uintptr_t cursor_first_address(struct cursor cursor);

/* Whether both have data left, and the next byte of both is the same one. */
static inline bool cursors_start_together(struct cursor a, struct cursor b)
{
    if (a.position == a.size || b.position == b.size)
        return false;
    if (UNLIKELY(a.type || b.type))
        return cursor_first_address(a) == cursor_first_address(b);
    return (uintptr_t)a.base + a.position == (uintptr_t)b.base + b.position;
}

/* The error for two buffers of which cursors_overlap() holds. `remedy` is for a program that means them to overlap. */
COLD int overlap_reject(struct cursor a, const struct buffer_names *a_names, struct cursor b,
                        const struct buffer_names *b_names, const char *remedy);

#endif
