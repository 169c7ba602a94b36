/* Bad arguments give the right class and name the argument, and the communicator works afterwards. */
#include "tests/coll/forms.h"
#include "tests/comm/common.h"

enum { RANKS = 4 };

#define WORLD MPI_COMM_WORLD

static int in[RANKS * 2], out[RANKS * 2], rank;
static const int ones[RANKS] = {1, 1, 1, 1}, places[RANKS] = {0, 1, 2, 3}, negative[RANKS] = {1, 1, -2, 1};

static void check_still_works(void)
{
    int sum;

    CHECK_EQUAL(MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, WORLD), MPI_SUCCESS);
    CHECK_EQUAL(sum, 0 + 1 + 2 + 3);
}

static int allreduce(enum form form, const void *send, void *receive, MPI_Count count, MPI_Datatype type, MPI_Op op)
{
    return IN_FORM(form, Allreduce, Iallreduce, _c, send, receive, count, type, op, WORLD);
}

static int bcast(enum form form, void *buffer, int count, int root)
{
    return IN_FORM(form, Bcast, Ibcast, , buffer, count, MPI_INT, root, WORLD);
}

static void check_in_form(enum form form)
{
    CHECK_ERROR(bcast(form, in, 1, RANKS), MPI_ERR_ROOT, "root is 4");
    CHECK_ERROR(bcast(form, in, 1, MPI_ROOT), MPI_ERR_ROOT, "root is");
    CHECK_ERROR(bcast(form, in, -1, 0), MPI_ERR_COUNT, "count is -1");
    CHECK_ERROR(bcast(form, NULL, 1, 0), MPI_ERR_BUFFER, "buffer");
    CHECK_ERROR(bcast(form, MPI_IN_PLACE, 1, 0), MPI_ERR_BUFFER, "buffer is MPI_IN_PLACE");
    CHECK_ERROR(allreduce(form, in, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM), MPI_ERR_BUFFER, "recvbuf is MPI_IN_PLACE");
    CHECK_ERROR(allreduce(form, in, in + 1, 2, MPI_INT, MPI_SUM), MPI_ERR_BUFFER,
                "check count and datatype: they give sendbuf 8 bytes, which overlap recvbuf, 4 bytes further on");
    CHECK_ERROR(allreduce(form, in, out, 1, MPI_FLOAT, MPI_BAND), MPI_ERR_OP,
                "MPI_BAND, which does not apply to MPI_FLOAT");
    CHECK_ERROR(allreduce(form, in, out, 1, MPI_INT, MPI_REPLACE), MPI_ERR_OP, "MPI_REPLACE");
    CHECK_ERROR(allreduce(form, in, out, 1, MPI_INT, MPI_OP_NULL), MPI_ERR_OP, "op");
    CHECK_ERROR(allreduce(form, in, out, 1, MPI_DATATYPE_NULL, MPI_SUM), MPI_ERR_TYPE, "datatype");
    CHECK_ERROR(allreduce(form, in, out, INT64_MAX / 2, MPI_INT, MPI_SUM), MPI_ERR_COUNT, "count");
    CHECK_ERROR(IN_FORM(form, Barrier, Ibarrier, , MPI_COMM_NULL), MPI_ERR_COMM, "comm");
    check_still_works();
}

