#include "lib/coll/aggregated_blocks.h"
#include "lib/coll/aliasing.h"

/* At distance d a rank sends to the d-th after it and receives from the d-th before, so no rank is everyone's target at
 * once. Two groups of different sizes go around a ring the size of the larger.
 *
 * A rank copies its own block while the others are on their way, unless it is large: a receiver that finds us busy then
 * fetches its block alone, which is slower than with our help. */
void exchange_steps(struct schedule *schedule, const struct blocks *send, const struct blocks *receive,
                    struct aggregated_blocks *aggregated)
{
    const struct comm *comm = schedule->comm;
    int rank = comm->rank, ring = MAX(comm->size, comm->remote_size);
    int distance = comm_is_inter(comm) ? 0 : 1;
    struct cursor own = comm_is_inter(comm) ? NO_DATA : blocks_at(send, rank);

    do {
        int first = distance, end = distance + MIN(BATCH, ring - distance);

        for (distance = first; distance < end; distance++) {
            int to = rank_after(rank, distance, ring), from = rank_before(rank, distance, ring);
            struct cursor incoming = from < comm->remote_size ? blocks_at(receive, from) : NO_DATA;
            struct cursor outgoing = to < comm->remote_size ? blocks_at(send, to) : NO_DATA;

            if (length_of(incoming) > 0)
                aggregated_take(schedule, aggregated, from, from, incoming);
            if (length_of(outgoing) > 0)
                aggregated_follow(schedule, aggregated, to, length_of(outgoing), outgoing);
        }
        if (end == ring && length_of(own) > PIECE)
            schedule_wait(schedule);
        if (end == ring && !comm_is_inter(comm))
            schedule_copy(schedule, own, blocks_at(receive, rank));
        schedule_wait(schedule);
    } while (distance < ring);
}

/* In place, ranks meet in pairs and swap their blocks a piece at a time. */
static void swap_in_pairs(struct schedule *schedule, const struct blocks *blocks, struct aggregated_blocks *aggregated)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;
    struct scratch_top top = schedule->scratch.top;

    for (int round = 0; round < size; round++) {
        int partner = rank_before(round, rank, size);
        struct cursor block = partner == rank ? NO_DATA : blocks_at(blocks, partner);

        for (size_t done = 0; done < length_of(block); done += PIECE) {
            struct cursor piece = piece_of(block, done, PIECE), saved = schedule_scratch(schedule, length_of(piece));

            schedule_copy(schedule, piece, saved);
            aggregated_follow(schedule, aggregated, partner, length_of(block), saved);
            aggregated_take(schedule, aggregated, partner, partner, piece);
            schedule_wait(schedule);
            schedule->scratch.top = top;
        }
    }
}

/* Copies the blocks whose index has the bit `distance` into or out of `packed`, and returns the part of it in use. */
static struct cursor copy_moving_blocks(struct schedule *schedule, const struct blocks *blocks, int distance,
                                        struct cursor packed, bool packs)
{
    size_t run = (size_t)distance * blocks->block_size, used = 0;

    for (size_t start = run; start < length_of(blocks->whole); start += 2 * run) {
        struct cursor moving = piece_of(blocks->whole, start, run), place = piece_of(packed, used, length_of(moving));

        schedule_copy(schedule, packs ? moving : place, packs ? place : moving);
        used += length_of(moving);
    }
    return slice(packed, 0, used);
}

/* Bruck's algorithm. Block i of `moving` has i ranks to go in all, and goes 2^k in round k if i has that bit. */
static void forward_blocks(struct schedule *schedule, const struct blocks *send, const struct blocks *receive)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;
    size_t total = length_of(send->whole);
    struct blocks moving = blocks_of_size(schedule_scratch(schedule, total), send->block_size);
    struct cursor outgoing = schedule_scratch(schedule, total / 2), incoming = schedule_scratch(schedule, total / 2);

    schedule_copy(schedule, blocks_range(send, rank, size), blocks_range(&moving, 0, size - rank));
    schedule_copy(schedule, blocks_range(send, 0, rank), blocks_range(&moving, size - rank, size));
    for (int distance = 1; distance < size; distance = doubled(distance, size)) {
        struct cursor packed = copy_moving_blocks(schedule, &moving, distance, outgoing, true);

        schedule_send(schedule, rank_after(rank, distance, size), packed);
        schedule_receive_and_wait(schedule, rank_before(rank, distance, size), slice(incoming, 0, length_of(packed)));
        copy_moving_blocks(schedule, &moving, distance, incoming, false);
    }
    for (int index = 0; index < size; index++)
        schedule_copy(schedule, blocks_at(&moving, index), blocks_at(receive, rank_before(rank, index, size)));
}

