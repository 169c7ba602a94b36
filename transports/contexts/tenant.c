/* The relay as a tenant sees it: a transport whose frames all pass through one pipe. */
#include "support/system.h"
#include "transports/contexts/pipe.h"
#include "transports/contexts/relay_socket.h"
#include "transports/contexts/route.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* A thread that never sleeps looks this seldom whether the owner is still there. */
enum { IDLE_POLLS_PER_CHECK = 1 << 14 };

struct endpoint {
    struct route route;
    void *peer;
    uint64_t unconfirmed; /* the weight of the frames for which the owner has given no receipt */
    bool is_introduced;   /* the owner has its address */
    bool is_lost;
};

static const struct minimpi_host *host;
static struct pipe to_owner;
static struct routes routes;
static const struct endpoint *last_used;
static uint32_t owner_rank;
static unsigned idle_polls;

static int connect_peer(struct minimpi_name name, void *peer, void **result)
{
    struct endpoint *endpoint = route_find(&routes, name);

    if (!endpoint && !(endpoint = route_add(&routes, name, sizeof *endpoint))) {
        host->explain("out of memory for an endpoint");
        return ENOMEM;
    }
    endpoint->peer = peer;
    *result = endpoint;
    return 0;
}

static void disconnect(void *argument)
{
    struct endpoint *endpoint = argument;

    atomic_fetch_add(&to_owner.out->forgets, 1);
    pipe_turn(&to_owner);
    last_used = NULL;
    pipe_post(&to_owner, RECORD_FORGET, endpoint->route.name, &(struct minimpi_frame){0});
    route_remove(&routes, &endpoint->route);
}

static void lose(struct endpoint *endpoint, const char *cause)
{
    endpoint->is_lost = true;
    host->lose(endpoint->route.name, cause);
}

static COLD void introduce(struct endpoint *endpoint)
{
    unsigned char address[MINIMPI_ADDRESS_MAX];
    struct minimpi_name name = endpoint->route.name;
    size_t size;

    endpoint->is_introduced = true;
    if (host->find_address(name, address, &size) != 0) {
        char cause[200];

        snprintf(cause, sizeof cause, "cannot reach %s: the launcher did not give its address", host->describe(name));
        lose(endpoint, cause);
        return;
    }
    pipe_post(
        &to_owner, RECORD_ADDRESS, name,
        &(struct minimpi_frame){
            .header = host->find_secret(name), .header_size = MINIMPI_SECRET_SIZE, .size = size, .data = address});
}

static enum minimpi_result send_frame(void *argument, const struct minimpi_frame *frame)
{
    struct endpoint *endpoint = argument;

    if (endpoint->unconfirmed >= RELAY_WINDOW)
        return MINIMPI_RETRY;
    if (endpoint != last_used)
        pipe_turn(&to_owner);
    last_used = endpoint;
    if (UNLIKELY(!endpoint->is_introduced))
        introduce(endpoint);
    if (endpoint->is_lost || !pipe_write(&to_owner, RECORD_FRAME, endpoint->route.name, frame))
        return MINIMPI_RETRY;
    endpoint->unconfirmed += relay_weight(frame->size);
    return MINIMPI_DONE;
}

/* Returns NULL for a process that the host does not know, which the owner is then told to forget. */
static struct endpoint *accept_peer(struct minimpi_name name)
{
    struct endpoint *endpoint = route_add(&routes, name, sizeof *endpoint);

    if (!endpoint) {
        host->fail("out of memory for an endpoint (MPI_ERR_NO_MEM)");
        abort();
    }
    endpoint->peer = host->accept(name, endpoint);
    if (endpoint->peer)
        return endpoint;
    disconnect(endpoint);
    return NULL;
}

static void take(const struct record *record)
{
    struct endpoint *endpoint = route_find(&routes, record->name);
    struct minimpi_frame body = record_body(record);

    if (UNLIKELY(!endpoint) && (record->kind == RECORD_RECEIPT || !(endpoint = accept_peer(record->name))))
        return;
    if (LIKELY(record->kind == RECORD_FRAME))
        host->deliver(endpoint->peer, body.header, body.header_size, body.data, body.size);
    else if (record->kind == RECORD_RECEIPT)
        endpoint->unconfirmed -= MIN(*(const uint64_t *)body.data, endpoint->unconfirmed);
    else
        lose(endpoint, body.data);
}

static void check_owner(void)
{
    if (!pipe_silence(&to_owner))
        host->fail("rank %u has ended, and this rank had no other way to the network: it has no context of its own",
                   owner_rank);
}

static unsigned poll_pipe(void)
{
    unsigned count = pipe_flush(&to_owner);

    for (const struct record *record; count < PIPE_RECORDS_PER_POLL && (record = pipe_peek(&to_owner)); count++) {
        take(record);
        pipe_release(&to_owner, record);
    }
    if (!count && ++idle_polls % IDLE_POLLS_PER_CHECK == 0 && pipe_is_broken(&to_owner))
        check_owner();
    return count;
}

static bool arm(void)
{
    return pipe_arm(&to_owner) && !pipe_peek(&to_owner);
}

static void disarm(void)
{
    pipe_disarm(&to_owner);
    check_owner();
}

static void close_transport(void)
{
    routes_clear(&routes);
    pipe_close(&to_owner);
}

static const struct minimpi_transport transport = {
    .version = MINIMPI_TRANSPORT_VERSION,
    .name = "relay",
    .close = close_transport,
    .connect = connect_peer,
    .disconnect = disconnect,
    .send = send_frame,
    .poll = poll_pipe,
    .arm = arm,
    .disarm = disarm,
};

static bool open_pipe(uint64_t relay_socket, struct lease *lease)
{
    int memory = pipe_create();
    int socket = memory < 0 ? -1 : relay_socket_call(relay_socket, host->self.rank, memory, lease);
    bool is_open = socket >= 0 && pipe_open(&to_owner, host, socket, memory, false);

    if (!is_open) {
        host->explain("cannot share the network context of another rank: %s", resource_error(errno));
        descriptor_close(&socket);
    }
    descriptor_close(&memory);
    return is_open;
}

const struct minimpi_transport *tenant_open(const struct minimpi_host *new_host, uint64_t relay_socket,
                                            struct minimpi_port *port, struct lease *lease)
{
    host = new_host;
    if (!open_pipe(relay_socket, lease))
        return NULL;
    routes_init(&routes);
    last_used = NULL;
    owner_rank = lease->owner;
    *port = lease->port;
    port->payload_max = MIN(port->payload_max, PIPE_PAYLOAD_MAX);
    port->payload_step = MIN(port->payload_step, port->payload_max);
    port->registrations = port->registered = port->registered_peak = 0;
    port->descriptor = to_owner.socket;
    port->urgent_descriptor = port->reminder_descriptor = -1;
    port->attendance = NULL;
    return &transport;
}
