/* Subarrays and distributed arrays. Both select indices in each dimension of an array, from the innermost outwards. */
#include "lib/core/call.h"
#include "lib/core/front.h"
#include "lib/datatype/derived.h"

/* The indices taken from a dimension: `count` blocks, `period` apart from `first`, and perhaps a shorter last one. */
struct selection {
    int64_t size; /* of the dimension */
    int64_t first, count, length, period;
    int64_t last_length;
};

static int check_shape(int dimension_count, int order)
{
    if (dimension_count < 1)
        return ERROR(MPI_ERR_ARG, "ndims is %d, but an array has at least one dimension", dimension_count);
    if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN)
        return ERROR(MPI_ERR_ARG, "order is %d, which is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN", order);
    return MPI_SUCCESS;
}

static int check_range(const char *array, int index, int64_t value, int64_t least, int64_t most)
{
    if (value < least)
        return ERROR(MPI_ERR_ARG, "%s[%d] is %lld, but must be at least %lld", array, index, (long long)value,
                     (long long)least);
    if (value > most)
        return ERROR(MPI_ERR_ARG, "%s[%d] is %lld, but no more than %lld fits in that dimension", array, index,
                     (long long)value, (long long)most);
    return MPI_SUCCESS;
}

/* Makes the type an array of no dimensions. */
static int start_array(struct datatype *type)
{
    type->item = loop_retain(type->recipe->types[0]->item);
    return derived_set_bounds(type, 0, type->recipe->types[0]->extent);
}

/* Adds an outer dimension. Every index is below its size, so only the whole extent can overflow. */
static int add_dimension(struct datatype *type, struct selection selection)
{
    int64_t step = type->extent;
    struct layout_builder builder;

    if (__builtin_mul_overflow(step, selection.size, &type->extent))
        return layout_overflow();
    builder_start(&builder, 0);

    struct loop block = loop_retain(type->item);
    int error = loop_repeat(&block, 0, selection.length, step);

    if (!error)
        error = builder_add(&builder, &block, selection.first * step, selection.count, selection.period * step);
    if (!error && selection.last_length)
        error = builder_add(&builder, &type->item, (selection.size - selection.last_length) * step,
                            selection.last_length, step);
    loop_release(&block);
    loop_release(&type->item);
    return builder_finish(&builder, error, &type->item);
}

static int add_subarray_dimension(struct datatype *type, int dimension, int64_t size, int64_t length, int64_t start)
{
    TRY(check_range("array_of_sizes", dimension, size, 1, INT64_MAX));
    TRY(check_range("array_of_subsizes", dimension, length, 0, size));
    TRY(check_range("array_of_starts", dimension, start, 0, size - length));
    return add_dimension(type, (struct selection){.size = size, .first = start, .count = 1, .length = length});
}

int create_subarray(int dimension_count, struct numbers sizes, struct numbers lengths, struct numbers starts, int order,
                    MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct argument arguments[] = {{INTEGERS(&dimension_count), 1},
                                   {sizes, dimension_count},
                                   {lengths, dimension_count},
                                   {starts, dimension_count},
                                   {INTEGERS(&order), 1}};
    struct datatype *type;

    TRY(check_shape(dimension_count, order));
    TRY(check_pointer(sizes.values, "array_of_sizes"));
    TRY(check_pointer(lengths.values, "array_of_subsizes"));
    TRY(check_pointer(starts.values, "array_of_starts"));
    TRY(derived_begin(MPI_COMBINER_SUBARRAY, arguments, COUNT_OF(arguments), &oldtype, 1, "oldtype", &type));

    int error = start_array(type);

    for (int done = 0; !error && done < dimension_count; done++) {
        int i = order == MPI_ORDER_C ? dimension_count - 1 - done : done;

        error = add_subarray_dimension(type, i, number_at(sizes, i), number_at(lengths, i), number_at(starts, i));
    }
    return derived_finish(type, error, newtype);
}

