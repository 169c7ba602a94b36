/* A pipeline: each rank takes a block from the rank before, works on it, and passes it on with MPI_Bsend, which frees
 * the block for the next turn at once. The attached buffer bounds how far a stage may run ahead: when it is full,
 * minimpi waits for room. (The standard also allows an error there, and other libraries give one.)
 *
 *   mpicc bsend_pipeline.c -o pipeline && mpiexec -n 4 ./pipeline
 */
#include <mpi.h>
#include <stdio.h>

enum { BLOCKS = 40, VALUES = 50000, BLOCKS_AHEAD = 4 };

static double block[VALUES];
static char buffer[BLOCKS_AHEAD * (sizeof block + MPI_BSEND_OVERHEAD)];

int main(int argc, char **argv)
{
    int rank, size, wrong = 0, buffer_size;
    void *detached;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Buffer_attach(buffer, sizeof buffer);

    for (int number = 0; number < BLOCKS; number++) {
        if (rank > 0)
            MPI_Recv(block, VALUES, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; i < VALUES; i++) {
            block[i] = rank == 0 ? number + i : block[i] + 1;
            wrong += block[i] != number + i + rank;
        }
        if (rank < size - 1)
            MPI_Bsend(block, VALUES, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD);
    }

    /* This returns once every buffered message has left. */
    MPI_Buffer_detach(&detached, &buffer_size);
    if (rank == size - 1)
        printf("%d blocks passed %d stages, with %d wrong values.\n", BLOCKS, size, wrong);
    MPI_Finalize();
    return wrong != 0;
}
