/* A client of window_server.c, of any number of ranks. Each draws tickets from the server's window while it sleeps.
 *
 *   mpicc window_server.c -o window_server && mpicc window_client.c -o window_client
 *   ./window_server port.txt 1 &
 *   mpiexec -n 2 ./window_client port.txt
 */
#include <mpi.h>
#include <stdio.h>
#include <threads.h>

enum { SERVER = 0, TICKETS = 100, TRIES = 3000 };

/* The server may still be starting. The newline can stay in the name. */
static void read_port(const char *path, char port[MPI_MAX_PORT_NAME])
{
    FILE *file;

    for (int tries = 1; !(file = fopen(path, "r")) && tries < TRIES; tries++)
        thrd_sleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    if (!file || !fgets(port, MPI_MAX_PORT_NAME, file) || fclose(file) != 0) {
        perror(path);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

int main(int count, char **arguments)
{
    char port[MPI_MAX_PORT_NAME];
    long tickets = TICKETS, first;
    MPI_Comm server, both;
    MPI_Request request;
    MPI_Win window;
    int rank;

    if (count != 2) {
        fputs("usage: window_client PORT_FILE\n", stderr);
        return 2;
    }
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        read_port(arguments[1], port);
    MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &server);
    MPI_Intercomm_merge(server, 1, &both);
    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, both, &window);

    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, SERVER, 0, window);
    MPI_Fetch_and_op(&tickets, &first, MPI_LONG, SERVER, 0, MPI_SUM, window);
    MPI_Win_unlock(SERVER, window);
    printf("rank %d has the tickets %ld to %ld\n", rank, first, first + TICKETS - 1);

    MPI_Ibarrier(both, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_free(&window);
    MPI_Comm_disconnect(&both);
    MPI_Comm_disconnect(&server);
    MPI_Finalize();
    return first % TICKETS != 0;
}
