/* The memory that the ranks of a node share: one sparse memfd, whose pages exist only once they are touched.
 *
 *     mailboxes   one for each rank
 *     rings       for each receiver, on its NUMA node: one from each sender, and the spare ones
 *     pools       for each rank: the payloads that it has sent and that do not fit in a slot. They have a side on each
 *                 NUMA node, for the readers there
 *     wait table  for the layer above (node.h)
 *     localities  likewise
 *     heap map    which parts of the heap are taken (extents.c)
 *     heap        the rest of the file, which is not mapped as a whole: what ranks allocate for their peers to map
 *
 * Zeros are the starting state of everything. */
#ifndef TRANSPORTS_SHM_LAYOUT_H
#define TRANSPORTS_SHM_LAYOUT_H

#include "support/compiler.h"

#include <minimpi/transport.h>
#include <stdalign.h>
#include <stdatomic.h>

enum {
    LAYOUT_VERSION = 5,
    APART = 2 * CACHE_LINE, /* processors fetch lines in pairs */
    DOORBELL_WORDS = 7,
    DOORBELL_BITS = 64 * DOORBELL_WORDS,
    CHUNK_UNIT = 256,
    SIDE_SIZE = 4 << 20,
    SIDE_UNITS = SIDE_SIZE / CHUNK_UNIT,
    SIDES_MAX = 16,
    TAILED_MAX = 384, /* the longest payload that may take several slots; a longer one comes sooner in a chunk */
    PAYLOAD_MAX = 32 << 10,
    HEAP_GRANULES_PER_RANK = 1 << 18, /* four times the mappings that Linux allows a process by default */
    HEAP_GRANULE_MAX = 1 << 28,
};

/* A receiver's rings share a budget, so that memory grows with the ranks and not with their square. Where that makes
 * them shorter than RING_SLOTS, the first senders to fill theirs move to spare ones of the full length. */
enum {
#ifdef SHM_TINY_RINGS /* for tests: every path is full most of the time */
    RING_SLOTS = 4,
    RING_SLOTS_MIN = 2,
    SLOTS_PER_RECEIVER = 0,
    SPARE_RINGS = 1,
#else
    RING_SLOTS = 128,
    RING_SLOTS_MIN = 4,
    SLOTS_PER_RECEIVER = 4096,
    SPARE_RINGS = 32,
#endif
};

/* Beside a chunk's number. */
enum {
    CHUNK_LENT = 1 << 20,     /* the receiver keeps it, for a frame of its own to this sender */
    CHUNK_RETURNED = 1 << 21, /* this is that frame, and the chunk is in the receiver's pool */
    CHUNK_NUMBER = CHUNK_LENT - 1,
    CHUNK_TAIL = CHUNK_LENT | CHUNK_RETURNED, /* no chunk: the payload runs on through the next slots, its tail */
    RECEIPTS_MAX = (1 << 10) - 1,
};

_Static_assert(SIDES_MAX *SIDE_UNITS <= CHUNK_NUMBER + 1, "a slot can name every chunk");

/* What a slot says of its frame. It is one word, and so written at once. */
union mark {
    struct {
        uint8_t turn;        /* see ring_turn() */
        uint8_t header_size; /* zero for no frame: the next ones are then in spare ring number `chunk` */
        uint16_t size;
        uint32_t chunk : 22; /* where a payload that does not fit in the slot is, in CHUNK_UNITs of the sender's pool */
        uint32_t receipts : 10; /* slots that the sender has consumed from the opposite ring and not yet reported */
    };
    uint64_t word;
};

struct slot {
    _Atomic uint64_t mark;
    char bytes[MINIMPI_HEADER_MAX]; /* the header, then the payload if it fits */
};

_Static_assert(sizeof(struct slot) == CACHE_LINE, "a small message and its mark travel in one cache line");

struct ring {
    alignas(APART) _Atomic uint64_t consumed;
    /* These two rarely change, so both sides keep them in cache. */
    alignas(APART) atomic_bool is_watched; /* the receiver polls this ring, and needs no doorbell */
    atomic_bool wants_room;                /* the sender sleeps until a frame is consumed */
    alignas(APART) struct slot slots[];
};

static inline size_t ring_size(uint32_t slots)
{
    return sizeof(struct ring) + slots * sizeof(struct slot);
}

struct mailbox {
    /* Bit p % DOORBELL_BITS says that the peer in place p has written to a ring that is not watched. */
    alignas(APART) _Atomic uint64_t doorbell[DOORBELL_WORDS];
    atomic_bool is_asleep; /* whoever clears it writes to the doorbell's socket */

    alignas(APART) uint32_t attendance;
    _Atomic uint32_t tests;     /* grows before and after each poll that is no part of a wait */
    _Atomic uint64_t long_turn; /* see note_turn() in node.h */

    /* Written once, before `token`. */
    alignas(APART) int32_t pid;
    uint64_t token_address; /* where its own memory has the token, to try cross-memory calls on */
    _Atomic uint64_t token; /* random; names its sockets. Zero until it has joined */

    atomic_int core;  /* one more than the core on which it started, or last waited in a crowd; it seldom changes */
    atomic_uint side; /* of the pools, that is on the NUMA node where it started */
    atomic_uint spare_rings_asked;
};

struct heap_map {
    atomic_bool is_locked;
    alignas(APART) uint64_t taken[];
};

#endif
