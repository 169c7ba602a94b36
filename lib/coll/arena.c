/* Writing, reading and waiting in an arena.
 *
 * A rank that is about to sleep tells the one that it waits for, which sends it a frame when it next writes or passes.
 * So a sleep ends with a frame here as elsewhere, and the counts of frames still prove a deadlock. */
#include "lib/coll/arena.h"

#include "lib/coll/teams.h"
#include "progress/channel.h"
#include "progress/lock.h"

enum {
    /* A run takes a multiple of this many stamps, so ranks that disagree about its size agree where the next starts.
     * The remainder makes successive runs start in each slot in turn, and clear of each other's first steps. */
    RUN_STAMPS = 1024 * ARENA_SLOTS + 9,
    RUNS_PER_POLL = 16,
    FETCHED_HEAD = 8 * CACHE_LINE,
    FRAME_WAKE = FRAME_KINDS_COLL,
    /* Beside writing this much, it costs nothing to ask a few ranks how far they are. */
    LARGE_WRITE = 32 << 10,
    FEW_RANKS = 16,
};

_Static_assert(sizeof(struct arena_slot) == CACHE_LINE, "a small operand and its stamp travel in one cache line");

struct arena_wait {
    struct arena *arena;
    int rank;
    const struct arena_slot *slot; /* NULL in a wait for the rank to pass */
    uint64_t stamp;
    size_t size;
    bool is_armed;
};

static struct arena_status *status_of(const struct arena *arena, int rank)
{
    return &arena->head->statuses[rank];
}

static inline size_t size_in_tail(size_t size)
{
    return size > ARENA_IN_SLOT && size <= ARENA_TAIL ? size : 0;
}

static inline char *tail_of(const struct arena *arena, const struct arena_slot *slot)
{
    return arena->tails + (slot - arena->slots) * ARENA_TAIL;
}

static inline void fetch(const struct arena *arena, const struct arena_slot *slot, size_t size)
{
    __builtin_prefetch(slot);
    for (size_t offset = 0; UNLIKELY(offset < size_in_tail(size)); offset += CACHE_LINE)
        __builtin_prefetch(tail_of(arena, slot) + offset);
}

/* ---- Waking ---- */

static void on_wake(struct peer *peer, const void *header, const void *payload, size_t size)
{
    (void)peer, (void)header, (void)payload, (void)size;
}

void arenas_start(void)
{
    channel_handle(FRAME_WAKE, sizeof(uint64_t), on_wake);
}

static COLD void wake_sleepers(const struct arena *arena)
{
    const uint64_t header = FRAME_WAKE;

    atomic_store(&status_of(arena, arena->rank)->is_awaited, false);
    for (int rank = 0; rank < arena->size; rank++) {
        atomic_int *awaits = &status_of(arena, rank)->awaits;
        int self = arena->rank + 1;

        if (atomic_load(awaits) == self && atomic_compare_exchange_strong(awaits, &self, 0))
            channel_post(comm_peer(arena->comm, schedule_rank_in_whole(arena->schedule, rank)), &header, sizeof header,
                         NULL, 0);
    }
}

/* It is put off until this rank waits, ends the run or has much to copy, so that a small collective has one fence. */
static inline void wake(struct arena *arena)
{
    arena->owes_wake = false;
    /* Pairs with the fence in ask_for_wake(): either the sleeper sees what we have written, or we see its request. */
    atomic_thread_fence(memory_order_seq_cst);
    if (UNLIKELY(atomic_load_explicit(&status_of(arena, arena->rank)->is_awaited, memory_order_relaxed)))
        wake_sleepers(arena);
}

/* ---- Waiting ---- */

/* What another collective has written never counts. */
static inline bool is_written(const struct arena *arena, const struct arena_slot *slot, uint64_t stamp)
{
    /* Pairs with the store in arena_publish(). */
    return atomic_load_explicit(&slot->stamp, memory_order_acquire) == stamp && slot->tag == arena->schedule->tag;
}

/* Pairs with the store in pass_to(): the rank has finished reading what is about to be overwritten. */
static uint64_t passed_by(const struct arena *arena, int rank)
{
    return atomic_load_explicit(&status_of(arena, rank)->passed, memory_order_acquire);
}

static inline bool is_over(const struct arena_wait *wait)
{
    const struct arena *arena = wait->arena;

    if (!wait->slot)
        return passed_by(arena, wait->rank) > wait->stamp;
    fetch(arena, wait->slot, wait->size);
    return is_written(arena, wait->slot, wait->stamp) ||
           atomic_load_explicit(&status_of(arena, wait->rank)->failed, memory_order_acquire) >= arena->first_stamp;
}

/* A wake uses the request up, even if it was for something else. */
static bool is_over_or_woken(void *argument)
{
    const struct arena_wait *wait = argument;

    return is_over(wait) ||
           (UNLIKELY(wait->is_armed) && atomic_load(&status_of(wait->arena, wait->arena->rank)->awaits) == 0);
}

