/* The transport between the processes of one node. */
#ifndef TRANSPORTS_SHM_SHM_H
#define TRANSPORTS_SHM_SHM_H

#include <minimpi/transport.h>

extern const struct minimpi_transport shm_transport;

/* Tells the others which processor this rank is on, and returns whether none of them last told the same. */
bool shm_is_only_rank_on(int processor);

/* How many processors the node's ranks may now run on, together, but no more than there are ranks. */
uint32_t shm_count_processors(void);

/* How many of the node's ranks are not asleep in a wait. */
uint32_t shm_count_awake(void);

/* Call before and after the application polls without waiting. In a tight loop of that, it counts as attending. */
void shm_note_test(void);

/* For memory from the transport's allocate(): a forked child gets a copy of it. Returns false without memory. */
bool shm_copy_on_fork(void *address);

/* ---- For finding out whether a node has come to a standstill. ---- */

enum { SHM_WAIT_TABLE_SHARE = 16 << 10 };

/* The wait table is memory for the layer above: shared by the job's processes on the node, zeros at first, and
 * page-aligned. For each of them it has this many bytes. */
static inline size_t shm_wait_table_share(uint32_t local_size)
{
    return SHM_WAIT_TABLE_SHARE + local_size * sizeof(uint64_t);
}

void *shm_wait_table(void);

struct shm_frame_count {
    uint64_t sent, delivered;
};

/* The frames to and from a process of this job, ever. */
struct shm_frame_count shm_count_frames(uint32_t local_rank);

/* ---- Foreign endpoints: for processes of other jobs on this node. Each side invites the other, and joins by
 * invitation. It may send once both have joined. Functions that return int fail as in the transport contract. ---- */

enum { SHM_RING_FILE, SHM_SEGMENT_FILE, SHM_FILES };

struct shm_invitation {
    uint32_t version, ring_slots;
    uint32_t place, unused;       /* the foreign endpoint's bit in the doorbell */
    uint64_t mailbox, pool, heap; /* offsets in the segment */
};

/* Makes the endpoint, which the others take as their argument. The caller closes `files[SHM_RING_FILE]` when it has
 * passed the files on, and not the other. */
int shm_foreign_invite(void *peer, void **result, struct shm_invitation *invitation, int files[SHM_FILES]);

/* The files stay the caller's. */
int shm_foreign_join(void *argument, const struct shm_invitation *invitation, const int files[SHM_FILES]);

/* Whether the foreign process has left a frame, announced or not. If so, the next poll delivers it. */
bool shm_foreign_has_frames(void *argument);

#endif
