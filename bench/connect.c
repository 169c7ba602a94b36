/* Connecting to a server that was started separately. */
#include "bench.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CLIENTS = 101 };

int run_client(const char *port)
{
    MPI_Comm server;

    MPI_Init(NULL, NULL);
    double time = now();
    MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &server);
    MPI_Comm_disconnect(&server);
    time = now() - time;
    require(write(STDOUT_FILENO, &time, sizeof time) == sizeof time, "cannot report the time");
    return MPI_Finalize();
}

/* The environment without what would make a client take itself for a rank of this job. */
static char **environment_of_client(void)
{
    size_t count = 0, kept = 0;

    while (environ[count])
        count++;
    char **variables = allocate((count + 1) * sizeof *variables);
    for (size_t i = 0; i < count; i++)
        if (strncmp(environ[i], "PMI", strlen("PMI")) != 0 &&
            strncmp(environ[i], "MPI_LOCAL", strlen("MPI_LOCAL")) != 0)
            variables[kept++] = environ[i];
    variables[kept] = NULL;
    return variables;
}

static double serve_client(char *port, char **environment)
{
    char *arguments[] = {"/proc/self/exe", "--client", port, NULL};
    posix_spawn_file_actions_t actions;
    MPI_Comm client;
    pid_t process;
    double time;
    int ends[2], status;

    require(pipe(ends) == 0 && posix_spawn_file_actions_init(&actions) == 0 &&
                posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) == 0 &&
                posix_spawn(&process, arguments[0], &actions, NULL, arguments, environment) == 0,
            "cannot start a client");
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &client);
    MPI_Comm_disconnect(&client);
    require(read(ends[0], &time, sizeof time) == sizeof time && waitpid(process, &status, 0) == process && status == 0,
            "a client has failed");
    close(ends[0]);
    return time;
}

/* Each client is a new process, so its time includes all that a first connection has to set up. */
static double connect_and_disconnect(void)
{
    char port[MPI_MAX_PORT_NAME], **environment = environment_of_client();
    double times[CLIENTS] = {0};

    if (rank == 0) {
        MPI_Open_port(MPI_INFO_NULL, port);
        for (int i = 0; i < CLIENTS; i++)
            times[i] = serve_client(port, environment);
        MPI_Close_port(port);
    }
    free(environment);
    return 1e9 * median(times, CLIENTS);
}

const struct row connect_rows[] = {
    {"connect", "a new job's Comm_connect and Comm_disconnect, to a server on its host", .flags = ROW_OWN_JOB,
     .once = connect_and_disconnect, "ns"},
    {0},
};
