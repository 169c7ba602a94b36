/* Opening and closing, polling, and the transport's table. */
#include "transports/tcp/tcp.h"

#include "support/clock.h"
#include "support/descriptor.h"
#include "support/system.h"
#include "transports/builtin.h"

#include <errno.h>
#include <stdlib.h>

enum { HANDSHAKES_PER_POLL = 8, PAYLOAD_STEP = 256 << 10 };

void *tcp_reallocate(const struct tcp *tcp, void *memory, size_t size)
{
    return require_memory(tcp->net.host, realloc(memory, size), size, "a TCP connection");
}

bool handshake_start(struct tcp *tcp, struct handshake *handshake, int socket)
{
    handshake->socket = socket;
    return epoll_ctl(tcp->handshakes, EPOLL_CTL_ADD, socket, &(struct epoll_event){EPOLLIN, {.ptr = handshake}}) == 0;
}

int handshake_stop(struct tcp *tcp, struct handshake *handshake)
{
    int socket = handshake->socket;

    if (socket >= 0)
        epoll_ctl(tcp->handshakes, EPOLL_CTL_DEL, socket, NULL);
    handshake->socket = -1;
    return socket;
}

void handshake_close(struct tcp *tcp, struct handshake *handshake)
{
    socket_hang_up(handshake_stop(tcp, handshake));
}

/* One at a time, since each may end others. The kernel has them take turns. */
static COLD void serve_handshakes(struct tcp *tcp)
{
    struct epoll_event event;

    for (unsigned i = 0; i < HANDSHAKES_PER_POLL && epoll_wait(tcp->handshakes, &event, 1, 0) == 1; i++) {
        struct handshake *handshake = event.data.ptr;

        handshake->ready(handshake);
    }
}

void tcp_review_at(struct tcp *tcp, uint64_t time)
{
    if (time >= tcp->timer_due)
        return;
    tcp->timer_due = time;
    net_timer_set(tcp->timer, MAX(time, 1));
}

static unsigned complete_abandoned(struct tcp *tcp)
{
    unsigned count = 0;

    LIST_EACH (link, &tcp->abandoned) {
        struct tcp_endpoint *endpoint = CONTAINER_OF(link, struct tcp_endpoint, link);
        struct minimpi_completion *completion = endpoint->output.completion;

        list_remove(link);
        net_free(&endpoint->base);
        completion->call(completion, ECONNRESET);
        count++;
    }
    return count;
}

static COLD unsigned review(struct tcp *tcp)
{
    uint64_t now = clock_now();

    if (now < tcp->timer_due)
        return 0;
    tcp->timer_due = NEVER;
    net_timer_set(tcp->timer, 0);
    dialling_review(tcp, now);
    listener_review(tcp, now);
    connections_review(tcp, now);
    return complete_abandoned(tcp);
}

static unsigned serve_event(struct tcp *tcp, const struct epoll_event *event)
{
    unsigned count = 0;

    if (UNLIKELY(!event->data.ptr))
        return review(tcp);
    if (UNLIKELY(event->data.ptr == &tcp->handshakes)) {
        serve_handshakes(tcp);
        return 0;
    }
    if (event->events & EPOLLOUT)
        count += output_resume(event->data.ptr);
    if (event->events & ~(uint32_t)EPOLLOUT)
        count += input_read(event->data.ptr);
    return count;
}

static unsigned poll_transport(void *instance)
{
    struct tcp *tcp = instance;
    struct epoll_event events[READY_MAX];

    tcp->is_polling = true;
    unsigned count = outputs_release(tcp);
    int ready = readiness_find(tcp, events);
    for (int i = 0; i < ready; i++)
        count += serve_event(tcp, &events[i]);
    count += outputs_release(tcp);
    tcp->is_polling = false;
    net_end_poll(&tcp->net);
    return count;
}

static bool arm(void *instance)
{
    struct tcp *tcp = instance;

    return readiness_arm(&tcp->readiness) && list_is_empty(&tcp->held);
}

