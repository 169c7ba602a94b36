/* When one rank passes a constructor a bad argument, every rank gets an error, and the next call works. */
#include "tests/comm/common.h"

enum { CULPRIT = 2 };

static bool is_culprit;
static MPI_Comm comm;

/* The culprit is told what was wrong, and the others where. */
#define CHECK_ALL_FAIL(call, error_class, text)                                                                        \
    do {                                                                                                               \
        comm = MPI_COMM_SELF;                                                                                          \
        CHECK_ERROR(call, error_class, is_culprit ? (text) : "the call failed");                                       \
        CHECK(comm == MPI_COMM_NULL);                                                                                  \
    } while (0)

static int choose(int good, int bad)
{
    return is_culprit ? bad : good;
}

static void check_splits(MPI_Comm parent)
{
    MPI_Info info = is_culprit ? (MPI_Info)MPI_COMM_SELF : MPI_INFO_NULL;
    MPI_Request request;

    CHECK_ALL_FAIL(MPI_Comm_split(parent, choose(0, -7), 0, &comm), MPI_ERR_ARG, "color is -7");
    CHECK_ALL_FAIL(MPI_Comm_split_type(parent, choose(MPI_COMM_TYPE_SHARED, 9), 0, MPI_INFO_NULL, &comm), MPI_ERR_ARG,
                   "split_type is 9");
    CHECK_ALL_FAIL(MPI_Comm_create(parent, is_culprit ? MPI_GROUP_NULL : MPI_GROUP_EMPTY, &comm), MPI_ERR_GROUP,
                   "MPI_GROUP_NULL");
    CHECK_ALL_FAIL(MPI_Comm_dup_with_info(parent, info, &comm), MPI_ERR_INFO, "info is");

    int error = MPI_Comm_idup_with_info(parent, info, &comm, &request);
    CHECK((error != MPI_SUCCESS) == is_culprit);
    CHECK_ERROR(is_culprit ? error : MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_INFO, "");
    CHECK_EQUAL(MPI_Comm_dup(parent, &comm), MPI_SUCCESS);
    exercise(comm);
    MPI_Comm_free(&comm);
}

static void check_topologies(void)
{
    int zero = 0, one = 1;

    CHECK_ALL_FAIL(MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){choose(2, 99)}, &zero, 0, &comm), MPI_ERR_DIMS, "99");
    CHECK_ALL_FAIL(MPI_Graph_create(MPI_COMM_WORLD, choose(1, -1), &zero, NULL, 0, &comm), MPI_ERR_ARG, "nnodes is -1");
    CHECK_ALL_FAIL(MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &zero, &one, (int[]){choose(0, 99)}, MPI_UNWEIGHTED,
                                         MPI_INFO_NULL, 0, &comm),
                   MPI_ERR_RANK, "destinations[0] is 99");
    CHECK_ALL_FAIL(MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, choose(0, 1), &zero, MPI_WEIGHTS_EMPTY, 0, NULL,
                                                  MPI_WEIGHTS_EMPTY, MPI_INFO_NULL, 0, &comm),
                   MPI_ERR_ARG, "sourceweights is MPI_WEIGHTS_EMPTY");
}

static void check_disagreements(MPI_Comm inter)
{
    int rank = rank_in(MPI_COMM_WORLD);
    MPI_Group group = group_of(choose(3, 2), (int[]){0, 1, 2});

    CHECK_ERROR(MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){choose(2, 3)}, (int[]){0}, 0, &comm), MPI_ERR_ARG,
                "ranks 0 and 2 differ in ndims, dims or periods");
    CHECK_ERROR(MPI_Intercomm_merge(inter, is_culprit, &comm), MPI_ERR_ARG, "differ in high");
    int error = MPI_Comm_create(MPI_COMM_WORLD, group, &comm);
    CHECK_ERROR(error, rank < 2 ? MPI_ERR_GROUP : MPI_SUCCESS, "");
    CHECK(comm == MPI_COMM_NULL);
    MPI_Group_free(&group);
}

static void check_joining(void)
{
    int parity = rank_in(MPI_COMM_WORLD) % 2;
    MPI_Comm half;

    MPI_Comm_split(MPI_COMM_WORLD, parity, 0, &half);
    CHECK_ALL_FAIL(MPI_Intercomm_create(half, choose(0, 99), MPI_COMM_WORLD, 1 - parity, 7, &comm), MPI_ERR_RANK,
                   "local_leader is 99");
    CHECK_EQUAL(MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - parity, 7, &comm), MPI_SUCCESS);
    exercise(comm);
    MPI_Comm_free(&comm);
    MPI_Comm_free(&half);
}

int main(int argc, char **argv)
{
    MPI_Init(NULL, NULL);
    is_culprit = rank_in(MPI_COMM_WORLD) == CULPRIT;

    /* Under the default handler the job ends with the culprit's line, and no other. */
    if (argc > 1 && strcmp(argv[1], "fatal") == 0)
        MPI_Comm_split(MPI_COMM_WORLD, choose(0, -7), 0, &comm);

    return_errors();
    MPI_Comm inter = make_intercomm();

    check_splits(MPI_COMM_WORLD);
    check_splits(inter);
    check_topologies();
    check_disagreements(inter);
    check_joining();
    MPI_Comm_free(&inter);
    return MPI_Finalize();
}
