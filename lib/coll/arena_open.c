/* Making and leaving arenas. The first rank allocates the memory, and releases it when all have left. */
#include "lib/coll/algorithms.h"
#include "lib/coll/arena.h"
#include "progress/settings.h"
#include "support/message.h"

#include <stdlib.h>

enum {
    /* Making one costs what some dozens of collectives do, so a communicator that is used briefly does without. */
    CALLS_BEFORE_ARENA = 32,
    /* A few sums of this size make up for it. */
    LARGE_SUM = 256 << 10,
    CALLS_BEFORE_LARGE_SUM = 4,
    ARENAS_MAX = 64, /* that a process is in */
    SLOTS_SIZE = ARENA_SLOTS * sizeof(struct arena_slot),
};

struct invitation {
    size_t key_size; /* 0 if there is no arena */
    unsigned char key[MINIMPI_KEY_MAX];
};

static struct list arenas = LIST_EMPTY(arenas);
static struct list retired = LIST_EMPTY(retired); /* ours, which others have yet to leave */
static int arena_count;

static size_t slots_start(int size)
{
    return round_up(sizeof(struct arena_head) + (size_t)size * sizeof(struct arena_status), SLOTS_SIZE);
}

static size_t tails_start(int size)
{
    return slots_start(size) + (size_t)size * SLOTS_SIZE;
}

static size_t blocks_start(int size)
{
    return tails_start(size) + (size_t)size * ARENA_SLOTS * ARENA_TAIL;
}

static size_t memory_size(int size)
{
    return blocks_start(size) + (size_t)size * ARENA_BLOCKS * ARENA_BLOCK;
}

static int rank_in_comm(const struct arena *arena, int rank)
{
    const struct comm *comm = arena->comm;

    return arena->size == comm->size ? rank : (int)rank_table_at(&comm->group->placement->locals, (uint32_t)rank);
}

static void release_retired(void)
{
    LIST_EACH (link, &retired) {
        struct arena *arena = CONTAINER_OF(link, struct arena, link);

        if (atomic_load(&arena->head->left) < atomic_load(&arena->head->joined))
            continue;
        list_remove(link);
        peer_memory_release(arena->head);
        free(arena);
    }
}

/* A rank that waits for nobody, such as a broadcast's root, can make a call that the others never do. */
static void report_difference(const struct arena *arena)
{
    const struct arena_status *statuses = arena->head->statuses;

    for (int rank = 1; settings.report != REPORT_NONE && rank < arena->size; rank++) {
        if (statuses[rank].calls == statuses[0].calls)
            continue;
        message_print("part of a collective was never received: ranks %d and %d of %s differ in the number, kinds or "
                      "roots of their calls",
                      rank_in_comm(arena, 0), rank_in_comm(arena, rank), comm_describe(arena->comm));
        return;
    }
}

static void leave(struct arena *arena)
{
    struct arena_head *head = arena->head;

    /* Only the count of those that have left keeps the memory there, so that comes last. */
    head->statuses[arena->rank].calls = arena->calls;
    if (atomic_fetch_add(&head->finished, 1) + 1 == arena->size)
        report_difference(arena);
    atomic_fetch_add(&head->left, 1);
    list_remove(&arena->link);
    arena_count--;
    arena->comm->arena = NULL;
    if (arena->rank == 0) {
        own_peer->transport->memory->deregister_region(arena->registration);
        list_append(&retired, &arena->link);
    } else {
        peer_memory_unmap(comm_peer(arena->comm, rank_in_comm(arena, 0)), &arena->remote);
        free(arena);
    }
    release_retired();
}

void arenas_stop(void)
{
    LIST_EACH (link, &arenas)
        leave(CONTAINER_OF(link, struct arena, link));
    release_retired();
}

/* These two return NULL if they fail. */
static void *allocate(struct arena *arena, struct invitation *invitation)
{
    void *memory = peer_memory_allocate(memory_size(arena->size), false);

    peer_connect(own_peer);
    if (memory)
        invitation->key_size =
            peer_register(own_peer, memory, memory_size(arena->size), MINIMPI_MAY_READ | MINIMPI_MAY_WRITE,
                          invitation->key, &arena->registration);
    if (memory && !invitation->key_size)
        peer_memory_release(memory);
    return invitation->key_size ? memory : NULL;
}

