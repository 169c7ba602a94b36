#ifndef TRANSPORTS_SHM_SNAPSHOT_H
#define TRANSPORTS_SHM_SNAPSHOT_H

#include "support/list.h"
#include "transports/shm/extents.h"

struct snapshot {
    struct list link;
    char *address;
    const struct block *block;
    int file;
    off_t heap_start;
    char *copy; /* during a fork */
};

/* Until it is removed, a forked child has a copy of our block at `address`. Returns false without memory. */
bool snapshot_add(struct snapshot *snapshot, const struct segment *segment, char *address, const struct block *block);
void snapshot_remove(struct snapshot *snapshot);

#endif