/* `send` is `receive` itself for MPI_IN_PLACE. */
static void alltoall_anywhere(struct schedule *schedule, const struct blocks *send, const struct blocks *receive)
{
    const struct comm *comm = schedule->comm;
    size_t size = MAX(send->block_size, receive->block_size);
    int ranks = MAX(comm->size, comm->remote_size);
    struct arena *arena = receive->list ? NULL : arena_find(schedule, size);
    unsigned traits =
        (arena ? IN_ARENA : 0) | (is_on_node(schedule) ? ON_NODE : 0) | (comm_is_inter(comm) ? 0 : ONE_GROUP);
    enum algorithm algorithm =
        receive->list ? choose(CHOICE_ALLTOALLV, 0, ranks, 0) : choose(CHOICE_ALLTOALL, traits, ranks, size);

    schedule->allows_short = receive->list != NULL;
    if (algorithm == NODE_SHARES) {
        node_alltoall(schedule, arena, send, receive);
        return;
    }
    if (algorithm == BRUCK) {
        forward_blocks(schedule, send, receive);
        return;
    }

    struct aggregated_blocks *aggregated =
        algorithm == AGGREGATED ? aggregated_exchange(schedule, send, receive) : NULL;

    if (send == receive)
        swap_in_pairs(schedule, receive, aggregated);
    else
        exchange_steps(schedule, send, receive, aggregated);
}

int coll_alltoall(struct comm *comm, const void *send, void *receive, size_t size)
{
    size_t total = size * (size_t)comm->remote_size;
    struct blocks from = blocks_of_size(cursor_of_bytes(send, total), size);
    struct blocks to = blocks_of_size(cursor_of_bytes(receive, total), size);
    struct schedule schedule;

    schedule_init(&schedule, comm, FORM_BLOCKING);
    alltoall_anywhere(&schedule, &from, &to);
    return schedule_close(&schedule, MPI_SUCCESS);
}

int coll_alltoallv(struct comm *comm, const void *send, const MPI_Count send_sizes[], const MPI_Aint send_offsets[],
                   void *receive, const MPI_Count receive_sizes[], const MPI_Aint receive_offsets[])
{
    struct schedule schedule;
    struct blocks from, to;

    schedule_init(&schedule, comm, FORM_BLOCKING);
    /* A user could repeat a call that was refused, but not the constructor that is halfway through this one. */
    if (blocks_list_bytes(&schedule, receive, receive_sizes, receive_offsets, comm->remote_size, &to) != MPI_SUCCESS ||
        blocks_list_bytes(&schedule, send, send_sizes, send_offsets, comm->remote_size, &from) != MPI_SUCCESS)
        coll_out_of_memory(schedule_call_name(&schedule));
    alltoall_anywhere(&schedule, &from, &to);
    return schedule_close(&schedule, MPI_SUCCESS);
}

/* Lists may interleave in one array, so only the two blocks of each rank are compared. */
static int check_apart(const struct schedule *schedule, struct buffer send, const struct blocks *from,
                       struct buffer receive, const struct blocks *to, bool *is_aliased)
{
    for (int index = 0; index < (to->list ? schedule->comm->remote_size : 1); index++) {
        struct cursor out = to->list ? from->list[index] : from->whole, in = to->list ? to->list[index] : to->whole;

        if (LIKELY(!cursors_overlap(out, in)))
            continue;
        if (!is_same_place(out, in))
            return buffer_reject_overlap(schedule, out, send.names, in, receive.names);
        *is_aliased = true;
    }
    return MPI_SUCCESS;
}

static int alltoall(struct schedule *schedule, struct buffer send, struct buffer receive)
{
    int count = schedule->comm->remote_size;
    struct blocks from, to;

    schedule_set_kind(schedule, COLLECTIVE_ALLTOALL);
    TRY(blocks_open(schedule, receive, count, &to));
    if (send.address == MPI_IN_PLACE && !comm_is_inter(schedule->comm)) {
        alltoall_anywhere(schedule, &to, &to);
        return MPI_SUCCESS;
    }
    TRY(blocks_open(schedule, send, count, &from));
    bool is_aliased = send.address == receive.address;

    if (!is_aliased)
        TRY(check_apart(schedule, send, &from, receive, &to, &is_aliased));
    /* Swapping in pairs would spare the copy, but only if all ranks did. */
    if (UNLIKELY(is_aliased))
        TRY(snapshot_overwritten(schedule, &from, count, &to, count));
    alltoall_anywhere(schedule, &from, &to);
    return MPI_SUCCESS;
}

#include "api/coll/alltoall.inc"