static void disarm(void *instance)
{
    ((struct tcp *)instance)->readiness.is_armed = false;
}

/* The library learns by this question whether the peer is a tenant, so it is asked even if the peer has dialled. */
static COLD void prepare_first_send(struct tcp_endpoint *endpoint)
{
    union {
        struct tcp_address known;
        unsigned char bytes[MINIMPI_ADDRESS_MAX];
    } address = {.bytes = {0}};
    size_t size;

    endpoint->has_sent = true;
    if (endpoint->state != UNCONNECTED)
        tcp_of(endpoint)->net.host->find_address(endpoint->base.name, &address, &size);
    else if (net_find_address(&endpoint->base, &address, &size))
        dialling_begin(endpoint, &address.known);
}

static enum minimpi_result send_frame(void *argument, const struct minimpi_frame *frame)
{
    struct tcp_endpoint *endpoint = argument;

    if (UNLIKELY(!endpoint->has_sent))
        prepare_first_send(endpoint);
    return output_send(endpoint, frame);
}

static void disconnect(void *argument)
{
    struct tcp_endpoint *endpoint = argument;
    struct tcp *tcp = tcp_of(endpoint);

    net_disconnect(&endpoint->base);
    connection_close(endpoint);
    if (endpoint->output.completion) {
        list_append(&tcp->abandoned, &endpoint->link);
        tcp_review_at(tcp, 0);
    } else {
        net_free(&endpoint->base);
    }
}

static void close_transport(void *instance)
{
    struct tcp *tcp = instance;

    listener_stop(tcp);
    LIST_EACH (link, &tcp->net.peers)
        connection_close(CONTAINER_OF(link, struct tcp_endpoint, base.known));
    descriptor_close(&tcp->handshakes);
    descriptor_close(&tcp->timer);
    net_close(&tcp->net);
    free(tcp->inbox);
    free(tcp);
}

static int open_handshakes(struct tcp *tcp)
{
    struct epoll_event event = {EPOLLIN, {.ptr = &tcp->handshakes}};

    tcp->handshakes = NEW_DESCRIPTOR(epoll_create1(EPOLL_CLOEXEC));
    if (tcp->handshakes >= 0 && epoll_ctl(tcp->net.events, EPOLL_CTL_ADD, tcp->handshakes, &event) == 0)
        return 0;
    return explain_errno(tcp->net.host, "create an epoll set");
}

static int start(struct tcp *tcp, const struct minimpi_host *host, struct minimpi_port *port)
{
    uint32_t tcp_port;

    TRY(net_open(&tcp->net, host, port, sizeof(struct tcp_endpoint)));
    TRY(net_timer_open(&tcp->net, &tcp->timer));
    TRY(open_handshakes(tcp));
    connections_open(tcp);
    TRY(listener_start(tcp, &tcp_port));
    return address_publish(tcp, tcp_port);
}

static int open_transport(const struct minimpi_host *host, struct minimpi_port *port)
{
    struct tcp *tcp = malloc(sizeof *tcp);

    if (!tcp)
        return explain_errno(host, "allocate the network's state");
    *tcp = (struct tcp){.handshakes = -1, .timer = -1, .timer_due = NEVER, .listener.handshake.socket = -1};
    list_init(&tcp->dials);
    list_init(&tcp->held);
    list_init(&tcp->abandoned);
    port->instance = tcp;
    port->fit = MINIMPI_FIT_SOCKETS;
    port->payload_max = TCP_PAYLOAD_MAX;
    port->payload_step = PAYLOAD_STEP;

    int error = start(tcp, host, port);
    if (error)
        close_transport(tcp);
    return error;
}

const struct minimpi_transport builtin_network = {
    .version = MINIMPI_TRANSPORT_VERSION,
    .name = "tcp",
    .open = open_transport,
    .close = close_transport,
    .connect = net_connect,
    .disconnect = disconnect,
    .send = send_frame,
    .poll = poll_transport,
    .arm = arm,
    .disarm = disarm,
};
