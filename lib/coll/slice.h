/* Parts of a cursor. Collectives cut messages by packed bytes, so ranks with different layouts cut them alike. */
#ifndef LIB_COLL_SLICE_H
#define LIB_COLL_SLICE_H

#include "lib/datatype/cursor.h"

#define NO_DATA ((struct cursor){0})

/* The bytes from `start` to `end` of what remains in `data`. A contiguous slice has position zero. */
static inline struct cursor slice(struct cursor data, size_t start, size_t end)
{
    if (UNLIKELY(data.type))
        return (struct cursor){data.base, data.type, data.position + start, data.position + end};
    return cursor_of_bytes((void *)((uintptr_t)data.base + data.position + start), end - start);
}

static inline size_t length_of(struct cursor data)
{
    return data.size - data.position;
}

/* At most `size` bytes from `start` on; nothing if that is past the end. */
static inline struct cursor piece_of(struct cursor data, size_t start, size_t size)
{
    return slice(data, MIN(start, length_of(data)), MIN(start + size, length_of(data)));
}

static inline bool is_same_place(struct cursor a, struct cursor b)
{
    return a.base == b.base && a.type == b.type && a.position == b.position;
}

#endif
