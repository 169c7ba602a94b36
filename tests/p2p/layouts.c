/* Strided data on either side or both, with the receive posted early or late, and its datatype freed meanwhile. */
#include "traffic.h"

static MPI_Datatype spread(int count, int stride)
{
    MPI_Datatype type;

    MPI_Type_vector(count, 1, stride, MPI_INT, &type);
    MPI_Type_commit(&type);
    return type;
}

static void pass(int count, int send_stride, int receive_stride, bool late)
{
    int size = size_of(WORLD), next = (rank_in(WORLD) + 1) % size, previous = (next + 2 * size - 2) % size;
    int *out = allocate(sizeof *out * count * send_stride), *in = allocate(sizeof *in * (count + 1) * receive_stride);
    MPI_Datatype send_type = spread(count, send_stride), receive_type = spread(count + 1, receive_stride);
    MPI_Request requests[2];

    for (int i = 0; i < count * send_stride; i++)
        out[i] = i % send_stride ? -1 : i / send_stride + 1;
    if (!late)
        MPI_Irecv(in, 1, receive_type, previous, 0, WORLD, &requests[0]);
    MPI_Barrier(WORLD);
    MPI_Isend(out, 1, send_type, next, 0, WORLD, &requests[1]);
    MPI_Type_free(&send_type);
    if (late) {
        MPI_Probe(previous, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(in, 1, receive_type, previous, 0, WORLD, &requests[0]);
    }
    MPI_Type_free(&receive_type);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < (count + 1) * receive_stride; i++)
        CHECK_EQUAL(in[i], i % receive_stride || i / receive_stride == count ? 0 : i / receive_stride + 1);
    free(out);
    free(in);
}

int main(void)
{
    start();
    for (size_t i = 0; i < COUNT_OF(SIZES); i++)
        for (int way = 0; way < 8; way++)
            pass(SIZES[i] / (int)sizeof(int), way & 1 ? 3 : 1, way & 2 ? 2 : 1, way & 4);
    return MPI_Finalize();
}
