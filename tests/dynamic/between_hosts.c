/* Usage: cluster 2 between_hosts strangers|vanishing. The server runs on the head, and its client on the second host.
 *   strangers  a flood, garbage, bad names and dead addresses keep nobody out
 *   vanishing  the hosts are cut off from each other: a queued connect and a receive both fail */
#include "tests/dynamic/jobs.h"

#include <arpa/inet.h>
#include <sys/socket.h>

enum { FLOOD = 300, GREETING_SIZE = 40 };

/* What follows the addresses. */
static const char *tail_of(const char *port)
{
    return strchr(port, '-');
}

static int dial_head(const char *port)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)strtol(tail_of(port) + 1, NULL, 10)), {0}, {0}};
    int connection = socket(AF_INET, SOCK_STREAM, 0);

    CHECK_EQUAL(inet_pton(AF_INET, getenv("HEAD"), &address.sin_addr), 1);
    CHECK_EQUAL(connect(connection, (struct sockaddr *)&address, sizeof address), 0);
    return connection;
}

/* Reads until the other end hangs up. */
static void expect_greetings(int connection, int count)
{
    char bytes[4 * GREETING_SIZE];

    CHECK_EQUAL(recv(connection, bytes, sizeof bytes, MSG_WAITALL), count * GREETING_SIZE);
    close(connection);
}

static int connect_by(const char *addresses, const char *port, MPI_Comm *inter)
{
    char name[MPI_MAX_PORT_NAME];

    snprintf(name, sizeof name, "minimpi2%s%s", addresses, tail_of(port));
    return MPI_Comm_connect(name, MPI_INFO_NULL, 0, MPI_COMM_SELF, inter);
}

static void try_bad_names(const char *port)
{
    char name[MPI_MAX_PORT_NAME];
    int length = snprintf(name, sizeof name, "%s", port);
    MPI_Comm inter;

    name[length - 1] = name[length - 1] == '0' ? '1' : '0';
    CHECK_ERROR(connect_by("+10.77.0.1+10.77.0.254", name, &inter), MPI_ERR_PORT,
                "the secret is wrong (at 10.77.0.254");
    CHECK_ERROR(connect_by("+10.77.0.1", port, &inter), MPI_ERR_PORT, "it is closed");
    CHECK_ERROR(connect_by("+10.78.0.1", port, &inter), MPI_ERR_PORT, "unreachable");
    CHECK_ERROR(connect_by("+127.0.0.1+10.77.0.2+::1", port, &inter), MPI_ERR_PORT, "no address that leads away");
}

static void run_stranger(const char *port)
{
    int silent[FLOOD], noisy = dial_head(port);
    MPI_Comm inter;

    CHECK_EQUAL(write(noisy, "GET /", 5), 5);
    expect_greetings(noisy, 2);
    try_bad_names(port);
    for (int i = 0; i < FLOOD; i++)
        silent[i] = dial_head(port);
    /* The first address has no host, and the third is the second again. */
    CHECK_EQUAL(connect_by("+10.77.0.99+10.77.0.254+10.77.0.254", port, &inter), MPI_SUCCESS);
    expect_greetings(silent[0], 1);
    check_all_pairs(inter, 8);
    MPI_Comm_disconnect(&inter);
}

static void serve_stranger(const char *port)
{
    pid_t job = job_start(0, "stranger", port);
    MPI_Info info = info_with("timeout", "0");
    MPI_Comm inter;

    /* TCP would hide who is calling, so this host's own processes get no challenge there. */
    expect_greetings(dial_head(port), 1);
    CHECK_EQUAL(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter), MPI_SUCCESS);
    check_all_pairs(inter, 8);
    MPI_Comm_disconnect(&inter);
    job_await(job);
    CHECK_ERROR(MPI_Comm_accept(port, info, 0, MPI_COMM_SELF, &inter), MPI_ERR_PORT, "no client came");
    MPI_Info_free(&info);
}

static void run_vanishing(const char *port)
{
    MPI_Comm inter = connect_to(port, MPI_COMM_SELF), second;

    check_all_pairs(inter, 8);
    MPI_Send(NULL, 0, MPI_BYTE, 0, 1, inter);
    CHECK_ERROR(MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &second), MPI_ERR_PORT, "cannot connect");
    CHECK_EQUAL(MPI_Comm_disconnect(&inter), MPI_SUCCESS);
}

static void serve_vanishing(const char *port)
{
    char *cut[] = {"ip", "link", "set", "port2", "nomaster", NULL};
    pid_t job = job_start(0, "vanishing_client", port), command;
    MPI_Comm inter;

    CHECK_EQUAL(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter), MPI_SUCCESS);
    check_all_pairs(inter, 8);
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 1, inter, MPI_STATUS_IGNORE); /* the client needs the link no more */
    sleep_milliseconds(300);
    CHECK_EQUAL(posix_spawnp(&command, cut[0], NULL, NULL, cut, environ), 0);
    job_await(command);
    double start = MPI_Wtime();
    CHECK_ERROR(MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, inter, MPI_STATUS_IGNORE), MPI_ERR_PROC_ABORTED, "connected job");
    printf("the receive failed after %.1f s\n", MPI_Wtime() - start);
    CHECK_EQUAL(MPI_Comm_disconnect(&inter), MPI_SUCCESS);
    job_await(job);
}

int main(int count, char **arguments)
{
    char port[MPI_MAX_PORT_NAME];

    CHECK(count >= 2 && getenv("HEAD"));
    MPI_Init(NULL, NULL);
    return_errors();
    if (count == 2) {
        MPI_Open_port(MPI_INFO_NULL, port);
        (has_role(arguments, "strangers") ? serve_stranger : serve_vanishing)(port);
    } else {
        (has_role(arguments, "stranger") ? run_stranger : run_vanishing)(arguments[2]);
    }
    return MPI_Finalize();
}
