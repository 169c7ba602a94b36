/* Messages whose size the receiver does not know, by MPI_Mprobe: it takes a message out of matching and tells its size,
 * so that no other receive or thread can get it while the receiver makes room.
 *
 *   mpicc unknown_size_mprobe.c -o mprobe && mpiexec -n 2 ./mprobe
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { BODY = 0, LARGEST = 1000000 };

static int *make_room(int count)
{
    int *values = malloc(count * sizeof *values);

    if (!values) {
        MPI_Abort(MPI_COMM_WORLD, 1);
        exit(1);
    }
    return values;
}

static void send_values(int count, int destination)
{
    int *values = make_room(count);

    for (int i = 0; i < count; i++)
        values[i] = i;
    MPI_Send(values, count, MPI_INT, destination, BODY, MPI_COMM_WORLD);
    free(values);
}

static void receive_values(void)
{
    MPI_Message message;
    MPI_Status status;
    int count, *values;

    MPI_Mprobe(MPI_ANY_SOURCE, BODY, MPI_COMM_WORLD, &message, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    values = make_room(count);
    MPI_Mrecv(values, count, MPI_INT, &message, MPI_STATUS_IGNORE);
    for (int i = 0; i < count; i++)
        if (values[i] != i)
            MPI_Abort(MPI_COMM_WORLD, 1);
    printf("%d values from rank %d\n", count, status.MPI_SOURCE);
    free(values);
}

int main(int argc, char **argv)
{
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int scale = 1; scale <= LARGEST; scale *= 100) {
        if (rank > 0)
            send_values(scale + rank, 0);
        for (int i = 1; i < size && rank == 0; i++)
            receive_values();
    }
    return MPI_Finalize();
}