static bool ask_for_wake(void *argument)
{
    struct arena_wait *wait = argument;

    wait->is_armed = true;
    atomic_store(&status_of(wait->arena, wait->arena->rank)->awaits, wait->rank + 1);
    atomic_store(&status_of(wait->arena, wait->rank)->is_awaited, true);
    atomic_thread_fence(memory_order_seq_cst);
    return !is_over(wait);
}

static void wait_for(struct arena *arena, int rank, const struct arena_slot *slot, uint64_t stamp, size_t size)
{
    static const struct condition news = {WAIT_ARENA, is_over_or_woken, NULL};
    struct arena_wait wait = {arena, rank, slot, stamp, size, false};

    if (arena->owes_wake)
        wake(arena);
    while (!is_over(&wait)) {
        condition_wait_armed(&news, &wait, ask_for_wake);
        if (UNLIKELY(wait.is_armed))
            atomic_store(&status_of(arena, arena->rank)->awaits, 0);
        wait.is_armed = false;
    }
}

struct envelope arena_wait_pattern(const struct arena_wait *wait)
{
    const struct schedule *schedule = wait->arena->schedule;

    return pattern_from(schedule->origin, PLANE_COLLECTIVE, schedule_rank_in_whole(schedule, wait->rank),
                        schedule->tag);
}

bool arena_wait_find_stray(const struct arena_wait *wait, int *tag)
{
    const struct arena *arena = wait->arena;
    const struct arena_slot *slot = arena_slot_of(arena, wait->rank, 0);

    if (atomic_load(&slot->stamp) != arena->first_stamp || slot->tag == arena->schedule->tag)
        return false;
    *tag = slot->tag;
    return true;
}

/* ---- Room ---- */

/* Moves the horizon past `stamp`, and as much further as it can without waiting. */
static NOINLINE void advance_horizon(struct arena *arena, uint64_t stamp)
{
    uint64_t horizon = UINT64_MAX;

    for (int rank = 0; rank < arena->size; rank++) {
        if (stamp >= arena->horizon && passed_by(arena, rank) <= stamp)
            wait_for(arena, rank, NULL, stamp, 0);

        uint64_t passed = passed_by(arena, rank);

        horizon = MIN(horizon, passed);
    }
    arena->horizon = MAX(arena->horizon, horizon);
}

/* The lowest gap, so that a loop keeps to the same few blocks, in the cache. Negative if there is none. */
static int find_gap(const struct arena *arena, int count)
{
    for (int block = 0, length = 0; block < ARENA_BLOCKS; block++) {
        length = arena->block_stamps[block] < arena->horizon ? length + 1 : 0;
        if (length == count)
            return block + 1 - count;
    }
    return -1;
}

static uint64_t oldest_in_use(const struct arena *arena)
{
    uint64_t oldest = UINT64_MAX;

    for (int block = 0; block < ARENA_BLOCKS; block++)
        if (arena->block_stamps[block] >= arena->horizon)
            oldest = MIN(oldest, arena->block_stamps[block]);
    return oldest;
}

static NOINLINE uint32_t take_blocks(struct arena *arena, uint64_t stamp, size_t size)
{
    int count = (int)((size + ARENA_BLOCK - 1) / ARENA_BLOCK), first;

    if (size >= LARGE_WRITE && arena->size <= FEW_RANKS)
        advance_horizon(arena, 0);
    while ((first = find_gap(arena, count)) < 0)
        advance_horizon(arena, oldest_in_use(arena));
    for (int block = first; block < first + count; block++)
        arena->block_stamps[block] = stamp;
    return (uint32_t)first;
}

static inline char *data_of(const struct arena *arena, int rank, struct arena_slot *slot, size_t size, uint32_t block)
{
    if (LIKELY(size <= ARENA_IN_SLOT))
        return slot->bytes;
    if (size <= ARENA_TAIL)
        return tail_of(arena, slot);
    return arena->blocks + ((size_t)rank * ARENA_BLOCKS + block) * ARENA_BLOCK;
}

/* ---- Steps ---- */

static inline char *reserve(struct arena *arena, uint64_t step, size_t size)
{
    uint64_t stamp = arena->first_stamp + step, *last_use = &arena->slot_stamps[stamp % ARENA_SLOTS];

    if (UNLIKELY(arena->schedule->is_spoiled))
        return NULL;
    if (UNLIKELY(*last_use >= arena->horizon))
        advance_horizon(arena, *last_use);
    *last_use = stamp;

    uint32_t block = size > ARENA_TAIL ? take_blocks(arena, stamp, size) : 0;

    arena->reserved = (uint32_t)size * ARENA_BLOCKS + block;
    return data_of(arena, arena->rank, arena_slot_of(arena, arena->rank, step), size, block);
}

static inline void publish(struct arena *arena, uint64_t step)
{
    struct arena_slot *slot = arena_slot_of(arena, arena->rank, step);

    if (UNLIKELY(arena->schedule->is_spoiled))
        return;
    slot->tag = arena->schedule->tag;
    slot->size_and_block = arena->reserved;
    slot->message_size = arena->message_size;
    /* Pairs with the load in is_written(). */
    atomic_store_explicit(&slot->stamp, arena->first_stamp + step, memory_order_release);
    arena->owes_wake = true;
    if (arena->reserved >= ARENA_BLOCK * ARENA_BLOCKS)
        wake(arena);
}

