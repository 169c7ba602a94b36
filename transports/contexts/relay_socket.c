#include "transports/contexts/relay_socket.h"

#include "support/descriptor.h"
#include "support/local_socket.h"
#include "support/system.h"

#include <errno.h>
#include <unistd.h>

int relay_socket_open(uint64_t name)
{
    return local_socket_open(name, "relay", SOCK_SEQPACKET | SOCK_NONBLOCK);
}

void relay_socket_close(int *relay_socket)
{
    if (*relay_socket >= 0)
        shutdown(*relay_socket, SHUT_RDWR); /* a forked child may have a copy */
    descriptor_close(relay_socket);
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

int relay_socket_call(uint64_t name, uint32_t rank, int memory, struct lease *lease)
{
    int connection = local_socket_dial(name, "relay", SOCK_SEQPACKET);

    if (connection >= 0 && !exchange(connection, rank, memory, lease))
        descriptor_close(&connection);
    return connection;
}

bool relay_socket_has_owner(uint64_t name)
{
    struct lease lease;
    int connection = relay_socket_call(name, 0, -1, &lease);

    return connection >= 0 && close(connection) == 0;
}

int relay_socket_accept(int relay_socket)
{
    int connection = NEW_DESCRIPTOR(accept4(relay_socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));

    if (connection >= 0 && !local_socket_is_of_same_user(connection)) {
        descriptor_close(&connection);
        errno = EACCES;
    }
    return connection;
}

bool relay_socket_hear(int connection, uint32_t *rank, int *memory)
{
    *memory = -1;
    return local_socket_receive(connection, rank, sizeof *rank, memory, MSG_DONTWAIT) == sizeof *rank;
}

void relay_socket_answer(int connection, const struct lease *lease)
{
    /* The caller would otherwise wait for ever. */
    if (local_socket_send(connection, lease, sizeof *lease, -1, MSG_DONTWAIT) < 0)
        shutdown(connection, SHUT_RDWR);
}
