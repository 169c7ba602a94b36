#ifndef TRANSPORTS_SHM_HEAP_H
#define TRANSPORTS_SHM_HEAP_H

#include "support/list.h"
#include "transports/shm/extents.h"

enum { SPARE_PAGES_MAX = 8 };

struct heap {
    struct extents extents;
    struct list allocations;
    /* Freed blocks of one page, which stay mapped. Each window has one, and a new one costs more than all the rest. */
    struct allocation *spares[SPARE_PAGES_MAX];
    unsigned spare_count;
};

void *heap_allocate(struct heap *heap, size_t size);
bool heap_copy_on_fork(void *address);

/* Also after heap_close(). */
bool heap_release(void *address);

/* Returns the block that holds the whole range, and the range's position in it; or NULL. */
const struct block *heap_find(const struct heap *heap, const void *address, size_t size, uint64_t *position);
void heap_close(struct heap *heap);

#endif
