#include "progress/jobs/sockets.h"

#include "support/local_socket.h"

#include <string.h>

/* Probes pass while nothing else does, so a dead host is always noticed. */
const struct keepalive control_keepalive = {2, 2, CONTROL_PATIENCE_SECONDS};

bool host_list_interfaces(struct listener_address *address)
{
    struct interface interfaces[LISTENER_INTERFACES_MAX];
    int count = host_interfaces(interfaces, LISTENER_INTERFACES_MAX);

    address->interface_count = 0;
    for (int i = 0; i < count; i++)
        memcpy(address->interfaces[address->interface_count++], interfaces[i].ip, IP_SIZE);
    return count >= 0;
}

bool interface_is_own(const unsigned char interface[IP_SIZE], const struct listener_address *own)
{
    for (uint32_t i = 0; i < own->interface_count; i++)
        if (memcmp(interface, own->interfaces[i], IP_SIZE) == 0)
            return true;
    return ip_is_loopback(interface);
}

int socket_listen_locally(uint64_t token)
{
    return local_socket_open(token, "door", SOCK_STREAM | SOCK_NONBLOCK);
}

int socket_dial_locally(uint64_t token)
{
    return local_socket_dial(token, "door", SOCK_STREAM | SOCK_NONBLOCK);
}
