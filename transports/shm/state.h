/* What the files of the shared-memory transport share within one process. */
#ifndef TRANSPORTS_SHM_STATE_H
#define TRANSPORTS_SHM_STATE_H

#include "support/list.h"
#include "transports/node.h"
#include "transports/shm/layout.h"

#include <sys/socket.h>
#include <sys/un.h>

enum { CHUNK_CLASSES = 4, LOANS_MAX = 8, WATCHED_MAX = 32, NO_CHUNK = UINT16_MAX };

enum reach { REACH_UNKNOWN, REACH_ALLOWED, REACH_DENIED };

struct store_choice {
    uint32_t cost[2]; /* of ordinary and of streaming stores, in the latest trial */
    uint8_t frames;   /* since then */
    int8_t votes;     /* for streaming */
};

/* The chunks of one class that pass between a pair. */
struct loans {
    uint8_t lent;     /* by us, and not returned yet */
    uint8_t answers;  /* frames from the peer that we have not matched with one of ours, up to LOANS_MAX */
    uint8_t borrowed; /* by us: the first of `chunks` */
    uint16_t chunks[LOANS_MAX];
};

/* Room for one payload. */
struct chunk {
    uint16_t name; /* as a slot has it, or NO_CHUNK */
    bool is_warm;  /* we were the last to read it */
};

/* The heap of a peer's segment. */
struct heap {
    int segment;
    off_t offset;         /* of its start */
    struct list mappings; /* ours, of parts of it */
};

struct endpoint {
    struct ring *out, *in;
    uint64_t sent, reclaimed; /* frames in `out`: published, and known to be consumed */
    uint64_t received;        /* frames in `in` */
    uint64_t reported;        /* how many of those our receipts have covered */
    uint64_t receipts;        /* the sum of the peer's */
    void *peer;
    char *pool; /* the peer's */
    struct mailbox *mailbox;
    uint32_t place, own_place; /* in our table and in the peer's: a local rank, or beyond those if foreign */
    uint32_t chunks_held;
    uint16_t held[CHUNK_CLASSES]; /* the same, by class */
    bool is_watched;
    uint8_t reach;                  /* enum reach: of cross-memory calls */
    uint32_t rung, nap;             /* frames announced by doorbell since sleep number `nap` */
    uint64_t received_before;       /* at the last review of the watched rings */
    uint64_t woken_at;              /* one more than `reclaimed` when it was last woken */
    uint64_t stuck_at, stuck_since; /* the same when it was first found away with frames to take, and the time */
    uint64_t looked_at;             /* when we last read its `tests`, */
    uint32_t tests_seen;            /* and what we found */
    struct store_choice stores[2];  /* for chunks that are not warm, and that are */
    struct loans loans[CHUNK_CLASSES];
    struct endpoint *next;
    struct heap heap;
    uint16_t chunks[RING_SLOTS]; /* by slot: the chunk that a frame not yet reclaimed holds, or NO_CHUNK */
};

struct shm {
    const struct minimpi_host *host;
    struct minimpi_port *port;
    struct mailbox *mailbox;
    char *pool;
    unsigned doorbell_words;
    unsigned watched_count, polls;
    bool was_refused;   /* a send has said retry since the last poll */
    bool has_late_room; /* room has been reclaimed since then, which no peer will wake us for */
    bool is_armed;
    bool has_remote_fence;
    uint32_t naps;
    struct endpoint *watched[WATCHED_MAX];
    struct endpoint **endpoints; /* by place; NULL until first used */
    uint32_t places;
    struct endpoint *first;
    uint64_t token;
    int segment, listener;
    char *base;
};

extern INTERNAL struct shm shm;

/* shm.c */

void places_set(uint32_t count);

/* The new endpoint has no rings yet. NULL if there is no memory. */
struct endpoint *endpoint_new(uint32_t place);
void endpoint_free(struct endpoint *endpoint);

/* Returns the endpoint of a local rank that has sent to us. */
struct endpoint *endpoint_accept(uint32_t local_rank);

/* Explains a failed system call, with the limit behind it if there is one, and returns errno. */
int shm_explain(const char *action);

/* foreign_endpoint.c */

int shm_foreign_invite(void *peer, void **result, struct node_invitation *invitation, int files[NODE_FILES]);
int shm_foreign_join(void *argument, const struct node_invitation *invitation, const int files[NODE_FILES]);
bool shm_foreign_has_frames(void *argument);
void foreign_endpoint_unmap(struct endpoint *endpoint);
void foreign_endpoint_disconnect(void *argument);

/* segment.c */

