/* Connections that have proved the secret, and noticing a host that has fallen silent.
 *
 * The kernel's own limit would also end the connection to a process that is merely stopped, once its window is full.
 * So it is told to keep trying and to probe idle connections, and now and then each is asked whether the other kernel
 * still answers. */
#include "transports/tcp/tcp.h"

#include "support/clock.h"
#include "support/system.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#ifndef TCP_RTO_MAX_MS
#define TCP_RTO_MAX_MS 44
#endif

enum { UNANSWERED_MIN = 3, KERNEL_PATIENCE_SECONDS = 12 * 24 * 3600 };

void connections_open(struct tcp *tcp)
{
    int seconds = (int)(net_report_time(&tcp->net) / SECOND);

    tcp->keepalive = (struct keepalive){MAX(seconds / 3, 1), MAX(seconds / 12, 1), KERNEL_PATIENCE_SECONDS};
    tcp->next_look = NEVER;
}

static void plan_look(struct tcp *tcp, uint64_t now)
{
    tcp->next_look = now + (uint64_t)tcp->keepalive.probe_seconds * SECOND;
}

void connection_start(struct tcp_endpoint *endpoint, int socket)
{
    struct tcp *tcp = tcp_of(endpoint);

    dialling_end(endpoint);
    endpoint->socket = socket;
    endpoint->state = CONNECTED;
    endpoint->base.trouble = NULL; /* a peer that cannot be dialled may still dial */
    net_reached(&endpoint->base);
    if (!readiness_watch(endpoint)) {
        net_lose(&endpoint->base, resource_error(errno));
        return;
    }
    /* Before Linux 6.15 this is refused, and the pauses between retransmissions grow to two minutes. */
    setsockopt(socket, IPPROTO_TCP, TCP_RTO_MAX_MS, &(int){tcp->keepalive.probe_seconds * 1000}, sizeof(int));
    /* Nothing is owed when a connection is closed. The kernel would else be as patient with it after our end. */
    setsockopt(socket, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = true}, sizeof(struct linger));
    if (tcp->next_look == NEVER)
        plan_look(tcp, clock_now());
    tcp_review_at(tcp, tcp->next_look);
    output_resume(endpoint);
}

void connection_close(struct tcp_endpoint *endpoint)
{
    if (endpoint->state == CONNECTED) {
        readiness_forget(endpoint);
        socket_hang_up(endpoint->socket);
    }
    endpoint->state = ENDED;
    dialling_end(endpoint);
    input_drop(&endpoint->input);
    output_drop(endpoint);
}

void connection_fail(struct tcp_endpoint *endpoint, const char *cause)
{
    connection_close(endpoint);
    net_suspect(&endpoint->base, cause);
}

/* A long quiet alone proves nothing: this host may have been asleep, and the probes of a full window are far apart. */
static uint64_t silence_on(int socket)
{
    struct tcp_info info;

    if (getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) != 0 ||
        MAX(info.tcpi_retransmits, info.tcpi_probes) < UNANSWERED_MIN)
        return 0;
    return MIN(info.tcpi_last_ack_recv, info.tcpi_last_data_recv) * MILLISECOND;
}

/* The processes of other jobs are watched through their control connections. */
void connections_review(struct tcp *tcp, uint64_t now)
{
    if (now >= tcp->next_look) {
        tcp->next_look = NEVER;
        LIST_EACH (link, &tcp->net.peers) {
            struct tcp_endpoint *endpoint = CONTAINER_OF(link, struct tcp_endpoint, base.known);

            if (endpoint->state == CONNECTED && !endpoint->base.is_foreign) {
                plan_look(tcp, now);
                net_note_silence(&endpoint->base, silence_on(endpoint->socket));
            }
        }
    }
    tcp_review_at(tcp, tcp->next_look);
}
