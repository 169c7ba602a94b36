/* An arena is memory that a communicator's ranks on one node share for their blocking collectives. A rank writes data
 * there once, and any number of others read it where it lies.
 *
 * A collective, or its part on this node, is a run of steps that all ranks number alike. In each step a rank may write
 * one slot: a cache line with a stamp, and the data or the number of a block that has it. Data that is a little too
 * long lies in the slot's own *tail*, which a reader can fetch while it still waits for the slot. Each rank also shows
 * how many steps it has passed, and slots and blocks are used again once all have passed theirs. So memory is the same
 * for each rank, however many there are.
 *
 * Nothing here is recorded. Once the schedule is spoiled, reading and writing do nothing, and the ranks that wait for
 * this one are spoiled in turn. */
#ifndef LIB_COLL_ARENA_H
#define LIB_COLL_ARENA_H

#include "lib/coll/schedule.h"
#include "support/shared_store.h"

#include <stdatomic.h>

enum {
    ARENA_SLOTS = 64,
    ARENA_BLOCKS = 64,
    ARENA_BLOCK = 8 << 10,
    /* With a quarter, two steps' data always fit, wherever the first lies. */
    ARENA_WRITE_MAX = ARENA_BLOCKS * ARENA_BLOCK / 4,
    ARENA_IN_SLOT = 40,
    ARENA_TAIL = 6 * CACHE_LINE,
};

struct arena_slot {
    alignas(CACHE_LINE) char bytes[ARENA_IN_SLOT];
    int32_t tag;
    uint32_t size_and_block; /* size * ARENA_BLOCKS + block */
    uint64_t message_size;   /* of the whole run */
    _Atomic uint64_t stamp;  /* the step, counted over all runs */
};

struct arena_status {
    alignas(2 * CACHE_LINE) _Atomic uint64_t passed; /* it will read nothing with a lower stamp */
    /* These seldom change, so waiters keep them in cache. */
    alignas(2 * CACHE_LINE) _Atomic uint64_t failed; /* the first stamp of its last run that was spoiled */
    atomic_bool is_awaited;                          /* by a sleeper */
    atomic_int awaits;                               /* one more than the rank that is to wake it */
    uint64_t calls;                                  /* once it has left: the digest */
};

struct arena_head {
    /* How many ranks have mapped it, have shown their `calls`, and will not touch it again. */
    atomic_int joined, finished, left;
    struct arena_status statuses[]; /* by rank; then come each rank's slots, then their tails, then their blocks */
};

struct arena {
    int rank, size; /* among the communicator's ranks on this node */
    struct arena_head *head;
    struct arena_slot *slots;
    char *tails, *blocks;
    /* The present run. */
    struct schedule *schedule;
    uint64_t first_stamp, message_size;
    uint32_t reserved; /* the `size_and_block` of the latest write */
    bool has_root, owes_wake;
    struct store_choice stores;

    unsigned runs;
    uint64_t calls;   /* a digest of the kinds and roots of all runs */
    uint64_t horizon; /* every rank is known to have passed this far */
    uint64_t slot_stamps[ARENA_SLOTS], block_stamps[ARENA_BLOCKS];

    struct comm *comm;
    struct list link;
    struct minimpi_remote remote; /* at all ranks but the first, which owns the memory */
    void *registration;
};

/* arena_open.c */

/* For a user's blocking call on an intracommunicator, with a schedule that is on one node. `size` is the same on all
 * ranks. They make an arena together once the communicator has been used enough. Returns NULL while there is none. */
struct arena *arena_open_if_due(struct schedule *schedule, size_t size);

/* Leaves all arenas. */
void arenas_stop(void);

/* arena.c */

void arenas_start(void);

/* A reader whose `message_size` is not the writer's fails. `root` is negative if there is none. A rank has heard from
 * all if what it has read depends on something that each has written in this run. */
void arena_begin(struct arena *arena, struct schedule *schedule, size_t message_size, int root);
void arena_end(struct arena *arena, uint64_t steps, bool has_heard_from_all);

/* Returns room for at most ARENA_WRITE_MAX bytes, which others can read after arena_publish(). This rank must have
 * passed all steps but the one before. */
char *arena_reserve(struct arena *arena, uint64_t step, size_t size);
void arena_fill(struct arena *arena, char *room, size_t offset, struct cursor data);
void arena_publish(struct arena *arena, uint64_t step);

/* All three. */
void arena_write(struct arena *arena, uint64_t step, const struct cursor *data);

/* These wait for what a rank writes in a step, which must have this size, and give its bytes from `start` to `end`.
 * They stay there until this rank passes the step. If it is their only reader it may overwrite them, and show them to
 * others by a later step. */
char *arena_find_part(struct arena *arena, int rank, uint64_t step, size_t size, size_t start, size_t end);

static inline struct cursor arena_read_part(struct arena *arena, int rank, uint64_t step, size_t size, size_t start,
                                            size_t end)
{
    return cursor_of_bytes(arena_find_part(arena, rank, step, size, start, end), end - start);
}

static inline struct cursor arena_read(struct arena *arena, int rank, uint64_t step, size_t size)
{
    return arena_read_part(arena, rank, step, size, 0, size);
}

/* This rank has read all that it wants of the steps before this one. */
void arena_pass(struct arena *arena, uint64_t step);

static inline struct arena_slot *arena_slot_of(const struct arena *arena, int rank, uint64_t step)
{
    return &arena->slots[(size_t)rank * ARENA_SLOTS + (arena->first_stamp + step) % ARENA_SLOTS];
}

/* Lets the misses of several reads overlap. */
static inline void arena_prefetch(const struct arena *arena, int rank, uint64_t step)
{
    __builtin_prefetch(arena_slot_of(arena, rank, step));
}

/* For reports of a WAIT_ARENA: the receive that it amounts to, and what another kind of collective has written in the
 * place of what it waits for. */
struct arena_wait;
struct envelope arena_wait_pattern(const struct arena_wait *wait);
bool arena_wait_find_stray(const struct arena_wait *wait, int *tag);

#endif
