/* Notices a host that has fallen silent, over TCP. The kernel would go on sending to it for a quarter of an hour, and
 * would never tell a process that only waits.
 *
 * TCP_USER_TIMEOUT would also end the connection to a process that is merely stopped, once its window is full. So idle
 * connections are probed, and now and then each is asked whether the other kernel still answers. */
#include "support/clock.h"
#include "support/system.h"
#include "transports/net/internal.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>

enum {
    IDLE_SECONDS = 10, /* before the first probe */
    PROBE_SECONDS = 3, /* between probes, and between our looks */
    PROBES_MAX = 23,   /* so that the kernel gives up after we do; it also marks a socket as the provider's */
    UNANSWERED_MIN = 3,
};

enum hearing { UNKNOWN, HEARD, SILENT };

/* An IPv4 or IPv6 address. */
struct host {
    unsigned char bytes[sizeof(struct in6_addr)];
    size_t size;
};

static atomic_int last_descriptor; /* of the provider's sockets, which its own threads open too */

void net_adopt_socket(int descriptor)
{
    static const int options[][3] = {{IPPROTO_TCP, TCP_KEEPIDLE, IDLE_SECONDS},
                                     {IPPROTO_TCP, TCP_KEEPINTVL, PROBE_SECONDS},
                                     {IPPROTO_TCP, TCP_KEEPCNT, PROBES_MAX},
                                     {SOL_SOCKET, SO_KEEPALIVE, true}};

    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (setsockopt(descriptor, options[i][0], options[i][1], &options[i][2], sizeof(int)) != 0)
            return;
    for (int last = last_descriptor; last < descriptor;)
        atomic_compare_exchange_weak(&last_descriptor, &last, descriptor);
}

static void set_timer(struct net *net)
{
    net->next_look = clock_now() + PROBE_SECONDS * SECOND;
    net_timer_set(net->silence_timer, net->next_look);
}

int net_silence_open(struct net *net)
{
    return net_timer_open(net, &net->silence_timer);
}

void net_silence_close(struct net *net)
{
    descriptor_close(&net->silence_timer);
}

void net_silence_start(struct net *net)
{
    if (!net->next_look && net->port->fit == MINIMPI_FIT_SOCKETS)
        set_timer(net);
}

static bool find_other_end(int descriptor, struct host *host)
{
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } address = {0};

    if (getpeername(descriptor, &address.any, &(socklen_t){sizeof address}) != 0)
        return false;

    bool is_four = address.any.sa_family == AF_INET;
    *host = (struct host){.size = is_four ? sizeof address.four.sin_addr : sizeof address.six.sin6_addr};
    memcpy(host->bytes, is_four ? (void *)&address.four.sin_addr : &address.six.sin6_addr, host->size);
    return true;
}

static bool is_adopted(int descriptor)
{
    int probes;

    return getsockopt(descriptor, IPPROTO_TCP, TCP_KEEPCNT, &probes, &(socklen_t){sizeof probes}) == 0 &&
           probes == PROBES_MAX;
}

/* The probes of a full window are minutes apart, so a long quiet alone proves nothing. */
static enum hearing hearing_on(int descriptor)
{
    struct tcp_info info;

    if (getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) != 0 ||
        info.tcpi_state != TCP_ESTABLISHED)
        return UNKNOWN;
    if (MIN(info.tcpi_last_ack_recv, info.tcpi_last_data_recv) < NET_SILENCE_SECONDS * 1000)
        return HEARD;
    return MAX(info.tcpi_retransmits, info.tcpi_probes) >= UNANSWERED_MIN && is_adopted(descriptor) ? SILENT : UNKNOWN;
}

/* A silent connection may be left from before the host was restarted. */
static bool is_heard(const struct host *host)
{
    struct host other;

    for (int descriptor = 0; descriptor <= last_descriptor; descriptor++)
        if (hearing_on(descriptor) == HEARD && find_other_end(descriptor, &other) &&
            memcmp(&other, host, sizeof other) == 0)
            return true;
    return false;
}

/* The providers' addresses have formats of their own, but each holds the host's as it is. */
static void lose_peers_on(const struct net *net, const struct host *host)
{
    unsigned char address[MINIMPI_ADDRESS_MAX];
    char cause[64];
    size_t size;

    snprintf(cause, sizeof cause, "its host has not answered for %d seconds", NET_SILENCE_SECONDS);
    LIST_EACH (link, &net->peers) {
        struct net_peer *peer = CONTAINER_OF(link, struct net_peer, known);

        if (peer->is_reached && !peer->is_lost && net->host->find_address(peer->name, address, &size) == 0 &&
            memmem(address, size, host->bytes, host->size))
            net_lose(peer, cause);
    }
}

void net_check_silence(struct net *net)
{
    struct host host;

    if (clock_now() < net->next_look)
        return;
    set_timer(net);
    for (int descriptor = 0; descriptor <= last_descriptor; descriptor++)
        if (hearing_on(descriptor) == SILENT && find_other_end(descriptor, &host) && !is_heard(&host))
            lose_peers_on(net, &host);
}
