/* Messages whose size the receiver does not know, by handshake: a header gives the size, the receiver makes room and
 * acknowledges, and the body follows. unknown_size_mprobe.c does the same with one message.
 *
 *   mpicc unknown_size_handshake.c -o handshake && mpiexec -n 2 ./handshake
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { HEADER, ACKNOWLEDGEMENT, BODY };
enum { LARGEST = 1000000 };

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
    MPI_Request header;

    /* Every request must be completed, even when the answer proves that its message has arrived. */
    MPI_Isend(&count, 1, MPI_INT, destination, HEADER, MPI_COMM_WORLD, &header);
    for (int i = 0; i < count; i++)
        values[i] = i;
    MPI_Recv(NULL, 0, MPI_INT, destination, ACKNOWLEDGEMENT, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&header, MPI_STATUS_IGNORE);
    MPI_Send(values, count, MPI_INT, destination, BODY, MPI_COMM_WORLD);
    free(values);
}

static void receive_values(void)
{
    MPI_Request body;
    MPI_Status status;
    int count, *values;

    MPI_Recv(&count, 1, MPI_INT, MPI_ANY_SOURCE, HEADER, MPI_COMM_WORLD, &status);
    values = make_room(count);
    MPI_Irecv(values, count, MPI_INT, status.MPI_SOURCE, BODY, MPI_COMM_WORLD, &body);
    MPI_Send(NULL, 0, MPI_INT, status.MPI_SOURCE, ACKNOWLEDGEMENT, MPI_COMM_WORLD);
    MPI_Wait(&body, MPI_STATUS_IGNORE);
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