static void *map(struct arena *arena, const struct invitation *invitation)
{
    if (invitation->key_size)
        peer_memory_map(comm_peer(arena->comm, rank_in_comm(arena, 0)), invitation->key, invitation->key_size,
                        memory_size(arena->size), &arena->remote);
    return arena->remote.mapped;
}

/* Returns NULL if this rank cannot. The first rank writes the invitation, and the others read it. */
static struct arena *join(const struct schedule *schedule, struct invitation *invitation)
{
    struct arena *arena = arena_count < ARENAS_MAX ? malloc(sizeof *arena) : NULL;
    int rank = schedule->comm->rank, size = schedule->comm->size;

    if (!arena)
        return NULL;
    /* Stamps start above zero, which so is free everywhere. */
    *arena = (struct arena){.rank = rank, .size = size, .first_stamp = 1, .horizon = 1, .comm = schedule->origin};

    char *memory = rank == 0 ? allocate(arena, invitation) : map(arena, invitation);

    if (!memory) {
        free(arena);
        return NULL;
    }
    arena->head = (void *)memory;
    arena->slots = (void *)(memory + slots_start(size));
    arena->tails = memory + tails_start(size);
    arena->blocks = memory + blocks_start(size);
    /* Before a reader does, so that the page is on this rank's NUMA node. */
    memset(arena_slot_of(arena, rank, 0)->bytes, 0, ARENA_IN_SLOT);
    atomic_fetch_add(&arena->head->joined, 1);
    list_append(&arenas, &arena->link);
    arena_count++;
    return arena;
}

/* Its messages have the number of the user's call, and a kind of their own. */
static void begin_opening(const struct schedule *schedule, struct schedule *opening)
{
    schedule_init(opening, schedule->origin, FORM_BLOCKING);
    schedule->origin->collectives[FORM_BLOCKING].started--;
    opening->origin_tag = tag_of(tag_sequence(schedule->tag), FORM_BLOCKING);
    schedule_set_kind(opening, COLLECTIVE_OPENING);
    if (schedule->team)
        schedule_enter_team(opening, schedule->team);
}

/* All ranks get one, or none does. */
static NOINLINE struct arena *open_arena(const struct schedule *schedule)
{
    struct invitation invitation = {0};
    struct schedule opening;

    arenas_start();
    comm_close_arena = leave;
    release_retired();
    begin_opening(schedule, &opening);

    struct arena *arena = schedule->comm->rank == 0 ? join(schedule, &invitation) : NULL;

    bcast_steps(&opening, cursor_of_bytes(&invitation, sizeof invitation), 0);
    if (schedule->comm->rank != 0)
        arena = join(schedule, &invitation);
    barrier_steps(&opening);
    schedule_close(&opening, MPI_SUCCESS);
    if (!arena || atomic_load(&arena->head->joined) == arena->size)
        return arena;
    leave(arena);
    return NULL;
}

/* Opening makes all ranks wait for each other, so it is left to a call that does so anyway. */
static bool may_wait_for_all(enum collective kind, size_t size)
{
    return (kind != COLLECTIVE_BCAST && kind != COLLECTIVE_REDUCE) || size > PIECE;
}

/* Only where ranks that differ so much in their sizes would wait for each other in any case. */
static uint32_t calls_before_arena(enum collective kind, size_t size)
{
    bool is_sum = kind == COLLECTIVE_ALLREDUCE || kind == COLLECTIVE_REDUCE_SCATTER;

    return is_sum && size >= LARGE_SUM ? CALLS_BEFORE_LARGE_SUM : CALLS_BEFORE_ARENA;
}

struct arena *arena_open_if_due(struct schedule *schedule, size_t size)
{
    struct comm *comm = schedule->origin;
    uint32_t calls = comm->collectives[FORM_BLOCKING].started;
    enum collective kind = tag_kind(schedule->tag);

    if (calls <= comm->arena_due || calls <= calls_before_arena(kind, size) || !may_wait_for_all(kind, size))
        return NULL;
    comm->arena_due = calls + MIN(calls, UINT32_MAX - calls);
    return comm->arena = open_arena(schedule);
}
