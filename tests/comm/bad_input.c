/* Bad arguments to the calls that need no other process. */
#include "tests/comm/common.h"

static void check_groups(MPI_Group world)
{
    MPI_Group group, stale = group_of(1, (int[]){0});
    int value;

    group = stale;
    MPI_Group_free(&group);
    CHECK_ERROR(MPI_Group_size(stale, &value), MPI_ERR_GROUP, "freed");
    CHECK_ERROR(MPI_Group_free(&group), MPI_ERR_GROUP, "MPI_GROUP_NULL");
    CHECK_ERROR(MPI_Group_union(world, (MPI_Group)MPI_COMM_SELF, &group), MPI_ERR_GROUP, "group2");
    CHECK_ERROR(MPI_Group_rank(world, NULL), MPI_ERR_ARG, "rank is NULL");
    CHECK_ERROR(MPI_Group_incl(world, -1, NULL, &group), MPI_ERR_ARG, "n is -1");
    CHECK_ERROR(MPI_Group_incl(world, 1, NULL, &group), MPI_ERR_ARG, "ranks is NULL");
    CHECK_ERROR(MPI_Group_incl(world, 2, (int[]){0, 2}, &group), MPI_ERR_RANK, "ranks[1] is 2");
    CHECK_ERROR(MPI_Group_excl(world, 2, (int[]){1, 1}, &group), MPI_ERR_RANK, "are both 1");
    CHECK_ERROR(MPI_Group_range_incl(world, 1, (int[][3]){{0, 1, 0}}, &group), MPI_ERR_ARG, "stride 0");
    CHECK_ERROR(MPI_Group_range_incl(world, 1, (int[][3]){{0, 1, -1}}, &group), MPI_ERR_ARG, "stride -1");
    CHECK_ERROR(MPI_Group_range_excl(world, 1, (int[][3]){{0, INT32_MAX, 1}}, &group), MPI_ERR_RANK, "includes 2");
    CHECK_ERROR(MPI_Group_range_excl(world, 2, (int[][3]){{0, 1, 1}, {1, 1, 1}}, &group), MPI_ERR_RANK, "rank 1");
    CHECK_ERROR(MPI_Group_translate_ranks(world, 1, (int[]){-1}, world, &value), MPI_ERR_RANK, "ranks1[0] is -1");
}

static void check_comms(MPI_Group world)
{
    MPI_Comm comm = MPI_COMM_WORLD, stale, inter = make_intercomm();
    char long_tag[MPI_MAX_STRINGTAG_LEN + 2] = {0};
    int value;

    CHECK_ERROR(MPI_Comm_free(&comm), MPI_ERR_COMM, "MPI_COMM_WORLD, which cannot be freed");
    CHECK_ERROR(MPI_Comm_free(NULL), MPI_ERR_ARG, "comm is NULL");
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    stale = comm;
    MPI_Comm_set_name(comm, "solver");
    CHECK_ERROR(MPI_Comm_remote_size(comm, &value), MPI_ERR_COMM, "solver, but must be an intercommunicator");
    MPI_Comm_free(&comm);
    CHECK_ERROR(MPI_Comm_free(&stale), MPI_ERR_COMM, "freed");
    CHECK_ERROR(MPI_Comm_rank(comm, &value), MPI_ERR_COMM, "MPI_COMM_NULL");
    CHECK_ERROR(MPI_Comm_set_name(MPI_COMM_WORLD, NULL), MPI_ERR_ARG, "comm_name");
    CHECK_ERROR(MPI_Intercomm_merge(MPI_COMM_WORLD, 0, &comm), MPI_ERR_COMM, "intercomm is");
    CHECK_ERROR(MPI_Comm_create_group(inter, world, 0, &comm), MPI_ERR_COMM, "intracommunicator");
    CHECK_ERROR(MPI_Comm_create_group(MPI_COMM_WORLD, world, MPI_ANY_TAG, &comm), MPI_ERR_TAG, "tag is -2");
    CHECK_ERROR(MPI_Comm_create_group(MPI_COMM_SELF, world, 0, &comm), MPI_ERR_GROUP, "not in MPI_COMM_SELF");
    CHECK_ERROR(MPI_Cart_create(inter, 0, NULL, NULL, 0, &comm), MPI_ERR_COMM, "comm_old");
    MPI_Comm_free(&inter);

    /* A missing output is reported before anything else. */
    CHECK_ERROR(MPI_Comm_split(MPI_COMM_WORLD, -1, 0, NULL), MPI_ERR_ARG, "newcomm is NULL");
    CHECK_ERROR(MPI_Comm_create(MPI_COMM_WORLD, MPI_GROUP_NULL, NULL), MPI_ERR_ARG, "newcomm is NULL");
    CHECK_ERROR(MPI_Comm_create_group(MPI_COMM_WORLD, world, 0, NULL), MPI_ERR_ARG, "newcomm is NULL");
    CHECK_ERROR(MPI_Comm_split_type(MPI_COMM_WORLD, 9, 0, MPI_INFO_NULL, NULL), MPI_ERR_ARG, "newcomm is NULL");
    CHECK_ERROR(MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 9, 0, NULL), MPI_ERR_ARG,
                "newintercomm is NULL");
    CHECK_ERROR(MPI_Comm_idup(MPI_COMM_WORLD, &comm, NULL), MPI_ERR_ARG, "request is NULL");

    /* These go to the handler that is passed. */
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    memset(long_tag, 'x', sizeof long_tag - 1);
    CHECK_ERROR(MPI_Comm_create_from_group(world, long_tag, MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm), MPI_ERR_ARG,
                "stringtag");
    CHECK_ERROR(MPI_Intercomm_create_from_groups(world, 0, world, 1, "", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm),
                MPI_ERR_GROUP, "");
    return_errors();
}

