#include "lib/coll/blocks.h"

int buffer_reject_in_place(const char *argument)
{
    return ERROR(MPI_ERR_BUFFER, "%s is MPI_IN_PLACE, which this call does not allow here", argument);
}

int buffer_reject_overlap(const struct schedule *schedule, struct cursor a, const struct buffer_names *a_names,
                          struct cursor b, const struct buffer_names *b_names)
{
    return overlap_reject(a, a_names, b, b_names,
                          comm_is_inter(schedule->comm) ? "use separate memory"
                                                        : "use separate memory, or MPI_IN_PLACE");
}

int count_at(struct numbers counts, int index, MPI_Count *count)
{
    *count = numbers_at(counts, index);
    if (*count < 0)
        return ERROR(MPI_ERR_COUNT, "%s[%d] is %lld", counts.name, index, (long long)*count);
    return MPI_SUCCESS;
}

int total_size(size_t block_size, int count, const char *argument, size_t *total)
{
    if (__builtin_mul_overflow(block_size, (size_t)count, total) || *total > INT64_MAX)
        return ERROR(MPI_ERR_COUNT, "%s gives %zu bytes a rank, which overflows over %d ranks", argument, block_size,
                     count);
    return MPI_SUCCESS;
}

int check_root(const struct schedule *schedule, int root)
{
    struct comm *comm = schedule->comm;
    struct series_position *position = &comm->collectives[schedule->form];

    position->root_given = position->started;
    position->root = root;
    if (LIKELY(root >= 0 && root < comm->remote_size))
        return MPI_SUCCESS;
    if (!comm_is_inter(comm))
        return ERROR(MPI_ERR_ROOT, "root is %d, but the communicator has %d ranks", root, comm->size);
    if (root == MPI_ROOT || root == MPI_PROC_NULL)
        return MPI_SUCCESS;
    return ERROR(MPI_ERR_ROOT, "root is %d, but must be MPI_ROOT, MPI_PROC_NULL or one of the %d remote ranks", root,
                 comm->remote_size);
}

static int open_even_blocks(struct schedule *schedule, struct buffer buffer, int count, struct blocks *blocks)
{
    struct cursor block;
    size_t total;

    /* A rank without neighbours needs no buffer for them. */
    if (count == 0)
        buffer.count = MIN(buffer.count, 0);
    TRY(buffer_check(buffer, &block));
    TRY(total_size(length_of(block), count, buffer.names->count, &total));
    buffer.count = total ? buffer.count * count : 0;
    *blocks = (struct blocks){.block_size = length_of(block)};
    return buffer_open(schedule, buffer, &blocks->whole);
}

static int open_varying_block(struct schedule *schedule, struct buffer buffer, int index, struct cursor *block)
{
    const struct variation *variation = buffer.variation;
    MPI_Count offset = numbers_at(variation->displacements, index);
    struct datatype *type;

    TRY(count_at(variation->counts, index, &buffer.count));
    /* Programs leave the displacement and datatype of an empty block unset, and nothing depends on them. */
    if (buffer.count == 0) {
        *block = NO_DATA;
        return MPI_SUCCESS;
    }
    if (variation->has_datatypes)
        buffer.datatype = variation->datatypes[index];
    TRY(datatype_find(buffer.datatype, buffer.names->datatype, &type));
    if (!variation->has_datatypes && __builtin_mul_overflow(offset, type->extent, &offset))
        return ERROR(MPI_ERR_COUNT, "%s[%d] is %lld, which overflows in bytes", variation->displacements.name, index,
                     (long long)numbers_at(variation->displacements, index));
    buffer.address = (const void *)((uintptr_t)buffer.address + (uintptr_t)offset);
    return buffer_open(schedule, buffer, block);
}

static int check_variation(struct buffer buffer)
{
    const struct variation *variation = buffer.variation;
    struct datatype *type;

    TRY(check_pointer(variation->counts.array, variation->counts.name));
    TRY(check_pointer(variation->displacements.array, variation->displacements.name));
    if (variation->has_datatypes)
        return check_pointer(variation->datatypes, buffer.names->datatype);
    return datatype_find_committed(buffer.datatype, buffer.names->datatype, &type);
}

static int new_list(struct schedule *schedule, int count, struct blocks *blocks, struct cursor **list)
{
    *list = scratch_take(&schedule->scratch, (size_t)count * sizeof **list);
    *blocks = (struct blocks){.list = *list};
    return *list ? MPI_SUCCESS : ERROR_NO_MEMORY();
}

int blocks_open(struct schedule *schedule, struct buffer buffer, int count, struct blocks *blocks)
{
    struct cursor *list;
    int64_t total = 0;

    if (!buffer.variation)
        return open_even_blocks(schedule, buffer, count, blocks);
    if (buffer.address == MPI_IN_PLACE)
        return error_nonzero(buffer_reject_in_place(buffer.names->buffer));
    if (count > 0)
        TRY(check_variation(buffer));
    TRY(new_list(schedule, count, blocks, &list));
    for (int index = 0; index < count; index++) {
        TRY(open_varying_block(schedule, buffer, index, &list[index]));
        if (__builtin_add_overflow(total, length_of(list[index]), &total))
            return ERROR(MPI_ERR_COUNT, "the sum of %s overflows in bytes", buffer.names->count);
    }
    return MPI_SUCCESS;
}

int blocks_list_bytes(struct schedule *schedule, const void *base, const MPI_Count sizes[], const MPI_Aint offsets[],
                      int count, struct blocks *blocks)
{
    struct cursor *list;

    TRY(new_list(schedule, count, blocks, &list));
    for (int index = 0; index < count; index++)
        list[index] = cursor_of_bytes((void *)((uintptr_t)base + (uintptr_t)offsets[index]), (size_t)sizes[index]);
    return MPI_SUCCESS;
}
