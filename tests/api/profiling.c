/* A profiling layer sees each of the user's calls once, and none of the library's own. */
#include "tests/harness/check.h"

static int calls;

#define COUNTED(name, parameters, arguments)                                                                           \
    int name parameters                                                                                                \
    {                                                                                                                  \
        calls++;                                                                                                       \
        return P##name arguments;                                                                                      \
    }

COUNTED(MPI_Init, (int *argc, char ***argv), (argc, argv))
COUNTED(MPI_Init_thread, (int *argc, char ***argv, int required, int *provided), (argc, argv, required, provided))
COUNTED(MPI_Comm_rank, (MPI_Comm comm, int *rank), (comm, rank))
COUNTED(MPI_Barrier, (MPI_Comm comm), (comm))
COUNTED(MPI_Comm_dup, (MPI_Comm comm, MPI_Comm *newcomm), (comm, newcomm))
COUNTED(MPI_Comm_free, (MPI_Comm * comm), (comm))
COUNTED(MPI_Wait, (MPI_Request * request, MPI_Status *status), (request, status))
COUNTED(MPI_Isend,
        (const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Request *request),
        (buf, count, datatype, dest, tag, comm, request))
COUNTED(MPI_Recv, (void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm, MPI_Status *status),
        (buf, count, datatype, source, tag, comm, status))
COUNTED(MPI_Finalize, (void), ())

int main(void)
{
    MPI_Request request;
    MPI_Comm comm;
    int rank, value = 0;

    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Isend(&rank, 1, MPI_INT, rank, 0, comm, &request);
    MPI_Recv(&value, 1, MPI_INT, rank, 0, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(comm);
    CHECK_EQUAL(calls, 7);

    MPI_Sendrecv_replace(&value, 1, MPI_INT, rank, 0, rank, 0, comm, MPI_STATUS_IGNORE);
    MPI_Bcast(&value, 1, MPI_INT, 0, comm);
    CHECK_EQUAL(calls, 7);

    MPI_Comm_free(&comm);
    MPI_Finalize();
    CHECK_EQUAL(calls, 9);
    return 0;
}
