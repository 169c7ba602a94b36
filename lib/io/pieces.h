/* The pieces that a rank has in an aggregator's block, and the aggregator's record of which bytes it has been given.
 * Offsets count from the start of the block. */
#ifndef LIB_IO_PIECES_H
#define LIB_IO_PIECES_H

#include "lib/io/disk.h"
#include "lib/io/place.h"

/* Pieces of one size at equal distances. */
struct series {
    uint32_t offset, size, count, stride;
};

struct series_list {
    struct series *items;
    size_t count, capacity;
};

/* Appends the pieces of an ordered place that lies in the block at `origin`. Returns an error code. */
int series_describe(struct series_list *list, struct cursor place, uint64_t origin);

/* Copies between the pieces and their packed bytes. A write goes to the block. */
void series_copy(const struct series series[], size_t count, enum file_direction direction, char *block, char *packed);

/* Coverage has a bit for each byte of a block. */
static inline size_t coverage_words(size_t block_size)
{
    return block_size / 64 + 1;
}

void coverage_add(uint64_t coverage[], const struct series series[], size_t count);

/* The first byte from `offset` on that is covered, or that is not; at most `end`. */
size_t coverage_find(const uint64_t coverage[], bool is_covered, size_t offset, size_t end);

/* Nothing may be covered outside this range. */
void coverage_clear(uint64_t coverage[], size_t offset, size_t end);

#endif
