/* A Sendrecv whose receive may land on the data to send sends what the buffer held at the start. */
#include "tests/harness/check.h"

/* A stride is 1 for consecutive longs, or 2. `ahead` is how many longs the data to send starts after the receive. */
static void shift(MPI_Datatype spaced, bool blocks, int count, int out, int in, int ahead)
{
    int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    long *data = allocate(2 * ((size_t)count + 2) * sizeof *data);
    MPI_Datatype out_type = out == 1 ? MPI_LONG : spaced, in_type = in == 1 ? MPI_LONG : spaced;
    MPI_Request request;

    for (long i = 0; i < count; i++)
        data[ahead + i * out] = i * size + rank;
    if (blocks) {
        MPI_Sendrecv(data + ahead, count, out_type, next, 0, data, count + 1, in_type, previous, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    } else {
        MPI_Isendrecv(data + ahead, count, out_type, next, 0, data, count + 1, in_type, previous, 0, MPI_COMM_WORLD,
                      &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    }
    for (long i = 0; i < count; i++)
        CHECK_EQUAL(data[i * in], i * size + previous);
    free(data);
}

int main(int argc, char **argv)
{
    static const int counts[] = {1, 3000, 100000};
    MPI_Datatype spaced;

    MPI_Init(&argc, &argv);
    MPI_Type_create_resized(MPI_LONG, 0, 2 * sizeof(long), &spaced);
    MPI_Type_commit(&spaced);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        for (int blocks = 0; blocks < 2; blocks++) {
            for (int strides = 0; strides < 4; strides++)
                shift(spaced, blocks, counts[i], 1 + strides % 2, 1 + strides / 2, 0);
            shift(spaced, blocks, counts[i], 1, 1, 1); /* the receive's count reaches over the data to send */
            shift(spaced, blocks, counts[i], 2, 2, 1); /* they interleave */
        }
    }
    MPI_Type_free(&spaced);
    MPI_Finalize();
    return 0;
}
