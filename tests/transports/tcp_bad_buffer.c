/* Usage: tcp_bad_buffer RANK
 * That rank's buffer ends in pages that it may not touch. The kernel only refuses them, which must end as it does in
 * shared memory, and not as a broken connection. */
#include "tests/harness/check.h"

#include <sys/mman.h>

enum { SIZE = 3 << 20, GOOD = 7 << 18 };

int main(int count, char **arguments)
{
    char *buffer = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(count == 2 && buffer != MAP_FAILED);
    MPI_Init(NULL, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank_in(MPI_COMM_WORLD) == strtol(arguments[1], NULL, 10))
        CHECK_EQUAL(mprotect(buffer + GOOD, SIZE - GOOD, PROT_NONE), 0);
    if (rank_in(MPI_COMM_WORLD) == 0)
        MPI_Send(buffer, SIZE, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(buffer, SIZE, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