char *arena_reserve(struct arena *arena, uint64_t step, size_t size)
{
    return reserve(arena, step, size);
}

void arena_publish(struct arena *arena, uint64_t step)
{
    publish(arena, step);
}

static inline void fill(struct arena *arena, char *room, const struct cursor *data)
{
    size_t size = cursor_remaining(data);

    if (UNLIKELY(arena->schedule->is_spoiled))
        return;
    if (UNLIKELY(data->type))
        cursor_pack_scattered(data, room, size);
    else if (size <= SHORT_COPY_MAX)
        copy_short(room, (const void *)((uintptr_t)data->base + data->position), size);
    else
        shared_store(&arena->stores, room, data->base + data->position, size);
}

void arena_fill(struct arena *arena, char *room, size_t offset, struct cursor data)
{
    fill(arena, (char *)((uintptr_t)room + offset), &data);
}

void arena_write(struct arena *arena, uint64_t step, const struct cursor *data)
{
    fill(arena, reserve(arena, step, cursor_remaining(data)), data);
    publish(arena, step);
}

static COLD char *reject(struct arena *arena, int rank, bool is_long)
{
    schedule_mismatch(arena->schedule, schedule_rank_in_whole(arena->schedule, rank), is_long, arena->message_size);
    return NULL;
}

char *arena_find_part(struct arena *arena, int rank, uint64_t step, size_t size, size_t start, size_t end)
{
    struct arena_slot *slot = arena_slot_of(arena, rank, step);
    uint64_t stamp = arena->first_stamp + step;

    if (UNLIKELY(arena->schedule->is_spoiled))
        return NULL;
    fetch(arena, slot, size);
    if (!is_written(arena, slot, stamp)) {
        wait_for(arena, rank, slot, stamp, size);
        if (UNLIKELY(!is_written(arena, slot, stamp)))
            return reject(arena, rank, false);
    } else if (step == 0 && arena->has_root) {
        /* The writer may be runs ahead. */
        fetch(arena, arena_slot_of(arena, rank, RUN_STAMPS), size);
    }
    if (UNLIKELY(slot->message_size != arena->message_size))
        return reject(arena, rank, slot->message_size > arena->message_size);
    if (UNLIKELY(slot->size_and_block / ARENA_BLOCKS != size))
        return reject(arena, rank, slot->size_and_block / ARENA_BLOCKS > size);
    if (LIKELY(size <= ARENA_IN_SLOT))
        return slot->bytes + start;

    char *part = data_of(arena, rank, slot, size, slot->size_and_block % ARENA_BLOCKS) + start;

    /* A reader of several ranks' parts finds them all before it looks at any. */
    for (size_t offset = 0; offset < MIN(end - start, FETCHED_HEAD); offset += CACHE_LINE)
        __builtin_prefetch(part + offset);
    return part;
}

static inline void pass_to(struct arena *arena, uint64_t stamp)
{
    /* Pairs with the load in passed_by(). */
    atomic_store_explicit(&status_of(arena, arena->rank)->passed, stamp, memory_order_release);
    arena->owes_wake = true;
}

void arena_pass(struct arena *arena, uint64_t step)
{
    pass_to(arena, arena->first_stamp + step);
    lock_yield_if_wanted();
}

void arena_begin(struct arena *arena, struct schedule *schedule, size_t message_size, int root)
{
    arena->schedule = schedule;
    arena->message_size = message_size;
    arena->has_root = root >= 0;
    arena->calls = arena->calls * UINT64_C(0x9E3779B97F4A7C15) + ((uint64_t)(root + 1) << 32 | (uint32_t)schedule->tag);
}

void arena_end(struct arena *arena, uint64_t steps, bool has_heard_from_all)
{
    if (UNLIKELY(arena->schedule->is_spoiled))
        atomic_store_explicit(&status_of(arena, arena->rank)->failed, arena->first_stamp, memory_order_release);
    else if (has_heard_from_all)
        arena->horizon = MAX(arena->horizon, arena->first_stamp);
    arena->first_stamp += LIKELY(steps <= RUN_STAMPS) ? RUN_STAMPS : round_up(steps, RUN_STAMPS);
    pass_to(arena, arena->first_stamp);
    wake(arena);

    /* Their last readers have these lines, and the next write would wait for that. */
    const struct arena_slot *next = arena_slot_of(arena, arena->rank, 0);
    prefetch_to_write(next);
    for (size_t offset = 0; UNLIKELY(offset < size_in_tail(arena->reserved / ARENA_BLOCKS)); offset += CACHE_LINE)
        prefetch_to_write(tail_of(arena, next) + offset);
    /* A rank that never has to wait must still take its frames. */
    if (UNLIKELY(++arena->runs % RUNS_PER_POLL == 0))
        progress_poll();
}
