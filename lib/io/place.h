/* A place is a cursor whose addresses are offsets in a file. It is ordered if those only ever grow. */
#ifndef LIB_IO_PLACE_H
#define LIB_IO_PLACE_H

#include "lib/datatype/cursor.h"

/* Data in memory and its place. Both have as many bytes left, and advance together. */
struct portion {
    struct cursor place, memory;
    bool is_ordered;
    size_t piece_size; /* the average of the place's runs */
};

/* The next `size` bytes of a cursor, which advances past them. */
static inline struct cursor cursor_take(struct cursor *cursor, size_t size)
{
    struct cursor part = *cursor;

    part.size = cursor->position += size;
    return part;
}

/* The offset of the byte that is `distance` ahead. */
uint64_t place_offset(struct cursor place, size_t distance);

/* How many of an ordered place's remaining bytes lie before this offset. */
size_t place_bytes_before(struct cursor place, uint64_t offset);

#endif
