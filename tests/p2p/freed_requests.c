/* Sends whose requests were freed while active still arrive, though the sender goes straight to MPI_Finalize. */
#include "traffic.h"

int main(void)
{
    static char buffers[COUNT_OF(SIZES)][MIB];
    int rank = start();
    MPI_Request request;

    for (int i = 0; i < (int)COUNT_OF(SIZES) && rank == 0; i++) {
        fill(buffers[i], SIZES[i], i);
        (i % 2 ? MPI_Isend : MPI_Issend)(buffers[i], SIZES[i], MPI_BYTE, 1, i, WORLD, &request);
        MPI_Request_free(&request);
        CHECK(request == MPI_REQUEST_NULL);
    }
    if (rank == 1) {
        MPI_Irecv(buffers[0], MIB, MPI_BYTE, 0, 1, WORLD, &request);
        MPI_Request_free(&request);
        sleep_milliseconds(100);
        for (int i = 0; i < (int)COUNT_OF(SIZES); i++)
            if (i != 1)
                receive_pattern(SIZES[i], 0, i);
        CHECK(holds(buffers[0], SIZES[1], 1));
    }
    return MPI_Finalize();
}
