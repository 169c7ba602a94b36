/* A sender that has been throttled may have left by the time that it is released. That must not hold up its receiver,
 * which MPI_Session_finalize does not tell of the departure. */
#include "tests/harness/check.h"

enum { MESSAGES = 4, SIZE = 16 << 10 };

int main(void)
{
    static char data[SIZE];
    MPI_Session session;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Comm comm = session_world(session);
    if (rank_in(comm) == 0) {
        MPI_Request requests[MESSAGES];

        fill(data, SIZE, 1);
        for (int tag = 0; tag < MESSAGES; tag++)
            MPI_Isend(data, SIZE, MPI_BYTE, 1, tag, comm, &requests[tag]);
        MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
    } else {
        sleep_milliseconds(200);
        for (int tag = MESSAGES - 1; tag >= 0; tag--) {
            MPI_Recv(data, SIZE, MPI_BYTE, 0, tag, comm, MPI_STATUS_IGNORE);
            CHECK(holds(data, SIZE, 1));
        }
    }
    MPI_Comm_free(&comm);
    CHECK_EQUAL(MPI_Session_finalize(&session), MPI_SUCCESS);
    return 0;
}
