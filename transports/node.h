/* The transport between the processes of one node: the contract, and the services that need memory in common. */
#ifndef TRANSPORTS_NODE_H
#define TRANSPORTS_NODE_H

#include <minimpi/transport.h>

enum { NODE_WAIT_TABLE_SHARE = 16 << 10, NODE_LOCALITY_SHARE = 1088 };

/* The bytes that the wait table has for each of the job's processes on the node. */
static inline size_t node_wait_table_share(uint32_t local_size)
{
    return NODE_WAIT_TABLE_SHARE + local_size * sizeof(uint64_t);
}

struct node_frame_count {
    uint64_t sent, delivered;
};

enum { NODE_RING_FILE, NODE_SEGMENT_FILE, NODE_FILES };

/* Only the transport reads it. */
struct node_invitation {
    uint32_t version, ring_slots;
    uint32_t place, unused;       /* the foreign endpoint's bit in the doorbell */
    uint64_t mailbox, pool, heap; /* offsets in the segment */
};

struct node_transport {
    struct minimpi_transport base;

    /* Tells the others which processor this rank is on, and returns how many of them last told the same. */
    uint32_t (*count_others_on)(int processor);
    /* Tells the others until when this rank last kept its core for long: UINT64_MAX unless it is yielding now. */
    void (*note_turn)(uint64_t end);
    /* Whether another rank may have had a long turn on that processor since then. */
    bool (*had_long_turn)(int processor, uint64_t since);
    /* How many processors the node's ranks may now run on, together, but no more than there are ranks. */
    uint32_t (*count_processors)(void);
    /* How many of the node's ranks are not asleep in a wait. */
    uint32_t (*count_awake)(void);
    /* Call before and after the application polls without waiting. In a tight loop of that, it counts as attending. */
    void (*note_test)(void);
    /* After arm(): the time by which a sleeper must arm again, or UINT64_MAX. Until then a wake-up may be missed. */
    uint64_t (*sleep_limit)(void);

    /* Page-aligned memory that peers can map once it is registered, whose pages exist once they are touched, and are
     * zeros. `size` is not 0. NULL if it fails; errno is then EFBIG if only this kind of memory has run out. */
    void *(*allocate)(size_t size);
    /* Returns false, and does nothing, for an address that did not come from allocate(). */
    bool (*release)(void *address);
    /* For memory from allocate(): a forked child gets a copy of it. Returns false without memory. */
    bool (*copy_on_fork)(void *address);

    /* Memory for the layer above: shared by the job's processes on the node, zeros at first, and page-aligned. */
    void *(*wait_table)(void);
    /* The same, with NODE_LOCALITY_SHARE bytes for each of them. */
    void *(*locality_table)(void);
    /* The frames to and from a process of this job, ever. One may count as several, alike at both ends. */
    struct node_frame_count (*count_frames)(uint32_t local_rank);

    /* Foreign endpoints are for processes of other jobs on this node. Each side invites the other, and accepts its
     * invitation. It may send once both have accepted. These two fail as in the contract.
     *
     * The caller closes `files[NODE_RING_FILE]` when it has passed the files on, and not the other. */
    int (*invite)(void *peer, void **endpoint, struct node_invitation *invitation, int files[NODE_FILES]);
    /* The files stay the caller's. */
    int (*accept)(void *endpoint, const struct node_invitation *invitation, const int files[NODE_FILES]);
    /* Whether the foreign process has left a frame, announced or not. If so, the next poll delivers it. */
    bool (*has_frames)(void *endpoint);
};

extern const struct node_transport node_transport;

#endif
