#ifndef TRANSPORTS_SHM_CHUNKS_H
#define TRANSPORTS_SHM_CHUNKS_H

#include "transports/shm/layout.h"

struct endpoint;

enum { CHUNK_CLASSES = 4, CHUNKS_MAX = 1024, LOANS_MAX = 8 };
#define NO_CHUNK UINT32_MAX

/* Of one class and side, and zeros at first. The chunks that were given back are taken before any new one is touched.
 */
struct stock {
    uint16_t touched, lent;
    uint16_t spare[2]; /* those that a peer read last, and the warm ones */
    uint32_t spares[2][CHUNKS_MAX];
};

/* The chunks of one class that pass between a pair. */
struct loans {
    uint8_t lent;     /* by us, and not returned yet */
    uint8_t answers;  /* frames from the peer that we have not matched with one of ours, up to LOANS_MAX */
    uint8_t borrowed; /* by us: the first of `chunks` */
    uint32_t chunks[LOANS_MAX];
};

/* Room for one payload. */
struct chunk {
    uint32_t name; /* as a slot has it, or NO_CHUNK */
    bool is_warm;  /* we were the last to read it */
};

/* There is none if the endpoint has its share already. One that is neither lent nor returned must be given back once
 * its frame has been consumed. */
struct chunk chunk_take(struct endpoint *endpoint, size_t size);
void chunk_give(struct endpoint *endpoint, uint32_t chunk);

/* After the chunk of a frame from the peer has been read. */
void chunk_note_read(struct endpoint *endpoint, uint32_t name);

#endif
