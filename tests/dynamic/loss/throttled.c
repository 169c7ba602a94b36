/* A client dies while the server throttles it and a rank of its own. That rank is released when there is room again. */
#include "tests/dynamic/loss/clients.h"

enum { MESSAGES = 200, SIZE = 1024, FLOOD_TAG = 1, END_TAG };

static char data[SIZE];
static MPI_Request requests[MESSAGES];

/* More than the limit. At first only the last message is received. */
static void flood(MPI_Comm comm)
{
    for (int i = 0; i < MESSAGES; i++)
        MPI_Isend(data, SIZE, MPI_BYTE, 0, FLOOD_TAG, comm, &requests[i]);
    CHECK_EQUAL(MPI_Send(NULL, 0, MPI_BYTE, 0, END_TAG, comm), MPI_SUCCESS);
}

static void take(int source, int tag, MPI_Comm comm)
{
    CHECK_EQUAL(MPI_Recv(data, SIZE, MPI_BYTE, source, tag, comm, MPI_STATUS_IGNORE), MPI_SUCCESS);
}

static void serve(struct visit *visit)
{
    int rank = rank_in(MPI_COMM_WORLD);

    for (int source = 0; rank == 0 && source < 2; source++)
        take(source, END_TAG, visit->inter);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        take(1, END_TAG, MPI_COMM_WORLD);
    else
        flood(MPI_COMM_WORLD);
    let_client_go(visit);
    CHECK_ABORTED(MPI_Probe(0, END_TAG, visit->inter, MPI_STATUS_IGNORE));
    visit_end(visit, SIGKILL);

    for (int i = 0; rank == 0 && i < MESSAGES; i++)
        take(1, FLOOD_TAG, MPI_COMM_WORLD);
    if (rank == 1)
        CHECK_EQUAL(MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE), MPI_SUCCESS);
    MPI_Barrier(MPI_COMM_WORLD);

    /* Throttled, this send would wait for its receive. */
    if (rank == 1)
        CHECK_EQUAL(MPI_Send(data, SIZE, MPI_BYTE, 0, END_TAG, MPI_COMM_WORLD), MPI_SUCCESS);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        take(1, END_TAG, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    begin(argc, argv);

    struct visit visit = visit_begin(2, 0);
    if (is_client) {
        flood(visit.inter);
        let_client_go(&visit);
        (void)(rank_in(MPI_COMM_WORLD) == 0 ? raise(SIGKILL) : pause());
    }
    serve(&visit);
    MPI_Finalize();
    return 0;
}