int segment_open(void);
int segment_join(const void *address, size_t address_size);
void segment_close(void);
struct mailbox *segment_mailbox(uint32_t local_rank);
struct ring *segment_ring(uint32_t receiver, uint32_t sender);
char *segment_pool(uint32_t local_rank);
void *segment_wait_table(void);
struct heap_map *segment_heap_map(void);
off_t segment_heap_start(void);

/* ring.c */

enum minimpi_result ring_send(void *argument, const struct minimpi_frame *frame);
unsigned rings_poll(void);

/* Reads how far the peer has consumed, and frees that room. Returns whether there was any. */
bool ring_reclaim(struct endpoint *endpoint);

/* Stops watching the rings that have been idle since the last review, or all of them. */
void rings_unwatch(bool all);

/* Rings our own doorbell if the peer has written a frame that we have not read, and returns whether it has. */
bool ring_announce_unread(struct endpoint *endpoint);

/* Takes back the frames that the peer has not read, with their chunks, and stops watching it. */
void ring_abandon(struct endpoint *endpoint);

/* chunks.c */

void chunks_init(void);

/* There is none if the endpoint has its share already. One that is neither lent nor returned must be given back once
 * its frame has been consumed. */
struct chunk chunk_take(struct endpoint *endpoint, size_t size);
void chunk_give(struct endpoint *endpoint, uint16_t chunk);

/* After the chunk of a frame from the peer has been read. */
void chunk_note_read(struct endpoint *endpoint, uint16_t name);

/* payload.c */

void payload_write(struct endpoint *endpoint, bool is_warm, char *payload, const struct minimpi_frame *frame);

/* doorbell.c */

enum socket_role { SOCKET_DOORBELL, SOCKET_URGENT, SOCKET_LISTENER };

socklen_t socket_address(uint64_t token, enum socket_role role, struct sockaddr_un *address);

/* Returns a socket bound to this process's name for the role, or -1. */
int socket_bind(enum socket_role role);

/* Tells a peer that does not watch our ring about a new frame. */
void doorbell_announce(struct endpoint *endpoint);
void doorbell_wake(struct endpoint *endpoint);
void doorbell_set(struct mailbox *mailbox, uint32_t place);
bool doorbell_arm(void);
void doorbell_disarm(void);
bool doorbell_wake_engine(void *argument, enum minimpi_urgency urgency);
void shm_note_test(void);
bool doorbell_is_attending(void *endpoint);

/* extents.c */

enum { EXTENTS_MAX = 15 };

/* Whole pages, counted from the start of the heap. */
struct extent {
    uint64_t offset, size;
};

/* One allocation. It has several extents only if no gap was large enough. Those that it lacks are zeros. */
struct block {
    struct extent extents[EXTENTS_MAX];
};

static inline size_t block_extent_count(const struct block *block)
{
    size_t count = 0;

    while (count < EXTENTS_MAX && block->extents[count].size > 0)
        count++;
    return count;
}

static inline size_t block_size(const struct block *block)
{
    size_t size = 0;

    for (size_t i = 0; i < EXTENTS_MAX && block->extents[i].size > 0; i++)
        size += block->extents[i].size;
    return size;
}

void extents_start(uint64_t heap_size);

/* Returns false if the heap has no room. The block's pages do not exist yet. */
bool extents_take(struct block *block, uint64_t size);
void extents_give(const struct block *block);

/* heap.c */

void *heap_allocate(size_t size);
bool shm_copy_on_fork(void *address);
bool heap_release(void *address);

/* Returns the block that holds the whole range, and the range's position in it; or NULL. */
const struct block *heap_find(const void *address, size_t size, uint64_t *position);
void heap_close(void);

/* mapping.c */

/* NULL if it fails. */
char *block_map(const struct block *block, int file, off_t heap_start);

/* Maps a peer's block until heap_unmap(`*result`). Returns NULL if it cannot. */
char *heap_map(struct heap *heap, const struct block *block, void **result);
void heap_unmap(void *argument);

/* Drops our mappings of a peer's heap; those in use go when they are unmapped. */
void heap_forget(struct heap *heap);

/* snapshot.c */

struct snapshot {
    struct list link;
    char *address;
    const struct block *block;
    int file;
    off_t heap_start;
    char *copy; /* during a fork */
};

/* Until it is removed, a forked child has a copy of our block at `address`. Returns false without memory. */
bool snapshot_add(struct snapshot *snapshot, char *address, const struct block *block);
void snapshot_remove(struct snapshot *snapshot);

/* memory.c */

extern const struct minimpi_memory shm_memory;

#endif
