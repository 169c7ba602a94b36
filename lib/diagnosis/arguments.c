#include "lib/diagnosis/arguments.h"

#include "lib/comm/topology.h"

/* No address space is larger, so sums of such numbers do not overflow. */
#define PLAUSIBLE (INT64_C(1) << 57)

static bool multiply(int64_t a, int64_t b, int64_t *product)
{
    return !__builtin_mul_overflow(a, b, product) && *product > -PLAUSIBLE && *product < PLAUSIBLE;
}

bool block_open(const void *address, MPI_Count count, MPI_Datatype datatype, struct block *block)
{
    struct datatype *type = datatype_lookup(count == 0 && datatype == MPI_DATATYPE_NULL ? MPI_BYTE : datatype);
    int64_t product;

    if (!type || !type->is_committed || count < 0 || !multiply(count, type->size, &product) ||
        !multiply(count, type->extent, &product))
        return false;
    *block = (struct block){type, cursor_of(address, count, type)};
    return block->cursor.size == 0 || (uintptr_t)address >= FIRST_VALID_ADDRESS ||
           (uintptr_t)address + (uintptr_t)type->true_lower_bound >= FIRST_VALID_ADDRESS;
}

int buffer_block_count(const struct watched_call *call, const struct watched_buffer *buffer, const struct comm *comm)
{
    switch (buffer->is_own_count ? BLOCKS_ONE : buffer->blocks) {
    case BLOCKS_PEERS:
        return comm->remote_size;
    case BLOCKS_SIZE:
        return comm->size;
    case BLOCKS_INDEGREE:
        return comm->topology ? comm->topology->indegree : 0;
    case BLOCKS_OUTDEGREE:
        return comm->topology ? comm->topology->outdegree : 0;
    case BLOCKS_PARTITIONS:
        return call->partitions;
    default:
        return 1;
    }
}

static bool is_missing(struct watched_numbers numbers)
{
    return numbers.width && !numbers.array;
}

/* Without displacements, every block is given the address of the first. */
bool buffer_block(const struct watched_buffer *buffer, const struct comm *comm, int index, struct block *block)
{
    if (is_missing(buffer->counts) || is_missing(buffer->displacements))
        return false;
    MPI_Datatype datatype = buffer->datatypes ? buffer->datatypes[index] : buffer->datatype;
    const struct datatype *type = datatype_lookup(datatype);
    MPI_Count count = buffer->count;
    int64_t offset = 0;

    if (buffer->counts.width)
        count = watched_number(buffer->counts, buffer->is_own_count ? comm->rank : index);
    if (count == 0)
        return block_open(NULL, 0, MPI_BYTE, block);
    if (type && buffer->displacements.width &&
        !multiply(watched_number(buffer->displacements, index), buffer->datatypes ? 1 : type->extent, &offset))
        return false;
    if (type && !buffer->counts.width && !(multiply(count, index, &offset) && multiply(offset, type->extent, &offset)))
        return false;
    return block_open((const void *)((uintptr_t)buffer->address + (uintptr_t)offset), count, datatype, block);
}

bool buffer_whole(const struct watched_call *call, const struct watched_buffer *buffer, const struct comm *comm,
                  struct block *block)
{
    int count = buffer_block_count(call, buffer, comm);
    int64_t total = 0;

    if (buffer->is_own_count)
        return buffer_block(buffer, comm, 0, block);
    if (is_missing(buffer->counts) || (!buffer->counts.width && !multiply(buffer->count, count, &total)))
        return false;
    for (int i = 0; buffer->counts.width && i < count; i++) {
        MPI_Count more = watched_number(buffer->counts, i);

        if (more < 0 || more >= PLAUSIBLE - total)
            return false;
        total += more;
    }
    return block_open(buffer->address, total, buffer->datatype, block);
}

bool block_is_void(const struct watched_buffer *buffer, const struct comm *comm, int index)
{
    if (buffer->blocks == BLOCKS_INDEGREE)
        return comm->topology->sources[index] == MPI_PROC_NULL;
    return buffer->blocks == BLOCKS_OUTDEGREE && comm->topology->destinations[index] == MPI_PROC_NULL;
}

static bool call_exchanges(const struct watched_call *call)
{
    return call->function->family == FAMILY_SENDRECV || call->function->family == FAMILY_SENDRECV_REPLACE;
}

bool call_sends(const struct watched_call *call)
{
    enum family family = call->function->family;

    return family == FAMILY_SEND || family == FAMILY_SSEND || family == FAMILY_BSEND || family == FAMILY_RSEND ||
           call_exchanges(call);
}

bool call_receives(const struct watched_call *call)
{
    return call->function->family == FAMILY_RECV || call->function->family == FAMILY_MRECV || call_exchanges(call);
}

enum traffic_kind call_traffic(const struct watched_call *call)
{
    if (call->function->is_collective)
        return MOVES_COLLECTIVELY;
    if (call->buffer_count == 0)
        return MOVES_NOTHING;
    if (call_sends(call) || call_receives(call))
        return MOVES_MESSAGES;
    if (call->win && call->function->family != FAMILY_WIN_ATTACH)
        return MOVES_ONE_SIDED;
    return call->file || call->function->family == FAMILY_REDUCE_LOCAL ? MOVES_LOCALLY : MOVES_NOTHING;
}

bool is_significant_in_collective(const struct watched_call *call, const struct watched_buffer *buffer,
                                  const struct comm *comm)
{
    if (call->function->family == FAMILY_EXSCAN)
        return comm->rank != 0 || !buffer->is_written;
    if (!call->function->has_root)
        return true;
    if (call->root == MPI_PROC_NULL)
        return false;
    if (call->root == MPI_ROOT)
        return buffer->is_at_root || call->function->family == FAMILY_BCAST;
    return !buffer->is_at_root || call_is_at_root(call, comm);
}

static bool has_source(const struct watched_call *call)
{
    if (call->function->family == FAMILY_MRECV)
        return call->message && *call->message != MPI_MESSAGE_NO_PROC;
    return call->source != MPI_PROC_NULL;
}

bool buffer_is_significant(const struct watched_call *call, const struct watched_buffer *buffer,
                           const struct comm *comm)
{
    if (buffer->address == MPI_IN_PLACE)
        return false;
    switch (call_traffic(call)) {
    case MOVES_COLLECTIVELY:
        return is_significant_in_collective(call, buffer, comm);
    case MOVES_MESSAGES:
        return (buffer->is_read && call->dest != MPI_PROC_NULL) || (buffer->is_written && has_source(call));
    case MOVES_ONE_SIDED:
        return call->target_rank != MPI_PROC_NULL && (buffer->is_written || call->op != MPI_NO_OP);
    default:
        return true;
    }
}

bool buffer_is_written(const struct watched_call *call, const struct watched_buffer *buffer, const struct comm *comm)
{
    if (call->function->family == FAMILY_BCAST)
        return !call_is_at_root(call, comm);
    return buffer->is_written && !(call_exchanges(call) && !has_source(call));
}
