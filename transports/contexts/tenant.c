/* The relay as a tenant sees it: a transport whose frames all pass through one pipe. */
#include "support/system.h"
#include "transports/contexts/pipe.h"
#include "transports/contexts/relay_socket.h"
#include "transports/contexts/route.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* A thread that never sleeps looks this seldom whether the owner is still there. */
enum { IDLE_POLLS_PER_CHECK = 1 << 14 };

struct relay {
    const struct minimpi_host *host;
    struct pipe to_owner;
    struct routes routes;
    const struct endpoint *last_used;
    uint32_t owner_rank;
    unsigned idle_polls;
};

struct endpoint {
    struct route route;
    struct relay *relay;
    void *peer;
    uint64_t unconfirmed; /* the weight of the frames for which the owner has given no receipt */
    bool is_introduced;   /* the owner has its address */
    bool is_lost;
};

static int connect_peer(void *instance, struct minimpi_name name, void *peer, void **result)
{
    struct relay *relay = instance;
    struct endpoint *endpoint = route_find(&relay->routes, name);

    if (!endpoint && !(endpoint = route_add(&relay->routes, name, sizeof *endpoint)))
        return explain_errno(relay->host, "allocate an endpoint");
    endpoint->relay = relay;
    endpoint->peer = peer;
    *result = endpoint;
    return 0;
}

static void disconnect(void *argument)
{
    struct endpoint *endpoint = argument;
    struct relay *relay = endpoint->relay;

    atomic_fetch_add(&relay->to_owner.out->forgets, 1);
    pipe_turn(&relay->to_owner);
    relay->last_used = NULL;
    pipe_post(&relay->to_owner, RECORD_FORGET, endpoint->route.name, &(struct minimpi_frame){0});
    route_remove(&relay->routes, &endpoint->route);
}

static void lose(struct endpoint *endpoint, const char *cause)
{
    endpoint->is_lost = true;
    endpoint->relay->host->lose(endpoint->route.name, cause);
}

static COLD void introduce(struct endpoint *endpoint)
{
    struct relay *relay = endpoint->relay;
    unsigned char address[MINIMPI_ADDRESS_MAX];
    struct minimpi_name name = endpoint->route.name;
    size_t size;

    endpoint->is_introduced = true;
    if (relay->host->find_address(name, address, &size) != 0) {
        char cause[200];

        snprintf(cause, sizeof cause, "cannot reach %s: the launcher did not give its address",
                 relay->host->describe(name));
        lose(endpoint, cause);
        return;
    }
    pipe_post(&relay->to_owner, RECORD_ADDRESS, name,
              &(struct minimpi_frame){.header = relay->host->find_secret(name),
                                      .header_size = MINIMPI_SECRET_SIZE,
                                      .size = size,
                                      .data = address});
}

static enum minimpi_result send_frame(void *argument, const struct minimpi_frame *frame)
{
    struct endpoint *endpoint = argument;
    struct relay *relay = endpoint->relay;

    if (endpoint->unconfirmed >= RELAY_WINDOW)
        return MINIMPI_RETRY;
    if (endpoint != relay->last_used)
        pipe_turn(&relay->to_owner);
    relay->last_used = endpoint;
    if (UNLIKELY(!endpoint->is_introduced))
        introduce(endpoint);
    if (endpoint->is_lost || !pipe_write(&relay->to_owner, RECORD_FRAME, endpoint->route.name, frame))
        return MINIMPI_RETRY;
    endpoint->unconfirmed += relay_weight(frame->size);
    return MINIMPI_DONE;
}

/* Returns NULL for a process that the host does not know, which the owner is then told to forget. */
static struct endpoint *accept_peer(struct relay *relay, struct minimpi_name name)
{
    struct endpoint *endpoint =
        require_memory(relay->host, route_add(&relay->routes, name, sizeof *endpoint), sizeof *endpoint, "an endpoint");

    endpoint->relay = relay;
    endpoint->peer = relay->host->accept(name, endpoint);
    if (endpoint->peer)
        return endpoint;
    disconnect(endpoint);
    return NULL;
}

static void take(struct relay *relay, const struct record *record)
{
    struct endpoint *endpoint = route_find(&relay->routes, record->name);
    struct minimpi_frame body = record_body(record);

    if (UNLIKELY(!endpoint) && (record->kind == RECORD_RECEIPT || !(endpoint = accept_peer(relay, record->name))))
        return;
    if (LIKELY(record->kind == RECORD_FRAME))
        relay->host->deliver(endpoint->peer, body.header, body.header_size, body.data, body.size);
    else if (record->kind == RECORD_RECEIPT)
        endpoint->unconfirmed -= MIN(*(const uint64_t *)body.data, endpoint->unconfirmed);
    else
        lose(endpoint, body.data);
}

static void check_owner(struct relay *relay)
{
    if (!pipe_silence(&relay->to_owner))
        relay->host->fail(
            "rank %u has ended, and this rank had no other way to the network: it has no context of its own",
            relay->owner_rank);
}

static unsigned poll_pipe(void *instance)
{
    struct relay *relay = instance;
    unsigned count = pipe_flush(&relay->to_owner);

    for (const struct record *record; count < PIPE_RECORDS_PER_POLL && (record = pipe_peek(&relay->to_owner));
         count++) {
        take(relay, record);
        pipe_release(&relay->to_owner, record);
    }
    if (!count && ++relay->idle_polls % IDLE_POLLS_PER_CHECK == 0 && pipe_is_broken(&relay->to_owner))
        check_owner(relay);
    return count;
}

static bool arm(void *instance)
{
    struct relay *relay = instance;

    return pipe_arm(&relay->to_owner) && !pipe_peek(&relay->to_owner);
}

static void disarm(void *instance)
{
    struct relay *relay = instance;

    pipe_disarm(&relay->to_owner);
    check_owner(relay);
}

static void close_transport(void *instance)
{
    struct relay *relay = instance;

    routes_clear(&relay->routes);
    pipe_close(&relay->to_owner);
    free(relay);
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

static bool open_pipe(struct relay *relay, uint64_t relay_socket, struct lease *lease)
{
    const struct minimpi_host *host = relay->host;
    int memory = pipe_create();
    int socket = memory < 0 ? -1 : relay_socket_call(relay_socket, host->self.rank, memory, lease);
    bool is_open = socket >= 0 && pipe_open(&relay->to_owner, host, socket, memory, false);

    if (!is_open) {
        explain_errno(host, "share the network context of another rank");
        descriptor_close(&socket);
    }
    descriptor_close(&memory);
    return is_open;
}

const struct minimpi_transport *tenant_open(const struct minimpi_host *host, uint64_t relay_socket,
                                            struct minimpi_port *port, struct lease *lease)
{
    struct relay *relay = calloc(1, sizeof *relay);

    if (!relay) {
        host->explain("out of memory");
        return NULL;
    }
    relay->host = host;
    if (!open_pipe(relay, relay_socket, lease)) {
        free(relay);
        return NULL;
    }
    routes_init(&relay->routes);
    relay->owner_rank = lease->owner;
    *port = lease->port;
    port->instance = relay;
    port->has_rdma = false;
    port->atomic_sizes = 0;
    port->payload_max = MIN(port->payload_max, PIPE_PAYLOAD_MAX);
    port->payload_step = MIN(port->payload_step, port->payload_max);
    port->registrations = port->registered = port->registered_peak = 0;
    port->descriptor = relay->to_owner.socket;
    port->urgent_descriptor = port->reminder_descriptor = -1;
    port->attendance = NULL;
    return &transport;
}
