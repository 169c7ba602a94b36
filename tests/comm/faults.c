/* When an allocation fails on one rank in a constructor of several rounds, no other is left waiting for it. */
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
        CHECK_THAT(MPI_Wtime() < deadline, "the other rank is still in the constructor");
    CHECK((error == MPI_SUCCESS) == (*comm != MPI_COMM_NULL)); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    if (error == MPI_SUCCESS)
        MPI_Comm_free(comm);
}

int main(int argc, char **argv)
{
    MPI_Comm comm;

    MPI_Init(&argc, &argv);
    CHECK_EQUAL(argc, 2);
    return_errors();
    int rank = rank_in(MPI_COMM_WORLD), other = 1 - rank;

    MPI_Barrier(MPI_COMM_WORLD);
    fault_arm(fault_chosen_for("last"));
    int error = strcmp(argv[1], "graph") == 0 ? MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, (int[]){1}, &other,
                                                                      (int[]){1}, MPI_INFO_NULL, 0, &comm)
                                              : MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, other, 0, &comm);

    check_all_return(error, &comm);
    return MPI_Finalize();
}
