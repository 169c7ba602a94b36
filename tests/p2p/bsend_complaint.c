/* A buffered send that has waited 10 s for space says why, and goes on waiting. The line is in meson.build. */
#include "traffic.h"

enum { SIZE = 300001 };

int main(void)
{
    static char space[SIZE + MPI_BSEND_OVERHEAD], message[SIZE];
    int rank = start();

    MPI_Buffer_attach(space, sizeof space);
    MPI_Barrier(WORLD);
    if (rank == 1)
        sleep_milliseconds(11500);
    for (int tag = 0; tag < 2; tag++) {
        fill(message, SIZE, tag);
        if (rank == 0)
            MPI_Bsend(message, SIZE, MPI_BYTE, 1, tag, WORLD);
        else
            receive_pattern(SIZE, 0, tag);
    }
    return MPI_Finalize();
}
