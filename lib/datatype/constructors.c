/* The constructors that place blocks of other types. Those for whole arrays are in arrays.c. */
#include "lib/core/attribute.h"
#include "lib/core/call.h"
#include "lib/datatype/derived.h"

/* The arguments of the indexed and struct constructors. */
struct blocks {
    bool is_struct, has_one_length;
    bool counts_extents; /* in the displacements, which otherwise are bytes */
    struct numbers lengths, displacements;
    const MPI_Datatype *types;
};

/* Takes in the bounds that `length` items of `part` at `offset` carry, if they are not just those of its bytes. */
static int inherit_bounds(struct datatype *type, const struct datatype *part, int64_t offset, int64_t length)
{
    int64_t reach, lower, upper, extent;

    if ((!part->has_sticky_bounds && part->extent == part->true_extent) || length == 0)
        return MPI_SUCCESS;
    if (__builtin_mul_overflow(length - 1, part->extent, &reach) ||
        __builtin_add_overflow(offset, part->lower_bound, &lower) ||
        __builtin_add_overflow(lower, part->extent, &upper) || __builtin_add_overflow(lower, MIN(reach, 0), &lower) ||
        __builtin_add_overflow(upper, MAX(reach, 0), &upper))
        return layout_overflow();
    if (!part->has_sticky_bounds) {
        type->padded_end = MAX(type->padded_end, upper);
        return MPI_SUCCESS;
    }
    if (type->has_sticky_bounds) {
        lower = MIN(lower, type->lower_bound);
        upper = MAX(upper, type->lower_bound + type->extent);
    }
    return __builtin_sub_overflow(upper, lower, &extent) ? layout_overflow() : derived_set_bounds(type, lower, extent);
}

/* The stride is counted in `unit` bytes. */
static int build_vector(struct datatype *type, int64_t count, int64_t length, int64_t stride, int64_t unit)
{
    const struct datatype *part = type->recipe->types[0];
    int64_t last = 0;

    if (count == 0 || length == 0)
        return MPI_SUCCESS;
    if (count > 1 &&
        (__builtin_mul_overflow(stride, unit, &stride) || __builtin_mul_overflow(count - 1, stride, &last)))
        return layout_overflow();
    TRY(inherit_bounds(type, part, 0, length));
    TRY(inherit_bounds(type, part, last, length));
    type->item = loop_retain(part->item);
    TRY(loop_repeat(&type->item, 0, length, part->extent));
    return loop_repeat(&type->item, 0, count, stride);
}

int create_contiguous(struct numbers count, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct datatype *type;

    TRY(check_count(number_at(count, 0), "count"));
    TRY(derived_begin(MPI_COMBINER_CONTIGUOUS, &(struct argument){count, 1}, 1, &oldtype, 1, "oldtype", &type));
    return derived_finish(type, build_vector(type, 1, number_at(count, 0), 0, 0), newtype);
}

static int check_block_length(struct numbers length)
{
    int64_t value = number_at(length, 0);

    return value >= 0 ? MPI_SUCCESS : ERROR(MPI_ERR_ARG, "blocklength is %lld", (long long)value);
}

int create_vector(int combiner, struct numbers count, struct numbers length, struct numbers stride,
                  MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct argument arguments[] = {{count, 1}, {length, 1}, {stride, 1}};
    struct datatype *type;

    TRY(check_count(number_at(count, 0), "count"));
    TRY(check_block_length(length));
    TRY(derived_begin(combiner, arguments, COUNT_OF(arguments), &oldtype, 1, "oldtype", &type));

    int64_t unit = combiner == MPI_COMBINER_VECTOR ? type->recipe->types[0]->extent : 1;
    int error = build_vector(type, number_at(count, 0), number_at(length, 0), number_at(stride, 0), unit);

    return derived_finish(type, error, newtype);
}

/* Gives a block's offset in bytes, and its length in items of `extent` bytes. */
static ALWAYS_INLINE int read_block(const struct blocks *blocks, int64_t index, int64_t extent, int64_t *offset,
                                    int64_t *length)
{
    *length = number_at(blocks->lengths, blocks->has_one_length ? 0 : index);
    *offset = number_at(blocks->displacements, index);
    if (UNLIKELY(*length < 0))
        return ERROR(MPI_ERR_ARG, "array_of_blocklengths[%lld] is %lld", (long long)index, (long long)*length);
    if (UNLIKELY(__builtin_mul_overflow(*offset, blocks->counts_extents ? extent : 1, offset)) && *length > 0)
        return layout_overflow();
    return MPI_SUCCESS;
}

