/* Cartesian topologies. Ranks are in row-major order, and keep their numbers whatever `reorder` says. */
#include "lib/comm/digest.h"
#include "lib/comm/topology.h"
#include "lib/construct/construct.h"
#include "lib/core/call.h"

#include <limits.h>

static int check_grid(const struct comm *comm, int ndims, const int dims[], const int periods[], int *size)
{
    long long product = 1;

    if (ndims < 0 || ndims > INT_MAX / 2)
        return ERROR(MPI_ERR_DIMS, "ndims is %d", ndims);
    TRY(check_entries(ndims, dims, "dims"));
    TRY(check_entries(ndims, periods, "periods"));
    for (int i = 0; i < ndims; i++) {
        if (dims[i] <= 0)
            return ERROR(MPI_ERR_DIMS, "dims[%d] is %d, but must be positive", i, dims[i]);
        product *= dims[i];
        if (product > comm->size)
            return ERROR(MPI_ERR_DIMS, "dims describes %s%lld processes, but the communicator has %d ranks",
                         i + 1 < ndims ? "at least " : "", product, comm->size);
    }
    *size = (int)product;
    return MPI_SUCCESS;
}

/* The caller fills in the extents and periods, which are adjacent, and then calls find_neighbours(). */
static int new_grid(int dimensions, struct topology **result)
{
    struct topology *topology = *result = topology_new(MPI_CART, 4 * (size_t)dimensions);

    if (!topology)
        return ERROR_NO_MEMORY();
    topology->grid.dimensions = dimensions;
    topology->grid.extents = topology->storage;
    topology->grid.periods = topology->grid.extents + dimensions;
    topology->sources = topology->destinations = topology->grid.periods + dimensions;
    topology->indegree = topology->outdegree = 2 * dimensions;
    return MPI_SUCCESS;
}

static int wrap(long long coordinate, int extent)
{
    return (int)((coordinate % extent + extent) % extent);
}

/* `stride` is the difference in rank that one step in this dimension makes. */
static int shifted_rank(const struct topology *topology, int rank, int dimension, int stride, long long steps)
{
    int extent = topology->grid.extents[dimension], from = rank / stride % extent;
    long long to = from + steps;

    if (!topology->grid.periods[dimension] && (to < 0 || to >= extent))
        return MPI_PROC_NULL;
    return rank + (wrap(to, extent) - from) * stride;
}

static void find_neighbours(struct topology *topology, int rank)
{
    int stride = 1;

    for (int i = topology->grid.dimensions - 1; i >= 0; i--) {
        int *pair = &topology->sources[2 * (size_t)i];

        pair[0] = shifted_rank(topology, rank, i, stride, -1);
        pair[1] = shifted_rank(topology, rank, i, stride, 1);
        stride *= topology->grid.extents[i];
    }
}

static int specify_grid(const struct comm *parent, int ndims, const int dims[], const int periods[],
                        struct comm_spec *spec)
{
    int size;

    TRY(check_grid(parent, ndims, dims, periods, &size));
    TRY(new_grid(ndims, &spec->topology));
    for (int i = 0; i < ndims; i++) {
        spec->topology->grid.extents[i] = dims[i];
        spec->topology->grid.periods[i] = periods[i] != 0;
    }
    find_neighbours(spec->topology, parent->rank);
    spec->fingerprint = fingerprint_of(spec->topology->storage, 2 * (size_t)ndims);
    return specify_first_ranks(spec, parent, size);
}

static int create(struct comm *parent, int ndims, const int dims[], const int periods[], MPI_Comm *comm_cart)
{
    struct comm_spec spec = {.origin = "a communicator from MPI_Cart_create",
                             .knows_group = true,
                             .shared_arguments = "ndims, dims or periods"};

    spec.error = clear_output(comm_cart, "comm_cart");
    if (spec.error == MPI_SUCCESS)
        spec.error = specify_grid(parent, ndims, dims, periods, &spec);
    return construct_for_user(parent, &spec, comm_cart);
}

/* The coordinates that remain are those of `rank` in the subgrid, and the others are this process's. */
static int rank_in_whole(const struct comm *parent, const int remain_dims[], int rank)
{
    int result = 0, stride = 1;

    for (int i = parent->topology->grid.dimensions - 1; i >= 0; i--) {
        int extent = parent->topology->grid.extents[i];

        result += (remain_dims[i] ? rank : parent->rank / stride) % extent * stride;
        rank /= remain_dims[i] ? extent : 1;
        stride *= extent;
    }
    return result;
}

