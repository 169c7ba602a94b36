/* A message of over 4 GiB. Both buffers map one small file again and again, and have pages of their own at the end. */
#include "traffic.h"

#include <sys/mman.h>
#include <unistd.h>

enum { PIECE = 3 * MIB, PIECES = 1366, TAIL = 12345 };

int main(void)
{
    size_t body = (size_t)PIECE * PIECES, size = body + TAIL;
    int rank = start(), file = memfd_create("piece", 0), access = PROT_READ | PROT_WRITE, count;
    char *buffer = mmap(NULL, size, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    MPI_Status status;

    CHECK(buffer != MAP_FAILED && file >= 0 && ftruncate(file, PIECE) == 0);
    for (size_t at = 0; at < body; at += PIECE)
        CHECK(mmap(buffer + at, PIECE, access, MAP_SHARED | MAP_FIXED | MAP_POPULATE, file, 0) != MAP_FAILED);
    if (rank == 0) {
        fill(buffer, PIECE, 1);
        fill(buffer + body, TAIL, 2);
        MPI_Send_c(buffer, (MPI_Count)size, MPI_BYTE, 1, 0, WORLD);
    } else {
        MPI_Recv_c(buffer, (MPI_Count)size, MPI_BYTE, 0, 0, WORLD, &status);
        check_status(&status, 0, 0, (MPI_Count)size);
        MPI_Get_count(&status, MPI_BYTE, &count);
        CHECK_EQUAL(count, MPI_UNDEFINED);
        CHECK(holds(buffer, PIECE, 1) && holds(buffer + body, TAIL, 2));
    }
    return MPI_Finalize();
}