static int add_block(struct datatype *type, struct layout_builder *builder, const struct blocks *blocks, int64_t index)
{
    const struct datatype *part = type->recipe->types[blocks->is_struct ? index : 0];
    int64_t offset, length;

    TRY(read_block(blocks, index, part->extent, &offset, &length));
    if (length == 0)
        return MPI_SUCCESS;
    TRY(inherit_bounds(type, part, offset, length));
    return builder_add(builder, &part->item, offset, length, part->extent);
}

static int build_blocks(struct datatype *type, const struct blocks *blocks, int64_t count)
{
    struct layout_builder builder;
    int error = MPI_SUCCESS;

    builder_start(&builder, count);
    for (int64_t i = 0; !error && i < count; i++)
        error = add_block(type, &builder, blocks, i);
    return builder_finish(&builder, error, &type->item);
}

/* Whether any number of its items is one run, with no bounds but those of its bytes. */
static bool is_plain(const struct datatype *part)
{
    return part->is_contiguous && part->size > 0 && !part->has_sticky_bounds;
}

/* For blocks of one plain type. */
static int build_runs(struct datatype *type, struct blocks blocks, int64_t count)
{
    struct loop item = type->recipe->types[0]->item;
    struct block_list *list = runs_start(count);
    int64_t runs = 0, offset, length;
    int error = MPI_SUCCESS;

    if (!list)
        return ERROR_NO_MEMORY();
    for (int64_t i = 0; i < count && !(error = read_block(&blocks, i, item.item_size, &offset, &length)); i++) {
        if (length > 0 && (__builtin_add_overflow(offset, item.offset, &list->offsets[runs]) ||
                           __builtin_mul_overflow(length, item.item_size, &list->starts[runs++]))) {
            error = layout_overflow();
            break;
        }
    }
    return runs_finish(list, runs, error, &type->item);
}

static int check_blocks(const struct blocks *blocks, int64_t count)
{
    TRY(check_count(count, "count"));
    if (blocks->has_one_length)
        TRY(check_block_length(blocks->lengths));
    if (count == 0)
        return MPI_SUCCESS;
    if (count > INT64_MAX / (int64_t)sizeof(struct loop))
        return ERROR(MPI_ERR_COUNT, "count is %lld, more than any array can hold", (long long)count);
    TRY(check_pointer(blocks->lengths.values, "array_of_blocklengths"));
    TRY(check_pointer(blocks->displacements.values, "array_of_displacements"));
    return check_pointer(blocks->types, "array_of_types");
}

int create_blocks(int combiner, struct numbers count, struct numbers lengths, struct numbers displacements,
                  const MPI_Datatype *types, MPI_Datatype *newtype)
{
    bool is_struct = combiner == MPI_COMBINER_STRUCT;
    bool has_one_length = combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK;
    bool counts_extents = combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_INDEXED_BLOCK;
    struct blocks blocks = {is_struct, has_one_length, counts_extents, lengths, displacements, types};
    int64_t length = number_at(count, 0);
    struct argument arguments[] = {{count, 1}, {lengths, has_one_length ? 1 : length}, {displacements, length}};
    struct datatype *type;

    TRY(check_blocks(&blocks, length));
    TRY(derived_begin(combiner, arguments, COUNT_OF(arguments), types, is_struct ? length : 1,
                      is_struct ? "array_of_types" : "oldtype", &type));
    if (!is_struct && length > SHORT_LIST && is_plain(type->recipe->types[0]))
        return derived_finish(type, build_runs(type, blocks, length), newtype);
    return derived_finish(type, build_blocks(type, &blocks, length), newtype);
}

int create_resized(MPI_Datatype oldtype, struct numbers lower_bound, struct numbers extent, MPI_Datatype *newtype)
{
    struct argument arguments[] = {{lower_bound, 1}, {extent, 1}};
    struct datatype *type;

    TRY(derived_begin(MPI_COMBINER_RESIZED, arguments, COUNT_OF(arguments), &oldtype, 1, "oldtype", &type));
    type->item = loop_retain(type->recipe->types[0]->item);
    return derived_finish(type, derived_set_bounds(type, number_at(lower_bound, 0), number_at(extent, 0)), newtype);
}

static int duplicate(MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct datatype *type;

    TRY(derived_begin(MPI_COMBINER_DUP, NULL, 0, &oldtype, 1, "oldtype", &type));

    struct datatype *original = type->recipe->types[0];

    type->is_committed = original->is_committed;
    TRY(derived_finish(type, build_vector(type, 1, 1, 0, 0), newtype));

    int error = attribute_copy_all(&original->object, &type->object);

    if (error) {
        datatype_release(type);
        *newtype = MPI_DATATYPE_NULL;
    }
    return error;
}

#include "api/datatype/constructors.inc"
