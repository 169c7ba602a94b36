/* Sorted sets of byte ranges: a window's own regions, and what an origin knows of a target's. */
#ifndef LIB_WINDOW_RANGE_H
#define LIB_WINDOW_RANGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `start + size` does not wrap. */
struct range {
    uint64_t start, size;
};

/* A member of whatever a set holds. */
struct range_node {
    struct range range;
    struct range_node *children[2];
};

/* All zeros is the empty set. Searches by address need ranges that are disjoint and not empty. Searching, adding and
 * removing take logarithmic time. */
struct range_set {
    struct range_node *root;
    size_t count;
};

/* Any values may be asked about. */
static inline bool range_holds(const struct range *range, uint64_t start, uint64_t size)
{
    uint64_t offset = start - range->start;

    return offset <= range->size && size <= range->size - offset;
}

/* These three return NULL if there is none. */
struct range *range_set_at(const struct range_set *set, uint64_t address);
struct range *range_set_starting_at(const struct range_set *set, uint64_t start);
struct range *range_set_overlap(const struct range_set *set, const struct range *range);

void range_set_add(struct range_set *set, struct range_node *node);

/* `range` is what one of the searches has returned. */
void range_set_remove(struct range_set *set, struct range *range);

/* Hands every range to `release`, and leaves the set empty. */
void range_set_clear(struct range_set *set, void (*release)(struct range *range));

#endif
