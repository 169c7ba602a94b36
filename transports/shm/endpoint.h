#ifndef TRANSPORTS_SHM_ENDPOINT_H
#define TRANSPORTS_SHM_ENDPOINT_H

#include "support/shared_store.h"
#include "transports/shm/mapping.h"
#include "transports/shm/shm.h"

enum reach { REACH_UNKNOWN, REACH_ALLOWED, REACH_DENIED };

/* Where the frames of one direction go now: in their ring's own slots, or in a spare ring. */
struct lane {
    struct slot *slots;
    uint64_t mask; /* one less than their number */
};

struct endpoint {
    struct ring *out, *in;
    struct lane out_lane, in_lane;
    uint64_t capacity;          /* of `out`. Its last slot is kept free while it may still move to a spare ring */
    uint64_t sent, reclaimed;   /* slots of `out`: published, and known to be consumed */
    uint64_t received;          /* slots of `in` */
    uint64_t reported;          /* how many of those our receipts have covered */
    uint64_t receipts;          /* the sum of the peer's */
    unsigned in_tail, out_tail; /* of the last frame each way, in slots: the next is likely to have the same */
    void *peer;
    /* The host's, which a frame would otherwise wait two more loads for. */
    void (*deliver)(void *peer, const void *header, size_t header_size, const void *payload, size_t size);
    struct shm *shm;
    char *pool; /* the peer's */
    struct mailbox *mailbox;
    uint32_t place, own_place; /* in our table and in the peer's: a local rank, or beyond those if foreign */
    uint32_t chunks_held;
    uint16_t held[CHUNK_CLASSES]; /* the same, by class */
    bool is_watched;
    uint8_t reach;                  /* enum reach: of cross-memory calls */
    uint32_t rung, nap;             /* frames announced by doorbell since sleep number `nap` */
    uint64_t received_before;       /* at the last review of the watched rings */
    struct list settling;           /* link */
    uint64_t settled_at;            /* when it may leave that list */
    uint64_t next_room_look;        /* the `sent` from which it may be asked again for room for a tail */
    uint64_t woken_at;              /* one more than `reclaimed` when it was last woken */
    uint64_t stuck_at, stuck_since; /* the same when it was first found away with frames to take, and the time */
    uint64_t looked_at;             /* when we last read its `tests`, */
    uint32_t tests_seen;            /* and what we found */
    struct store_choice stores[2];  /* for chunks that are not warm, and that are */
    struct loans loans[CHUNK_CLASSES];
    struct endpoint *next;
    struct remote_heap heap;
    uint32_t chunks[RING_SLOTS]; /* by slot: the chunk that a frame not yet reclaimed holds, or NO_CHUNK */
};

void places_set(struct shm *shm, uint32_t count);

/* The new endpoint has no rings yet. NULL if there is no memory. */
struct endpoint *endpoint_new(struct shm *shm, uint32_t place);
void endpoint_free(struct endpoint *endpoint);

int endpoint_connect(void *instance, struct minimpi_name name, void *peer, void **result);

/* Returns the endpoint of a local rank that has sent to us. */
struct endpoint *endpoint_accept(struct shm *shm, uint32_t local_rank);

#endif
