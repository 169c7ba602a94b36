/* Divides a stretch of memory among blocks that come and go in any order. A block always fits if the sizes add up:
 * when no gap is large enough, some blocks are moved. Nothing but the blocks' bytes is kept in the memory. */
#ifndef SUPPORT_SPACE_H
#define SUPPORT_SPACE_H

#include "support/list.h"

#include <stddef.h>

struct space_block {
    struct list link;
    char *bytes;
    size_t size;
};

struct space {
    char *base;
    size_t capacity, used;
    struct list blocks; /* by address */
    struct list *rover; /* the search for a gap starts after this link */
    void (*moved)(struct space_block *block);
};

/* `moved` is called for each block whose `bytes` has changed. */
void space_init(struct space *space, void *base, size_t capacity, void (*moved)(struct space_block *block));

/* `size` is at most `capacity - used`. */
void space_take(struct space *space, struct space_block *block, size_t size);
void space_give(struct space *space, struct space_block *block);

#endif
