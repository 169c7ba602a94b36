/* Two partitioned sends keep their data apart, although 2^31 partitions came and went between their creation. */
#include "tests/harness/check.h"

#include <limits.h>

enum { MANY = 1 << 26 };

int main(void)
{
    int sent[2] = {1, 2}, received[2] = {0};
    MPI_Request requests[4];

    MPI_Init(NULL, NULL);
    MPI_Psend_init(&sent[0], 1, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL, &requests[0]);
    for (long left = INT_MAX - 1; left > 0; left -= MANY) {
        MPI_Psend_init(sent, left < MANY ? (int)left : MANY, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_SELF, MPI_INFO_NULL,
                       &requests[1]);
        MPI_Request_free(&requests[1]);
    }
    MPI_Psend_init(&sent[1], 1, 1, MPI_INT, 0, 1, MPI_COMM_SELF, MPI_INFO_NULL, &requests[1]);
    for (int i = 0; i < 2; i++)
        MPI_Precv_init(&received[i], 1, 1, MPI_INT, 0, i, MPI_COMM_SELF, MPI_INFO_NULL, &requests[2 + i]);
    MPI_Startall(4, requests);
    MPI_Pready(0, requests[1]);
    MPI_Pready(0, requests[0]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    CHECK(received[0] == 1 && received[1] == 2);
    for (int i = 0; i < 4; i++)
        MPI_Request_free(&requests[i]);
    MPI_Finalize();
    return 0;
}
