/* Send and receive buffers that are the same, or that stand where MPI_IN_PLACE would put them. The standard forbids
 * that, but other libraries mostly allow it. The call then sends what the buffer held when it started.
 *
 * A rank decides this alone, so it may change where the data comes from, but never which messages pass.
 * The functions return an error code. */
#ifndef LIB_COLL_ALIASING_H
#define LIB_COLL_ALIASING_H

#include "lib/coll/blocks.h"

/* Adds a step that copies `*data` to scratch, and points it at the copy. */
int snapshot_take(struct schedule *schedule, struct cursor *data);

/* Takes a snapshot of each of the blocks to send that one of those to receive may overwrite. */
int snapshot_overwritten(struct schedule *schedule, struct blocks *send, int send_count, const struct blocks *receive,
                         int receive_count);

/* Whether `data` may overlap any of `count` blocks. */
bool blocks_may_overlap(const struct blocks *blocks, int count, struct cursor data);

/* The rest of own_block_open(). `is_one_address` says that both buffer arguments are the same. */
int own_block_compare(const struct schedule *schedule, struct cursor own, const struct buffer_names *own_names,
                      const struct blocks *all, const struct buffer_names *all_names, bool is_one_address,
                      bool *is_aliased);

/* Checks the buffer for this rank's own block, which may be MPI_IN_PLACE, beside `all`, the blocks of `all_buffer`.
 * `*is_aliased` says that the two may overlap, other than by `*own` being its own place in `all`. */
static ALWAYS_INLINE int own_block_open(struct schedule *schedule, struct buffer buffer, struct buffer all_buffer,
                                        const struct blocks *all, struct cursor *own, bool *is_aliased)
{
    *is_aliased = false;
    if (buffer.address == MPI_IN_PLACE && !comm_is_inter(schedule->comm)) {
        *own = blocks_at(all, schedule->comm->rank);
        return MPI_SUCCESS;
    }
    TRY(buffer_open(schedule, buffer, own));
    if (LIKELY(!all->list && !own->type && !all->whole.type && !cursors_overlap(*own, all->whole)))
        return MPI_SUCCESS;
    return own_block_compare(schedule, *own, buffer.names, all, all_buffer.names, buffer.address == all_buffer.address,
                             is_aliased);
}

#endif