static void check_early_use(void)
{
    int rank = rank_in(MPI_COMM_WORLD), value;
    MPI_Errhandler handler;
    MPI_Request request;
    MPI_Comm comm;

    if (rank == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Comm_idup(MPI_COMM_WORLD, &comm, &request);
    CHECK_EQUAL(MPI_Comm_set_errhandler(comm, MPI_ERRORS_ABORT), MPI_SUCCESS);
    if (rank == 0) {
        CHECK_ERROR(MPI_Comm_size(comm, &value), MPI_ERR_COMM, "not complete");
        CHECK_ERROR(MPI_Request_free(&request), MPI_ERR_REQUEST, "");
        MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
    }
    CHECK_EQUAL(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    CHECK(MPI_Comm_get_errhandler(comm, &handler) == MPI_SUCCESS && handler == MPI_ERRORS_ABORT);
    expect_and_free(&comm, 2, (int[]){0, 1});
}

static void check_topologies(void)
{
    int value, values[2];
    MPI_Comm grid;

    CHECK_ERROR(MPI_Dims_create(0, 1, (int[]){0}), MPI_ERR_ARG, "nnodes is 0");
    CHECK_ERROR(MPI_Dims_create(4, -1, NULL), MPI_ERR_DIMS, "ndims is -1");
    CHECK_ERROR(MPI_Dims_create(4, 2, (int[]){0, -2}), MPI_ERR_DIMS, "dims[1] is -2");
    CHECK_ERROR(MPI_Dims_create(4, 3, (int[]){2, INT32_MAX, 0}), MPI_ERR_DIMS, "no multiple of 4294967294");
    CHECK_ERROR(MPI_Dims_create(4, 1, (int[]){2}), MPI_ERR_DIMS, "product of dims is 2");
    CHECK_ERROR(MPI_Cartdim_get(MPI_COMM_WORLD, &value), MPI_ERR_TOPOLOGY, "no Cartesian topology");
    CHECK_ERROR(MPI_Cart_map(MPI_COMM_WORLD, 2, (int[]){65536, 65536}, (int[]){0, 0}, &value), MPI_ERR_DIMS, "2 ranks");
    CHECK_ERROR(MPI_Cart_map(MPI_COMM_WORLD, 1, (int[]){0}, (int[]){0}, &value), MPI_ERR_DIMS, "dims[0] is 0");
    CHECK_ERROR(MPI_Graph_map(MPI_COMM_WORLD, 2, (int[]){1, 0}, (int[]){0}, &value), MPI_ERR_ARG, "indx[1] is 0");
    CHECK_ERROR(MPI_Graph_map(MPI_COMM_WORLD, 1, (int[]){1}, (int[]){1}, &value), MPI_ERR_ARG, "edges[0] is 1");

    MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){2, 1}, (int[]){0, 0}, 0, &grid);
    CHECK_ERROR(MPI_Graph_neighbors_count(grid, 0, &value), MPI_ERR_TOPOLOGY, "not a graph one");
    CHECK_ERROR(MPI_Cart_coords(grid, 2, 2, values), MPI_ERR_RANK, "rank is 2");
    CHECK_ERROR(MPI_Cart_coords(grid, 0, 1, values), MPI_ERR_ARG, "maxdims is 1");
    CHECK_ERROR(MPI_Cart_rank(grid, (int[]){0, 1}, &value), MPI_ERR_ARG, "coords[1] is 1");
    CHECK_ERROR(MPI_Cart_shift(grid, 2, 1, &value, &value), MPI_ERR_ARG, "direction is 2");
    MPI_Comm_free(&grid);
}

int main(void)
{
    MPI_Group world;

    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    check_groups(world);
    check_comms(world);
    check_early_use();
    check_topologies();
    MPI_Group_free(&world);
    return MPI_Finalize();
}
