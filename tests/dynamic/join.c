/* MPI_Comm_join connects the processes at the ends of a socket, and leaves the socket as it found it. */
#include "tests/dynamic/jobs.h"

#include <fcntl.h>
#include <sys/socket.h>

static void join_and_talk(int socket)
{
    MPI_Comm inter;
    char byte;

    CHECK_EQUAL(MPI_Comm_join(socket, &inter), MPI_SUCCESS);
    CHECK_EQUAL(write(socket, "x", 1), 1);
    CHECK(size_of(inter) == 1 && remote_size_of(inter) == 1);
    check_all_pairs(inter, 100000);
    CHECK_EQUAL(MPI_Comm_disconnect(&inter), MPI_SUCCESS);
    CHECK(!(fcntl(socket, F_GETFL) & O_NONBLOCK));
    CHECK(read(socket, &byte, 1) == 1 && byte == 'x');
}

static void test_bad_sockets(void)
{
    MPI_Comm inter;
    int ends[2];

    CHECK_ERROR(MPI_Comm_join(-1, &inter), MPI_ERR_ARG, "fd is -1");
    CHECK_EQUAL(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends), 0);
    CHECK_ERROR(MPI_Comm_join(ends[0], &inter), MPI_ERR_ARG, "SOCK_STREAM");
    close(ends[0]);
    close(ends[1]);
    CHECK_EQUAL(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    CHECK_EQUAL(write(ends[1], "hello", 5), 5);
    CHECK_ERROR(MPI_Comm_join(ends[0], &inter), MPI_ERR_OTHER, "is not from minimpi's MPI_Comm_join");
    close(ends[1]);
    CHECK_ERROR(MPI_Comm_join(ends[0], &inter), MPI_ERR_OTHER, "fails");
    CHECK(inter == MPI_COMM_NULL);
    close(ends[0]);
}

int main(void)
{
    MPI_Comm inter;
    int ends[2];

    CHECK_EQUAL(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    pid_t child = fork();
    int socket = ends[child == 0];
    close(ends[child != 0]);
    MPI_Init(NULL, NULL);
    return_errors();
    join_and_talk(socket);
    CHECK_ERROR(MPI_Comm_join(socket, child ? &inter : NULL), MPI_ERR_ARG, "intercomm is NULL");
    join_and_talk(socket);
    test_bad_sockets();
    job_await(child);
    return MPI_Finalize();
}
