/* Sends to a process of another job that calls MPI_Finalize without receiving them. The argument is mpiexec. */
#include "tests/dynamic/loss/clients.h"

enum { BEFORE, BUFFERED, AFTER, SENDS, LARGE = 300001 };

static char data[LARGE];

static void cancel_all(const struct visit *visit)
{
    MPI_Request requests[SENDS];
    MPI_Status status;
    int flag;

    MPI_Issend(data, 1, MPI_BYTE, 0, 0, visit->inter, &requests[BEFORE]);
    let_client_go(visit);
    CHECK_ABORTED(MPI_Probe(0, 0, visit->inter, MPI_STATUS_IGNORE));
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Ibsend(data, LARGE, MPI_BYTE, 0, 0, visit->inter, &requests[BUFFERED]);
    MPI_Isend(data, LARGE, MPI_BYTE, 0, 0, visit->inter, &requests[AFTER]);
    for (int i = 0; i < SENDS; i++) {
        MPI_Cancel(&requests[i]);
        CHECK_EQUAL(MPI_Wait(&requests[i], &status), MPI_SUCCESS);
        MPI_Test_cancelled(&status, &flag);
        CHECK_THAT(flag, "send %d was not cancelled", i);
    }
}

int main(int argc, char **argv)
{
    begin(argc, argv);

    struct visit visit = visit_begin(1, 0);
    if (is_client) {
        let_client_go(&visit);
    } else {
        cancel_all(&visit);
        visit_end(&visit, 0);
    }
    return MPI_Finalize();
}
