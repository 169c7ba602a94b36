/* Registered memory: its budget, the cache, and the local side of a copy. */
#ifndef TRANSPORTS_NET_REGION_H
#define TRANSPORTS_NET_REGION_H

#include "transports/net/monitor.h"

/* Beside enum minimpi_rights: what this process's own operations do with a region. */
enum { NET_AS_SOURCE = 16, NET_AS_DESTINATION = 32, NET_FOR_PACKETS = 64 };

/* The first member of a plugin's region. The rest starts as zeros. */
struct net_region {
    struct net_regions *regions;
    char *address;
    size_t size;
    unsigned rights, users;
    bool is_cached;
    struct list idle; /* while it has no users */
};

/* How a plugin registers. */
struct net_registrar {
    size_t region_size;
    bool (*register_region)(struct net_region *region);
    void (*deregister_region)(struct net_region *region);
};

/* Registered buffers of one size, through which small copies pass. */
struct net_stage {
    struct net_buffers pool;
    struct net_region *region;
};

enum { NET_STAGES = 3 };

/* It starts as zeros, and closing is safe on those. */
struct net_regions {
    struct net *net;
    const struct net_registrar *registrar;
    uint64_t budget;
    bool is_fork_harmless, may_cache, has_monitor;
    struct net_region **cached; /* in the order of their addresses; none overlaps another */
    size_t cached_count;
    struct list idle; /* the longest unused first */
    struct net_stage stages[NET_STAGES];
    unsigned pinning_copies; /* that hold a region of their own */
};

/* ---- region.c ---- */

/* The bytes that the kernel lets this process pin, or UINT64_MAX. */
uint64_t net_lock_limit(void);

/* `reserve` is what the device's library may pin for itself. Fails, and names the limit, if too little would be left.
 */
int net_regions_open(struct net_regions *regions, struct net *net, const struct net_registrar *registrar,
                     uint64_t reserve);

/* When no region is in use any more. */
void net_regions_close(struct net_regions *regions);

/* A region that holds these bytes, and perhaps more. NULL if the budget or the device refuses. */
struct net_region *net_region_open(struct net_regions *regions, void *address, size_t size, unsigned rights);

/* Safe on NULL. It serves as the contract's deregister_region(). */
void net_region_close(void *argument);

/* For buffers that a transport cannot do without: explains why they were refused, and returns ENOMEM. */
int net_explain_refusal(const struct net_regions *regions, size_t size);

void net_regions_forget_changed(struct net_regions *regions);

/* Call in each poll(), so that memory which the program has freed does not stay pinned. */
static inline void net_regions_poll(struct net_regions *regions)
{
    if (UNLIKELY(regions->has_monitor && atomic_load_explicit(&monitor_has_changes, memory_order_relaxed)))
        net_regions_forget_changed(regions);
}

/* ---- local.c ---- */

/* The local side of a copy, in one piece that the device can reach. */
struct net_local {
    char *bytes;
    size_t size;
    struct net_region *region; /* NULL where local memory needs no registration */

    struct net_regions *regions;
    struct net_stage *stage;
    struct net_buffer *buffer; /* of that stage */
    void *gathered;            /* or else, from malloc(), if the caller's memory is in several pieces */
    struct iovec *pieces;      /* of the caller's memory, if a read has to be copied there */
    size_t piece_count;
    struct iovec only_piece;
};

/* For devices that need local memory registered: makes the stages, and turns the cache on if that is safe. Returns
 * false if the budget or the device refuses. Closing is safe on zeros, and comes before net_regions_close(). */
bool net_stages_open(struct net_regions *regions);
void net_stages_close(struct net_regions *regions);

/* Answers MINIMPI_DONE, or else as the copy should. The stages must be open if it `is_registered`. */
enum minimpi_result net_local_open(struct net_local *local, struct net_regions *regions, const struct net_peer *peer,
                                   const struct minimpi_copy *copy, bool is_registered);

/* If the copy `has_succeeded`, what it has read is in the caller's memory afterwards. Safe on zeros. */
void net_local_close(struct net_local *local, bool has_succeeded);

/* A number of an update, which a device takes from the first 4 or 8 bytes. */
union net_number {
    uint64_t eight;
    uint32_t four;
};

static inline union net_number net_number_of(uint64_t value, uint32_t size)
{
    return size == sizeof value ? (union net_number){.eight = value} : (union net_number){.four = (uint32_t)value};
}

static inline uint64_t net_value_of(union net_number number, uint32_t size)
{
    return size == sizeof number.eight ? number.eight : number.four;
}

#endif
