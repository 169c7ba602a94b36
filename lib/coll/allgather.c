#include "lib/coll/aggregated_blocks.h"
#include "lib/coll/aliasing.h"

/* Sends `count` blocks from this rank's own on to `to`, and receives as many from `from`, starting with its own. Either
 * rank may be negative, for none. */
static void pass_runs(struct schedule *schedule, const struct blocks *all, int count, int to, int from)
{
    int size = schedule->comm->size;
    struct cursor runs[2];

    if (from >= 0) {
        blocks_around(all, from, count, size, runs);
        schedule_receive(schedule, from, runs[0]);
        receive_unless_empty(schedule, from, runs[1]);
    }
    if (to >= 0) {
        blocks_around(all, schedule->comm->rank, count, size, runs);
        schedule_send(schedule, to, runs[0]);
        send_unless_empty(schedule, to, runs[1]);
    }
}

/* The same for blocks that lie anywhere, with a message for each. */
static void pass_blocks(struct schedule *schedule, const struct blocks *all, int count, int to, int from)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;

    for (int index = 0; index < count; index++) {
        receive_unless_empty(schedule, from, blocks_at(all, rank_after(from, index, size)));
        send_unless_empty(schedule, to, blocks_at(all, rank_after(rank, index, size)));
        if (index % BATCH == BATCH - 1)
            schedule_wait(schedule);
    }
}

/* A rank holds the blocks from its own on, and doubles their number in each round. It receives each block once. */
void allgather_begin(struct schedule *schedule, const struct blocks *all, int complete_rank)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;

    for (int held = 1; held < size; held = doubled(held, size)) {
        int count = MIN(held, size - held), to = rank_before(rank, held, size), from = rank_after(rank, held, size);

        if (held > 1)
            schedule_wait(schedule);
        if (all->list)
            pass_blocks(schedule, all, count, to, from);
        else
            pass_runs(schedule, all, count, to == complete_rank ? -1 : to, rank == complete_rank ? -1 : from);
    }
}

void allgather_steps(struct schedule *schedule, const struct blocks *all, int complete_rank)
{
    allgather_begin(schedule, all, complete_rank);
    schedule_wait(schedule);
}

/* Small blocks that lie anywhere are packed side by side, so that a round takes one or two messages. */
static int allgather_packed(struct schedule *schedule, struct cursor own, const struct blocks *all)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;
    size_t *offsets = scratch_take(&schedule->scratch, ((size_t)size + 1) * sizeof *offsets);

    if (!offsets)
        return ERROR_NO_MEMORY();
    offsets[0] = 0;
    for (int index = 0; index < size; index++)
        offsets[index + 1] = offsets[index] + length_of(blocks_at(all, index));
    struct blocks packed = {.whole = schedule_scratch(schedule, offsets[size]), .offsets = offsets};

    schedule_copy(schedule, own, blocks_at(&packed, rank));
    allgather_steps(schedule, &packed, -1);
    for (int index = 0; index < size; index++)
        schedule_copy(schedule, blocks_at(&packed, index), blocks_at(all, index));
    return MPI_SUCCESS;
}

/* Returns the other group's aggregated blocks, which have come through the two ranks 0. */
static struct aggregated_blocks *forward_across(struct schedule *schedule, struct cursor own)
{
    const struct comm *comm = schedule->comm;
    struct tree tree;

    tree_build(comm, 0, &tree);
    struct aggregated_blocks *ours = aggregated_new(schedule, tree.own.first, tree.own.end);
    struct aggregated_blocks *theirs = aggregated_new(schedule, 0, comm->remote_size);

    aggregated_put(schedule, ours, comm->rank, own);
    schedule_enter_group(schedule);
    aggregated_gather(schedule, ours, &tree);
    schedule_leave_group(schedule);
    if (comm->rank == 0)
        aggregated_swap(schedule, ours, theirs);
    schedule_enter_group(schedule);
    aggregated_bcast(schedule, theirs, &tree);
    schedule_leave_group(schedule);
    return theirs;
}

/* Small blocks pass between the groups through their ranks 0. */
static void allgather_across(struct schedule *schedule, struct cursor own, const struct blocks *all)
{
    const struct comm *comm = schedule->comm;

    if (all->list || length_of(own) >= LARGE_BLOCK || all->block_size >= LARGE_BLOCK) {
        struct blocks send = blocks_repeating(own);
        bool forwards = all->list && choose(CHOICE_GATHERV, 0, MAX(comm->size, comm->remote_size), 0) == AGGREGATED;

        exchange_steps(schedule, &send, all, forwards ? forward_across(schedule, own) : NULL);
        return;
    }
    size_t total = length_of(own) * (size_t)comm->size;
    struct blocks ours = blocks_of_size(
        comm->rank == 0 ? schedule_scratch(schedule, total) : cursor_of_bytes(NULL, total), length_of(own));

    schedule_enter_group(schedule);
    gather_steps(schedule, own, &ours, 0);
    schedule_leave_group(schedule);
    swap_across(schedule, ours.whole, all->whole);
    bcast_in_group(schedule, all->whole);
}

static int allgather_anywhere(struct schedule *schedule, struct cursor own, const struct blocks *all)
{
    if (comm_is_inter(schedule->comm)) {
        allgather_across(schedule, own, all);
        return MPI_SUCCESS;
    }

    int size = schedule->comm->size;
    size_t total = length_of(all->whole);

    for (int rank = 0; all->list && rank < size; rank++)
        total += length_of(all->list[rank]);

    struct arena *arena = arena_find(schedule, total);
    unsigned traits = arena ? IN_ARENA : 0;
    enum algorithm algorithm = all->list ? choose(CHOICE_ALLGATHERV, traits, size, total / (size_t)size)
                                         : choose(CHOICE_ALLGATHER, traits, size, all->block_size);

    if (algorithm == PACKED_DOUBLING)
        return allgather_packed(schedule, own, all);
    if (algorithm == NODE_SHARES) {
        node_allgather(schedule, arena, own, all, total);
    } else {
        schedule_copy(schedule, own, blocks_at(all, schedule->comm->rank));
        allgather_steps(schedule, all, -1);
    }
    return MPI_SUCCESS;
}

static int allgather_bytes(struct schedule *schedule, const void *send, void *receive, size_t size)
{
    struct blocks all = blocks_of_size(cursor_of_bytes(receive, size * (size_t)schedule->comm->remote_size), size);
    struct cursor own = send == MPI_IN_PLACE ? blocks_at(&all, schedule->comm->rank) : cursor_of_bytes(send, size);

    return allgather_anywhere(schedule, own, &all);
}

int coll_allgather(struct comm *comm, const void *send, void *receive, size_t size)
{
    struct schedule schedule;

    schedule_init(&schedule, comm, FORM_BLOCKING);
    return schedule_close(&schedule, allgather_bytes(&schedule, send, receive, size));
}

static int allgather(struct schedule *schedule, struct buffer send, struct buffer receive)
{
    const struct comm *comm = schedule->comm;
    struct blocks all;
    struct cursor own;
    bool is_aliased;

    schedule_set_kind(schedule, COLLECTIVE_ALLGATHER);
    TRY(blocks_open(schedule, receive, comm->remote_size, &all));
    TRY(own_block_open(schedule, send, receive, &all, &own, &is_aliased));
    if (UNLIKELY(is_aliased))
        TRY(snapshot_take(schedule, &own));
    return allgather_anywhere(schedule, own, &all);
}

#include "api/coll/allgather.inc"
