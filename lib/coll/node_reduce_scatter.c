/* A round sums a part of each block, in one step. */
#include "lib/coll/algorithms.h"

_Static_assert((int)BATCH <= FAN_MAX && FAN_MAX * NODE_ITEM_MAX <= ARENA_WRITE_MAX,
               "a round has an item for each rank");

/* Sets the other ranks' `operands` for this rank's part. In the arena each rank lays its `parts` side by side. */
static void share_in_arena(struct schedule *schedule, struct arena *arena, uint64_t step, const struct cursor parts[],
                           struct cursor operands[])
{
    int self = schedule->comm->rank, size = schedule->comm->size;
    size_t starts[FAN_MAX + 1] = {0};

    for (int rank = 0; rank < size; rank++)
        starts[rank + 1] = starts[rank] + length_of(parts[rank]);

    size_t total = starts[size];
    char *room = arena_reserve(arena, step, total);

    for (int rank = 0; rank < size; rank++)
        if (rank != self)
            arena_fill(arena, room, starts[rank], parts[rank]);
    arena_publish(arena, step);
    for (int rank = 0; rank < size; rank++)
        if (rank != self)
            operands[rank] = arena_read_part(arena, rank, step, total, starts[self], starts[self + 1]);
}

static void share_by_messages(struct schedule *schedule, const struct cursor parts[], struct cursor operands[])
{
    int self = schedule->comm->rank, size = schedule->comm->size;

    for (int distance = 1; distance < size; distance++) {
        int to = rank_after(self, distance, size), from = rank_before(self, distance, size);

        operands[from] = schedule_scratch(schedule, length_of(parts[self]));
        receive_unless_empty(schedule, from, operands[from]);
        send_unless_empty(schedule, to, parts[to]);
    }
    schedule_wait(schedule);
}

void node_reduce_scatter(struct schedule *schedule, struct arena *arena, const struct blocks *input,
                         struct cursor result)
{
    int self = schedule->comm->rank, size = schedule->comm->size;
    size_t granule = granule_of(&schedule->reduction), largest = 0;
    size_t part = (arena ? ARENA_WRITE_MAX / (size_t)size : PIECE) / granule * granule;
    /* In place, the result may overlap this rank's own operand in part. */
    bool is_staged = is_same_place(result, input->whole) && !is_same_place(result, blocks_at(input, self));
    struct scratch_top top = schedule->scratch.top;
    uint64_t step = 0;

    for (int rank = 0; rank < size; rank++)
        largest = MAX(largest, length_of(blocks_at(input, rank)));
    if (arena)
        arena_begin(arena, schedule, length_of(input->whole), ALL_RANKS);
    for (size_t done = 0; done < largest; done += part, schedule->scratch.top = top) {
        struct cursor parts[FAN_MAX], operands[FAN_MAX], place = piece_of(result, done, part);
        struct cursor sum = is_staged ? schedule_scratch(schedule, length_of(place)) : place;

        for (int rank = 0; rank < size; rank++)
            operands[rank] = parts[rank] = piece_of(blocks_at(input, rank), done, part);
        if (arena)
            share_in_arena(schedule, arena, step, parts, operands);
        else
            share_by_messages(schedule, parts, operands);
        node_combine(schedule, operands, size, &sum);
        schedule_copy(schedule, sum, place);
        if (arena)
            arena_pass(arena, ++step);
    }
    if (arena)
        arena_end(arena, step, step > 0);
}