static int specify_subgrid(const struct comm *parent, const int remain_dims[], struct comm_spec *spec)
{
    const struct topology *whole = parent->topology;
    int kept = 0, size = 1;
    uint64_t digest = 0;

    TRY(check_entries(whole->grid.dimensions, remain_dims, "remain_dims"));
    for (int i = 0; i < whole->grid.dimensions; i++) {
        kept += remain_dims[i] != 0;
        digest = digest_number(digest, remain_dims[i] != 0);
    }
    spec->fingerprint = (uint32_t)digest | 1;
    TRY(new_grid(kept, &spec->topology));

    for (int i = whole->grid.dimensions - 1; i >= 0; i--) {
        if (remain_dims[i]) {
            spec->topology->grid.extents[--kept] = whole->grid.extents[i];
            spec->topology->grid.periods[kept] = whole->grid.periods[i];
            size *= whole->grid.extents[i];
        }
    }
    spec->group = group_new(parent->session, size);
    if (!spec->group)
        return ERROR_NO_MEMORY();
    for (int rank = 0; rank < size; rank++)
        group_append(spec->group, comm_peer(parent, rank_in_whole(parent, remain_dims, rank)));
    find_neighbours(spec->topology, spec->group->rank);
    return MPI_SUCCESS;
}

static int create_subgrid(struct comm *parent, const int remain_dims[], MPI_Comm *newcomm)
{
    struct comm_spec spec = {
        .origin = "a communicator from MPI_Cart_sub", .knows_group = true, .shared_arguments = "remain_dims"};

    spec.error = clear_output(newcomm, "newcomm");
    if (spec.error == MPI_SUCCESS)
        spec.error = specify_subgrid(parent, remain_dims, &spec);
    return construct_for_user(parent, &spec, newcomm);
}

static int map(const struct comm *comm, int ndims, const int dims[], const int periods[], int *newrank)
{
    int size;

    TRY(check_grid(comm, ndims, dims, periods, &size));
    *newrank = comm->rank < size ? comm->rank : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

static int write_coordinates(const struct topology *topology, int rank, int maxdims, int coords[])
{
    if (maxdims < topology->grid.dimensions)
        return ERROR(MPI_ERR_ARG, "maxdims is %d, but the grid has %d dimensions", maxdims, topology->grid.dimensions);
    TRY(check_entries(topology->grid.dimensions, coords, "coords"));
    for (int i = topology->grid.dimensions - 1; i >= 0; i--) {
        coords[i] = rank % topology->grid.extents[i];
        rank /= topology->grid.extents[i];
    }
    return MPI_SUCCESS;
}

static int get_coordinates(const struct comm *comm, int rank, int maxdims, int coords[])
{
    TRY(check_member(comm->group, rank, "rank"));
    return write_coordinates(comm->topology, rank, maxdims, coords);
}

static int get_grid(const struct comm *comm, int maxdims, int dims[], int periods[], int coords[])
{
    const struct topology *topology = comm->topology;

    TRY(check_entries(topology->grid.dimensions, dims, "dims"));
    TRY(check_entries(topology->grid.dimensions, periods, "periods"));
    TRY(write_coordinates(topology, comm->rank, maxdims, coords));
    copy_ints(dims, topology->grid.extents, topology->grid.dimensions);
    copy_ints(periods, topology->grid.periods, topology->grid.dimensions);
    return MPI_SUCCESS;
}

static int get_rank(const struct topology *topology, const int coords[], int *result)
{
    int rank = 0;

    TRY(check_entries(topology->grid.dimensions, coords, "coords"));
    for (int i = 0; i < topology->grid.dimensions; i++) {
        int extent = topology->grid.extents[i];

        if (!topology->grid.periods[i] && (coords[i] < 0 || coords[i] >= extent))
            return ERROR(MPI_ERR_ARG, "coords[%d] is %d, but that dimension has %d processes and is not periodic", i,
                         coords[i], extent);
        rank = rank * extent + wrap(coords[i], extent);
    }
    *result = rank;
    return MPI_SUCCESS;
}

static int shift(const struct comm *comm, int direction, long long steps, int *rank_source, int *rank_dest)
{
    int stride = 1;
    const struct topology *topology = comm->topology;

    if (direction < 0 || direction >= topology->grid.dimensions)
        return ERROR(MPI_ERR_ARG, "direction is %d, but the grid has %d dimensions", direction,
                     topology->grid.dimensions);
    for (int i = direction + 1; i < topology->grid.dimensions; i++)
        stride *= topology->grid.extents[i];
    *rank_source = shifted_rank(topology, comm->rank, direction, stride, -steps);
    *rank_dest = shifted_rank(topology, comm->rank, direction, stride, steps);
    return MPI_SUCCESS;
}

#include "api/construct/cartesian.inc"
