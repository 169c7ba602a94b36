/* A test here is a server that starts itself again as each of its clients, under the mpiexec that its first argument
 * names. A client's arguments are "client", the port and a number that tells it what to do. */
#ifndef TESTS_DYNAMIC_LOSS_CLIENTS_H
#define TESTS_DYNAMIC_LOSS_CLIENTS_H

#include "tests/harness/check.h"

#include <fcntl.h>
#include <minimpi/minimpi.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK_ABORTED(call) CHECK_ERROR(call, MPI_ERR_PROC_ABORTED, "connected job")

struct visit {
    MPI_Comm inter, merged; /* the server's ranks come first */
    pid_t launcher;
};

static char **arguments;
static char port[MPI_MAX_PORT_NAME];
static bool is_client;

/* Returns a client's number. */
static inline long begin(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    return_errors();
    CHECK(argc >= 2);
    arguments = argv;
    is_client = argc == 4 && strcmp(argv[1], "client") == 0;
    if (is_client)
        snprintf(port, sizeof port, "%s", argv[2]);
    else if (rank_in(MPI_COMM_WORLD) == 0)
        CHECK_EQUAL(MPI_Open_port(MPI_INFO_NULL, port), MPI_SUCCESS);
    return is_client ? strtol(argv[3], NULL, 10) : 0;
}

/* Its launcher's complaint about the death is expected, and is not shown unless TEST_VERBOSE is set. */
static inline pid_t launch_client(int ranks, long number)
{
    char ranks_text[16], number_text[32];
    char *words[] = {arguments[1], "-n", ranks_text, arguments[0], "client", port, number_text, NULL};
    posix_spawn_file_actions_t actions;
    pid_t launcher;

    snprintf(ranks_text, sizeof ranks_text, "%d", ranks);
    snprintf(number_text, sizeof number_text, "%ld", number);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!getenv("TEST_VERBOSE"))
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    CHECK_EQUAL(posix_spawn(&launcher, words[0], &actions, NULL, words, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    return launcher;
}

/* For both sides. Nobody dies before every process has merged. */
static inline struct visit visit_begin(int client_ranks, long number)
{
    struct visit visit = {.launcher = 0};

    if (!is_client && rank_in(MPI_COMM_WORLD) == 0)
        visit.launcher = launch_client(client_ranks, number);
    CHECK_EQUAL((is_client ? MPI_Comm_connect : MPI_Comm_accept)(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &visit.inter),
                MPI_SUCCESS);
    CHECK_EQUAL(MPI_Intercomm_merge(visit.inter, is_client, &visit.merged), MPI_SUCCESS);
    return visit;
}

/* Returns in a client only when the whole server has come here. Unlike a barrier, a death afterwards cannot fail it. */
static inline void let_client_go(const struct visit *visit)
{
    CHECK_EQUAL(MPI_Barrier(MPI_COMM_WORLD), MPI_SUCCESS);
    if (rank_in(MPI_COMM_WORLD) == 0 && is_client)
        CHECK_EQUAL(MPI_Recv(NULL, 0, MPI_BYTE, 0, 999, visit->inter, MPI_STATUS_IGNORE), MPI_SUCCESS);
    else if (rank_in(MPI_COMM_WORLD) == 0)
        CHECK_EQUAL(MPI_Send(NULL, 0, MPI_BYTE, 0, 999, visit->inter), MPI_SUCCESS);
    if (is_client)
        MPI_Barrier(MPI_COMM_WORLD);
}

/* For the server. `signal` has ended the client, or is 0 if that must have succeeded. */
static inline void visit_end(struct visit *visit, int signal)
{
    int status;

    CHECK_EQUAL(MPI_Comm_free(&visit->merged), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Comm_disconnect(&visit->inter), MPI_SUCCESS);
    CHECK(visit->inter == MPI_COMM_NULL);
    CHECK_EQUAL(MPI_Barrier(MPI_COMM_WORLD), MPI_SUCCESS);
    if (!visit->launcher)
        return;
    CHECK_EQUAL(waitpid(visit->launcher, &status, 0), visit->launcher);
    CHECK(WIFEXITED(status));
    /* A rank that relays through the dead one may end the client's job, with 1, before its launcher does. */
    if (!signal || !getenv("MINIMPI_MAX_CONTEXTS") || WEXITSTATUS(status) != 1)
        CHECK_EQUAL(WEXITSTATUS(status), signal ? 128 + signal : 0);
}

static inline MPI_Count counter(int number)
{
    MPI_Count value;

    MPIX_Counter_read(number, &value);
    return value;
}

#endif