/* Every distribution deals blocks to the processes in turn. This finds their length. */
static int find_block_length(const struct distribution *distribution, int dimension, int64_t size, int64_t *length)
{
    int kind = distribution->kinds[dimension], argument = distribution->arguments[dimension];
    int64_t least = kind == MPI_DISTRIBUTE_BLOCK ? (size - 1) / distribution->process_counts[dimension] + 1 : 1;

    *length = size;
    if (kind == MPI_DISTRIBUTE_NONE)
        return MPI_SUCCESS;
    if (kind != MPI_DISTRIBUTE_BLOCK && kind != MPI_DISTRIBUTE_CYCLIC)
        return ERROR(MPI_ERR_ARG, "array_of_distribs[%d] is %d, which is not MPI_DISTRIBUTE_BLOCK, _CYCLIC or _NONE",
                     dimension, kind);
    *length = argument == minimpi_front.default_darg ? least : argument;
    return check_range("array_of_dargs", dimension, *length, least, INT64_MAX);
}

static int add_distributed_dimension(struct datatype *type, const struct distribution *distribution, int dimension,
                                     int coordinate)
{
    struct selection selection = {.size = number_at(distribution->sizes, dimension)};
    int64_t processes = distribution->process_counts[dimension], length;

    TRY(check_range("array_of_gsizes", dimension, selection.size, 1, INT64_MAX));
    TRY(find_block_length(distribution, dimension, selection.size, &length));

    int64_t whole_blocks = selection.size / length;

    selection.count = whole_blocks / processes + (coordinate < whole_blocks % processes);
    if (selection.count > 0) {
        selection.first = coordinate * length;
        selection.length = length;
        selection.period = selection.count > 1 ? processes * length : 0;
    }
    if (coordinate == whole_blocks % processes)
        selection.last_length = selection.size % length;
    return add_dimension(type, selection);
}

static int check_grid(int size, int rank, int dimension_count, const int *process_counts)
{
    int64_t product = 1;

    if (size < 1)
        return ERROR(MPI_ERR_ARG, "size is %d, but a grid has at least one process", size);
    if (rank < 0 || rank >= size)
        return ERROR(MPI_ERR_RANK, "rank is %d, but size is %d", rank, size);
    for (int i = 0; i < dimension_count && product <= size; i++) {
        TRY(check_range("array_of_psizes", i, process_counts[i], 1, INT64_MAX));
        product *= process_counts[i];
    }
    if (product != size)
        return ERROR(MPI_ERR_ARG, "size is %d, which is not the product of array_of_psizes", size);
    return MPI_SUCCESS;
}

static int build_darray(struct datatype *type, int size, int rank, int dimension_count,
                        const struct distribution *distribution, int order)
{
    int passed = 1; /* the processes in the dimensions added so far */

    TRY(start_array(type));
    for (int done = 0; done < dimension_count; done++) {
        int i = order == MPI_ORDER_C ? dimension_count - 1 - done : done;
        int processes = distribution->process_counts[i];

        /* The grid of processes is in row-major order, whatever the array's. */
        int rank_step = order == MPI_ORDER_C ? passed : size / passed / processes;

        TRY(add_distributed_dimension(type, distribution, i, rank / rank_step % processes));
        passed *= processes;
    }
    return MPI_SUCCESS;
}

int create_darray(int size, int rank, int dimension_count, const struct distribution *distribution, int order,
                  MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct argument arguments[] = {
        {INTEGERS(&size), 1},
        {INTEGERS(&rank), 1},
        {INTEGERS(&dimension_count), 1},
        {distribution->sizes, dimension_count},
        {INTEGERS(distribution->kinds), dimension_count},
        {INTEGERS(distribution->arguments), dimension_count},
        {INTEGERS(distribution->process_counts), dimension_count},
        {INTEGERS(&order), 1},
    };
    struct datatype *type;

    TRY(check_shape(dimension_count, order));
    TRY(check_pointer(distribution->sizes.values, "array_of_gsizes"));
    TRY(check_pointer(distribution->kinds, "array_of_distribs"));
    TRY(check_pointer(distribution->arguments, "array_of_dargs"));
    TRY(check_pointer(distribution->process_counts, "array_of_psizes"));
    TRY(check_grid(size, rank, dimension_count, distribution->process_counts));
    TRY(derived_begin(MPI_COMBINER_DARRAY, arguments, COUNT_OF(arguments), &oldtype, 1, "oldtype", &type));
    return derived_finish(type, build_darray(type, size, rank, dimension_count, distribution, order), newtype);
}

#include "api/datatype/arrays.inc"
