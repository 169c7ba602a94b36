/* Usage: faults CONSTRUCTOR VICTIMS
 * When an allocation fails on one rank in a constructor of several rounds, no other is left waiting for it. */
#include "tests/harness/check.h"
#include "tests/harness/fault.h"

/* It polls, since each-fault would take the report of a deadlock for an explained error. */
static void check_all_return(int error, MPI_Comm *comm)
{
    double deadline = MPI_Wtime() + 20;
    MPI_Request request;

    fault_disarm();
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int flag = 0; MPI_Test(&request, &flag, MPI_STATUS_IGNORE) == MPI_SUCCESS && !flag; sleep_milliseconds(1))
        CHECK_THAT(MPI_Wtime() < deadline, "another rank is still in the constructor");
    CHECK(error == MPI_SUCCESS || *comm == MPI_COMM_NULL); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    if (*comm != MPI_COMM_NULL)
        MPI_Comm_free(comm);
}

static int construct(const char *name, MPI_Comm half, MPI_Comm *comm)
{
    int rank = rank_in(MPI_COMM_WORLD), next = (rank + 1) % size_of(MPI_COMM_WORLD), error;

    /* Ranks that no level of the hardware divides get no communicator. */
    if (strcmp(name, "unguided") == 0)
        return MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_UNGUIDED, -rank, MPI_INFO_NULL, comm);
    if (strcmp(name, "graph") == 0)
        error = MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, (int[]){1}, &next, (int[]){1}, MPI_INFO_NULL, 0, comm);
    else
        error = MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, comm);
    CHECK(error != MPI_SUCCESS || *comm != MPI_COMM_NULL);
    return error;
}

int main(int argc, char **argv)
{
    MPI_Comm half, comm;

    MPI_Init(&argc, &argv);
    CHECK_EQUAL(argc, 3);
    return_errors();
    MPI_Comm_split(MPI_COMM_WORLD, rank_in(MPI_COMM_WORLD) % 2, 0, &half);
    MPI_Barrier(MPI_COMM_WORLD);
    fault_arm(fault_chosen_for(argv[2]));
    check_all_return(construct(argv[1], half, &comm), &comm);
    MPI_Comm_free(&half);
    return MPI_Finalize();
}
