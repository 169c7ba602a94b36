/* What the ranks of a node tell each other of their parts when a window is made, so that they can reach them unaided.
 * Any other rank is asked at the first access; see target.c. Where teams know no nodes, as between jobs, all ranks
 * count as one node. */
#ifndef LIB_WINDOW_MEMBERS_H
#define LIB_WINDOW_MEMBERS_H

#include "lib/window/window.h"

/* The key of its control block follows. */
struct member {
    int64_t rank;
    uint64_t size, unit;
    uint64_t cgroup; /* see capacity_group(); 0 if it allocates nothing */
    union {
        uint64_t key_size;
        uint64_t place; /* of its memory in a contiguous window's segment, which needs no key */
    };
    unsigned char key[];
};

/* Both are collective and return an error code. The first sends nothing, and all must have passed it before the second.
 */
int members_allocate(struct window *window, size_t largest_key);
int members_gather(struct window *window, const struct memory_key *own_key);

/* They are in the order of their ranks. */
static inline struct member *member_at(const struct window *window, int index)
{
    return (struct member *)(void *)(window->members + (size_t)index * window->member_size);
}

/* NULL for a rank that has told us nothing, which is never one of this node. */
const struct member *member_of(const struct window *window, int rank);

#endif
