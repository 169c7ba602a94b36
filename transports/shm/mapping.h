#ifndef TRANSPORTS_SHM_MAPPING_H
#define TRANSPORTS_SHM_MAPPING_H

#include "support/list.h"
#include "transports/shm/extents.h"

/* The heap of a peer's segment. */
struct remote_heap {
    int segment;
    off_t offset;         /* of its start */
    struct list mappings; /* ours, of parts of it */
};

/* NULL if it fails. */
char *block_map(const struct block *block, int file, off_t heap_start);

/* Maps a peer's block until heap_unmap(`*result`). Returns NULL if it cannot. */
char *heap_map(struct remote_heap *heap, const struct block *block, void **result);
void heap_unmap(void *argument);

/* Drops our mappings of a peer's heap; those in use go when they are unmapped. */
void heap_forget(struct remote_heap *heap);

#endif