static void check_blocks(void)
{
    const MPI_Count huge[RANKS] = {INT64_MAX / 2, INT64_MAX / 2, INT64_MAX / 2, 0};
    const MPI_Datatype types[RANKS] = {MPI_INT, MPI_DATATYPE_NULL, MPI_INT, MPI_INT};

    CHECK_ERROR(MPI_Allgatherv(in, 1, MPI_INT, out, negative, places, MPI_INT, WORLD), MPI_ERR_COUNT,
                "recvcounts[2] is -2");
    CHECK_ERROR(MPI_Alltoallv(in, ones, NULL, MPI_INT, out, ones, places, MPI_INT, WORLD), MPI_ERR_ARG,
                "sdispls is NULL");
    CHECK_ERROR(MPI_Alltoallv(in, ones, places, MPI_INT, (char *)in + 1, ones, places, MPI_INT, WORLD), MPI_ERR_BUFFER,
                "overlap");
    CHECK_ERROR(MPI_Alltoallw(in, ones, places, types, out, ones, places, types, WORLD), MPI_ERR_TYPE, "recvtypes");
    CHECK_ERROR(MPI_Alltoall_c(in, huge[0], MPI_BYTE, out, huge[0], MPI_BYTE, WORLD), MPI_ERR_COUNT, "overflows");
    CHECK_ERROR(MPI_Allgather(in + 1, 2, MPI_INT, in, 2, MPI_INT, WORLD), MPI_ERR_BUFFER,
                "check recvcount and recvtype");
    CHECK_ERROR(MPI_Allgather(in + 1, 1, MPI_INT, in, 2, MPI_INT, WORLD), MPI_ERR_BUFFER,
                "sendcount and sendtype give this rank's block 4 bytes, but recvcount and recvtype give it 8");
    CHECK_ERROR(MPI_Reduce_scatter_block(in, in + 1, 2, MPI_INT, MPI_SUM, WORLD), MPI_ERR_BUFFER, "overlap");
    CHECK_ERROR(MPI_Reduce_scatter(in, out, negative, MPI_INT, MPI_SUM, WORLD), MPI_ERR_COUNT, "recvcounts[2] is -2");
    CHECK_ERROR(MPI_Reduce_scatter_c(in, out, huge, MPI_BYTE, MPI_BOR, WORLD), MPI_ERR_COUNT, "overflows");
    CHECK_ERROR(MPI_Neighbor_alltoall(in, 1, MPI_INT, out, 1, MPI_INT, WORLD), MPI_ERR_TOPOLOGY, "no topology");
    CHECK_ERROR(MPI_Ibarrier(WORLD, NULL), MPI_ERR_ARG, "request is NULL");
    /* A refused call does not count, so one rank may make it alone. */
    if (rank == 1)
        CHECK_ERROR(MPI_Reduce(MPI_IN_PLACE, out, 1, MPI_INT, MPI_SUM, 0, WORLD), MPI_ERR_BUFFER,
                    "sendbuf is MPI_IN_PLACE");
    check_still_works();
}

static void check_objects(void)
{
    MPI_Datatype mixed;
    MPI_Op op = MPI_SUM;

    MPI_Type_create_struct(2, ones, (MPI_Aint[]){0, 4}, (MPI_Datatype[]){MPI_INT, MPI_FLOAT}, &mixed);
    CHECK_ERROR(MPI_Bcast(in, 1, mixed, 0, WORLD), MPI_ERR_TYPE, "commit");
    MPI_Type_commit(&mixed);
    CHECK_ERROR(MPI_Scan(in, out, 1, mixed, MPI_SUM, WORLD), MPI_ERR_OP, "one predefined type");
    MPI_Type_free(&mixed);
    CHECK_ERROR(MPI_Op_free(&op), MPI_ERR_OP, "predefined");
    CHECK_ERROR(MPI_Op_create(NULL, 1, &op), MPI_ERR_ARG, "user_fn is NULL");
    CHECK_ERROR(MPI_Reduce_local(in, in + 1, 2, MPI_INT, MPI_SUM), MPI_ERR_BUFFER, "overlap");

    MPI_Comm inter = make_intercomm();
    CHECK_ERROR(MPI_Scan(in, out, 1, MPI_INT, MPI_SUM, inter), MPI_ERR_COMM, "intercommunicator");
    CHECK_ERROR(MPI_Allreduce(MPI_IN_PLACE, out, 1, MPI_INT, MPI_SUM, inter), MPI_ERR_BUFFER, "MPI_IN_PLACE");
    CHECK_ERROR(MPI_Bcast(in, 1, MPI_INT, 2, inter), MPI_ERR_ROOT, "root is 2");
    MPI_Comm_free(&inter);
}

/* Every rank whose result is affected hears of it, however far from the cause, and none hangs. */
static void check_mismatches(enum form form)
{
    out[1] = -1;
    int error = bcast(form, rank == 0 ? in : out, rank == 0 ? 2 : 1, 0);

    CHECK_EQUAL(error == MPI_SUCCESS, rank == 0);
    CHECK_EQUAL(out[1], -1);
    if (rank == 1)
        CHECK_ERROR(error, MPI_ERR_TRUNCATE, "rank 0 sent more than the 4 bytes");
    error = bcast(form, out, rank == 0 ? 1 : 2, 0);
    if (rank != 0)
        CHECK_ERROR(error, MPI_ERR_NOT_SAME, "fewer than the 8 bytes");
    CHECK(allreduce(form, in, out, rank == 3 ? 2 : 1, MPI_INT, MPI_SUM) != MPI_SUCCESS);
    CHECK_ERROR(IN_FORM(form, Allgather, Iallgather, , in, 2, MPI_INT, out, 1, MPI_INT, WORLD), MPI_ERR_TRUNCATE,
                "more");
    check_still_works();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    return_errors();
    CHECK_EQUAL(size_of(WORLD), RANKS);
    rank = rank_in(WORLD);
    for (enum form form = BLOCKING; form < FORMS; form++) {
        check_in_form(form);
        check_mismatches(form);
    }
    check_blocks();
    check_objects();
    MPI_Finalize();
    return 0;
}
