#include "transports/contexts/desk.h"

#include "support/descriptor.h"
#include "support/local_socket.h"
#include "support/system.h"

#include <errno.h>
#include <unistd.h>

int desk_open(uint64_t name)
{
    struct sockaddr_un address;
    socklen_t size = local_socket_address(name, "desk", &address);
    int desk = NEW_DESCRIPTOR(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));

    if (desk >= 0 && (bind(desk, (struct sockaddr *)&address, size) != 0 || listen(desk, SOMAXCONN) != 0))
        descriptor_close(&desk);
    return desk;
}

void desk_close(int *desk)
{
    if (*desk >= 0)
        shutdown(*desk, SHUT_RDWR); /* a forked child may have a copy */
    descriptor_close(desk);
}

static bool exchange(int connection, uint32_t rank, int memory, struct lease *lease)
{
    if (!local_socket_is_of_same_user(connection)) {
        errno = EACCES;
        return false;
    }
    if (local_socket_send(connection, &rank, sizeof rank, memory, 0) < 0)
        return false;

    ssize_t size = TEMP_FAILURE_RETRY(recv(connection, lease, sizeof *lease, 0));
    if (size >= 0 && size != sizeof *lease)
        errno = ECONNRESET;
    return size == sizeof *lease;
}

int desk_call(uint64_t name, uint32_t rank, int memory, struct lease *lease)
{
    struct sockaddr_un address;
    socklen_t size = local_socket_address(name, "desk", &address);
    int connection = NEW_DESCRIPTOR(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));

    if (connection >= 0 && (TEMP_FAILURE_RETRY(connect(connection, (struct sockaddr *)&address, size)) != 0 ||
                            !exchange(connection, rank, memory, lease)))
        descriptor_close(&connection);
    return connection;
}

bool desk_has_owner(uint64_t name)
{
    struct lease lease;
    int connection = desk_call(name, 0, -1, &lease);

    return connection >= 0 && close(connection) == 0;
}

int desk_accept(int desk)
{
    int connection = NEW_DESCRIPTOR(accept4(desk, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));

    if (connection >= 0 && !local_socket_is_of_same_user(connection)) {
        descriptor_close(&connection);
        errno = EACCES;
    }
    return connection;
}

bool desk_hear(int connection, uint32_t *rank, int *memory)
{
    *memory = -1;
    return local_socket_receive(connection, rank, sizeof *rank, memory, MSG_DONTWAIT) == sizeof *rank;
}

void desk_answer(int connection, const struct lease *lease)
{
    /* The caller would otherwise wait for ever. */
    if (local_socket_send(connection, lease, sizeof *lease, -1, MSG_DONTWAIT) < 0)
        shutdown(connection, SHUT_RDWR);
}
