#include "lib/coll/aliasing.h"

#include "support/capacity.h"

/* Up to this many blocks are compared in pairs. More count as one span, so that the work stays linear. */
enum { PAIRED_BLOCKS = 64 };

int snapshot_take(struct schedule *schedule, struct cursor *data)
{
    size_t size = length_of(*data);
    struct cursor copy = cursor_of_bytes(scratch_take(&schedule->scratch, size), size);

    if (!copy.base)
        return ERROR(MPI_ERR_NO_MEM, "out of memory for a copy of the %zu bytes to send, which recvbuf overlaps%s",
                     size, memory_limits(size));
    schedule_copy(schedule, *data, copy);
    *data = copy;
    return MPI_SUCCESS;
}

bool blocks_may_overlap(const struct blocks *blocks, int count, struct cursor data)
{
    for (int index = 0; blocks->list && index < count; index++)
        if (cursors_may_overlap(blocks->list[index], data))
            return true;
    return cursors_may_overlap(blocks->whole, data);
}

/* Where a list of blocks lies. */
struct footprint {
    const struct cursor *list;
    int count;
    struct span whole, each[PAIRED_BLOCKS];
};

static void measure(struct footprint *footprint, const struct cursor *list, int count)
{
    footprint->list = list;
    footprint->count = count;
    footprint->whole = EMPTY_SPAN;
    for (int index = 0; index < count; index++) {
        struct span span = cursor_span(list[index]);

        footprint->whole = spans_join(footprint->whole, span);
        if (index < PAIRED_BLOCKS)
            footprint->each[index] = span;
    }
}

static bool may_touch(const struct footprint *footprint, struct cursor data)
{
    struct span span = cursor_span(data);

    if (footprint->count > PAIRED_BLOCKS)
        return spans_meet(footprint->whole, span);
    for (int index = 0; index < footprint->count; index++)
        if (spans_meet(footprint->each[index], span) && cursors_may_overlap(footprint->list[index], data))
            return true;
    return false;
}

int snapshot_overwritten(struct schedule *schedule, struct blocks *send, int send_count, const struct blocks *receive,
                         int receive_count)
{
    struct footprint received;

    if (!send->list)
        return blocks_may_overlap(receive, receive_count, send->whole) ? snapshot_take(schedule, &send->whole)
                                                                       : MPI_SUCCESS;
    measure(&received, receive->list, receive_count);
    for (int index = 0; index < send_count; index++)
        if (may_touch(&received, send->list[index]))
            TRY(snapshot_take(schedule, &send->list[index]));
    return MPI_SUCCESS;
}

static COLD int own_block_reject(const struct schedule *schedule, struct cursor own,
                                 const struct buffer_names *own_names, const struct blocks *all,
                                 const struct buffer_names *all_names)
{
    if (comm_is_inter(schedule->comm))
        return buffer_reject_overlap(schedule, own, own_names, all->whole, all_names);

    struct cursor place = blocks_at(all, schedule->comm->rank);

    if (length_of(own) != length_of(place))
        return ERROR(MPI_ERR_BUFFER,
                     "check the counts and datatypes: %s and %s give this rank's block %zu bytes, but %s and %s give "
                     "it %zu, and %s and %s overlap",
                     own_names->count, own_names->datatype, length_of(own), all_names->count, all_names->datatype,
                     length_of(place), own_names->buffer, all_names->buffer);
    return buffer_reject_overlap(schedule, own, own_names, all->list ? place : all->whole, all_names);
}

int own_block_compare(const struct schedule *schedule, struct cursor own, const struct buffer_names *own_names,
                      const struct blocks *all, const struct buffer_names *all_names, bool is_one_address,
                      bool *is_aliased)
{
    const struct comm *comm = schedule->comm;
    struct cursor place = comm_is_inter(comm) ? NO_DATA : blocks_at(all, comm->rank);

    if (is_one_address || cursors_start_together(own, place))
        *is_aliased =
            !(is_same_place(own, place) && own.size == place.size) && blocks_may_overlap(all, comm->remote_size, own);
    else if (cursors_overlap(own, all->list ? place : all->whole))
        return own_block_reject(schedule, own, own_names, all, all_names);
    return MPI_SUCCESS;
}
