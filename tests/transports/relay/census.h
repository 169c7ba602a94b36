/* Who has a network endpoint, by what the kernel says: over TCP, each endpoint listens on a socket. */
#ifndef TESTS_TRANSPORTS_RELAY_CENSUS_H
#define TESTS_TRANSPORTS_RELAY_CENSUS_H

#include "tests/harness/check.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

/* A library's endpoint is bound to the address of its device. A listener for other jobs is bound to all, as an endpoint
 * of tcp is, but lets the kernel give up within a minute. */
static inline bool is_endpoint(int descriptor)
{
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } address = {.six = {0}};
    int listens = 0, patience = 0;

    if (getsockname(descriptor, &address.any, &(socklen_t){sizeof address}) != 0 ||
        getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){sizeof listens}) != 0 || !listens)
        return false;
    if (getsockopt(descriptor, IPPROTO_TCP, TCP_USER_TIMEOUT, &patience, &(socklen_t){sizeof patience}) == 0 &&
        patience > 60000)
        return true;
    if (address.any.sa_family == AF_INET6)
        return !IN6_IS_ADDR_UNSPECIFIED(&address.six.sin6_addr);
    return address.any.sa_family == AF_INET && address.four.sin_addr.s_addr != htonl(INADDR_ANY);
}

static inline bool has_endpoint(void)
{
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        if (is_endpoint(descriptor))
            return true;
    return false;
}

/* Collective over the world. */
static inline int endpoints_on_node(void)
{
    MPI_Comm node = node_comm();
    int count = has_endpoint();

    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, node);
    MPI_Comm_free(&node);
    return count;
}

#endif
