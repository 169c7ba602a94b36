/* Bad ports and arguments give an error with its cause on every rank, and leave everything usable. */
#include "tests/dynamic/jobs.h"

static MPI_Comm inter;

static int try_connect(const char *port, MPI_Info info)
{
    inter = MPI_COMM_WORLD;
    int error = MPI_Comm_connect(rank_in(MPI_COMM_WORLD) == 0 ? port : NULL, info, 0, MPI_COMM_WORLD, &inter);
    CHECK(inter == MPI_COMM_NULL);
    return error;
}

static int try_accept(const char *port, MPI_Info info)
{
    return MPI_Comm_accept(port, info, 0, MPI_COMM_WORLD, &inter);
}

static void test_malformed_names(const char *port)
{
    char name[2 * MPI_MAX_PORT_NAME];

    CHECK_ERROR(try_connect(NULL, MPI_INFO_NULL), MPI_ERR_PORT, "port_name is NULL");
    CHECK_ERROR(try_connect(" \r\n", MPI_INFO_NULL), MPI_ERR_PORT, "port_name is empty");
    CHECK_ERROR(try_connect("tag#0$port#1$", MPI_INFO_NULL), MPI_ERR_PORT,
                "\"tag#0$port#1$\", which does not come from");
    for (int length = (int)strlen("minimpi2"); length < (int)strlen(port) && length < 60; length++) {
        snprintf(name, sizeof name, "%.*s", length, port);
        CHECK_ERROR(try_connect(name, MPI_INFO_NULL), MPI_ERR_PORT, "cut short");
    }
    snprintf(name, sizeof name, "%.*s", (int)strlen(port) - 1, port);
    CHECK_ERROR(try_connect(name, MPI_INFO_NULL), MPI_ERR_PORT, "cut short");
    snprintf(name, sizeof name, "%s0", port);
    CHECK_ERROR(try_connect(name, MPI_INFO_NULL), MPI_ERR_PORT, "damaged");
    snprintf(name, sizeof name, "minimpi99%s", port + strlen("minimpi2"));
    CHECK_ERROR(try_connect(name, MPI_INFO_NULL), MPI_ERR_PORT, "another wire version");
    memset(name, 'x', sizeof name - 1);
    name[sizeof name - 1] = '\0';
    CHECK_ERROR(try_connect(name, MPI_INFO_NULL), MPI_ERR_PORT, "xxx...");
}

static void test_wrong_secret(const char *port)
{
    char name[MPI_MAX_PORT_NAME], text[MPI_MAX_ERROR_STRING];
    int length = snprintf(name, sizeof name, "%s", port);

    name[length - 1] = name[length - 1] == '0' ? '1' : '0';
    int error = try_connect(name, MPI_INFO_NULL);
    CHECK_ERROR(error, MPI_ERR_PORT, "the secret is wrong");
    MPI_Error_string(error, text, &length);
    CHECK(!strstr(text, strrchr(name, '-')));
    CHECK_ERROR(try_accept(name, MPI_INFO_NULL), MPI_ERR_PORT, "no such port");
    CHECK_ERROR(MPI_Close_port(name), MPI_ERR_PORT, "no such port");
}

static void test_timeouts(const char *port)
{
    const char *bad[] = {"soon", "-1", "1e3", ".", "1,5"};
    MPI_Info info = info_with("timeout", " 0.05 ");
    double start = MPI_Wtime();

    CHECK_ERROR(try_accept(port, info), MPI_ERR_PORT, "no client came before the timeout");
    CHECK(MPI_Wtime() - start >= 0.05 || rank_in(MPI_COMM_WORLD) != 0);
    CHECK_ERROR(try_connect(port, info), MPI_ERR_PORT, "did not accept before the timeout");
    /* The client that has given up is not taken for one that waits. */
    MPI_Info_set(info, "timeout", "0");
    CHECK_ERROR(try_accept(port, info), MPI_ERR_PORT, "no client came");
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        MPI_Info_set(info, "timeout", bad[i]);
        CHECK_ERROR(try_accept(port, info), MPI_ERR_INFO_VALUE, bad[i]);
    }
    MPI_Info_free(&info);
}

static void test_arguments(const char *port)
{
    int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);

    CHECK_ERROR(MPI_Open_port(MPI_INFO_NULL, NULL), MPI_ERR_ARG, "port_name is NULL");
    CHECK_ERROR(MPI_Close_port(NULL), MPI_ERR_PORT, "port_name is NULL");
    CHECK_ERROR(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_NULL, &inter), MPI_ERR_COMM, "comm");
    CHECK_ERROR(MPI_Comm_accept(port, MPI_INFO_NULL, size, MPI_COMM_WORLD, &inter), MPI_ERR_ROOT, "root is");
    CHECK_ERROR(MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, rank == size - 1 ? NULL : &inter), MPI_ERR_ARG,
                "newcomm is NULL");
    if (size > 1)
        CHECK_ERROR(MPI_Comm_connect(port, MPI_INFO_NULL, rank, MPI_COMM_WORLD, &inter), MPI_ERR_ARG, "differ in root");
}

int main(void)
{
    char port[MPI_MAX_PORT_NAME];

    MPI_Init(NULL, NULL);
    return_errors();
    if (rank_in(MPI_COMM_WORLD) == 0)
        MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Bcast(port, sizeof port, MPI_CHAR, 0, MPI_COMM_WORLD);
    CHECK_EQUAL(strspn(port, "abcdefghijklmnopqrstuvwxyz0123456789+-.:"), strlen(port));
    test_malformed_names(port);
    test_wrong_secret(port);
    test_timeouts(port);
    test_arguments(port);
    if (rank_in(MPI_COMM_WORLD) == 0)
        CHECK_EQUAL(MPI_Close_port(port), MPI_SUCCESS);
    CHECK_ERROR(MPI_Close_port(port), MPI_ERR_PORT, "no such port");
    CHECK_ERROR(try_connect(port, MPI_INFO_NULL), MPI_ERR_PORT, "it is closed");
    /* Finalize closes this one. */
    MPI_Open_port(MPI_INFO_NULL, port);
    return MPI_Finalize();
}
