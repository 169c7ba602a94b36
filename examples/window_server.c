/* A server that exposes a window and sleeps while clients come and go. The window holds the next ticket number. Each
 * client is a job of its own, and draws its tickets while the server is outside MPI. A client that dies, even with the
 * window locked, costs the server nothing. The jobs share only the file with the port name.
 *
 *   mpicc window_server.c -o window_server && mpicc window_client.c -o window_client
 *   ./window_server port.txt 3 &
 *   ./window_client port.txt && ./window_client port.txt && mpiexec -n 4 ./window_client port.txt
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

/* Readers must never see half a name. */
static void write_port(const char *port, const char *path)
{
    char draft[FILENAME_MAX];

    snprintf(draft, sizeof draft, "%s.new", path);
    FILE *file = fopen(draft, "w");
    if (!file || fprintf(file, "%s\n", port) < 0 || fclose(file) != 0 || rename(draft, path) != 0) {
        perror(path);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

/* The client enters the barrier when it is done. Its locks and operations do not wait for these naps to end. */
static int sleep_until_done(MPI_Comm both)
{
    MPI_Request request;
    int is_done = 0, error = MPI_Ibarrier(both, &request);

    while (error == MPI_SUCCESS && !is_done) {
        thrd_sleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
        error = MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    }
    return error;
}

static int serve(MPI_Comm client, long *next_ticket)
{
    MPI_Comm both;
    MPI_Win window;
    int error = MPI_Intercomm_merge(client, 0, &both);

    if (error != MPI_SUCCESS)
        return error;
    error = MPI_Win_create(next_ticket, sizeof *next_ticket, 1, MPI_INFO_NULL, both, &window);
    if (error == MPI_SUCCESS) {
        MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
        error = sleep_until_done(both);
        MPI_Win_free(&window);
    }
    MPI_Comm_disconnect(&both);
    return error;
}

int main(int count, char **arguments)
{
    char port[MPI_MAX_PORT_NAME], text[MPI_MAX_ERROR_STRING];
    long next_ticket = 0;

    if (count != 3) {
        fputs("usage: window_server PORT_FILE CLIENTS\n", stderr);
        return 2;
    }
    MPI_Init(NULL, NULL);
    MPI_Open_port(MPI_INFO_NULL, port);
    write_port(port, arguments[1]);
    for (long left = strtol(arguments[2], NULL, 10); left > 0; left--) {
        MPI_Comm client;

        MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &client);
        MPI_Comm_set_errhandler(client, MPI_ERRORS_RETURN);
        int error = serve(client, &next_ticket);
        if (error != MPI_SUCCESS) {
            MPI_Error_string(error, text, &(int){0});
            printf("lost a client: %s\n", text);
        }
        MPI_Comm_disconnect(&client);
    }
    remove(arguments[1]);
    MPI_Close_port(port);
    printf("%ld tickets were drawn\n", next_ticket);
    return MPI_Finalize();
}
