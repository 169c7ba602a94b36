/* Threads run collectives at the same time, each on its own communicator, with one user's operation between them. */
#include "tests/harness/check.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 30, LONG = 10000 };

static MPI_Op op;

static void add(void *in, void *inout, int *count, MPI_Datatype *type) /* NOLINT(readability-non-const-parameter) */
{
    int size;

    MPI_Type_size(*type, &size);
    CHECK_EQUAL(size, sizeof(int));
    for (int index = 0; index < *count; index++)
        ((int *)inout)[index] += ((const int *)in)[index];
}

static void *work(void *argument)
{
    MPI_Comm comm = *(MPI_Comm *)argument;
    int *values = allocate(LONG * sizeof *values), size = size_of(comm);

    for (int round = 0; round < ROUNDS; round++) {
        int count = round % 5 ? 3 : LONG;
        MPI_Request request = MPI_REQUEST_NULL;

        for (int index = 0; index < count; index++)
            values[index] = index + round;
        if (round % 2)
            MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT, round % 3 ? op : MPI_SUM, comm);
        else
            MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_INT, round % 3 ? op : MPI_SUM, comm, &request);
        MPI_Barrier(comm);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        for (int index = 0; index < count; index++)
            CHECK_EQUAL(values[index], (index + round) * size);
    }
    free(values);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    MPI_Comm comms[THREADS];
    int provided;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK_EQUAL(provided, MPI_THREAD_MULTIPLE);
    MPI_Op_create(add, 1, &op);
    for (int index = 0; index < THREADS; index++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[index]);
        CHECK_EQUAL(pthread_create(&threads[index], NULL, work, &comms[index]), 0);
    }
    for (int index = 0; index < THREADS; index++) {
        pthread_join(threads[index], NULL);
        MPI_Comm_free(&comms[index]);
    }
    MPI_Op_free(&op);
    MPI_Finalize();
    return 0;
}
