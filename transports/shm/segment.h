#ifndef TRANSPORTS_SHM_SEGMENT_H
#define TRANSPORTS_SHM_SEGMENT_H

#include "transports/common.h"
#include "transports/shm/layout.h"

#include <sys/types.h>

struct segment {
    const struct minimpi_host *host;
    struct minimpi_port *port;
    int file, listener;
    char *base; /* NULL until it is joined */
    uint64_t heap_size;
    uint32_t ring_slots, sides;
    unsigned numa_node; /* on which this rank has joined */
};

/* Writes the port's address. Closing is safe after any failure. */
int segment_open(struct segment *segment, uint64_t token);
int segment_join(struct segment *segment, const void *address, size_t address_size);
void segment_close(struct segment *segment);

struct mailbox *segment_mailbox(const struct segment *segment, uint32_t local_rank);
struct ring *segment_ring(const struct segment *segment, uint32_t receiver, uint32_t sender);
struct slot *segment_spare_ring(const struct segment *segment, uint32_t receiver, uint32_t number);
char *segment_pool(const struct segment *segment, uint32_t local_rank);
void *segment_wait_table(const struct segment *segment);
void *segment_locality_table(const struct segment *segment);
struct heap_map *segment_heap_map(const struct segment *segment);
off_t segment_heap_start(const struct segment *segment);

#endif
