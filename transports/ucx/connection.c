/* UCP's endpoints. Peers that have one address, because one process relays for them, share one. */
#include "transports/ucx/connection.h"
#include "support/clock.h"
#include "transports/ucx/copy.h"
#include "transports/ucx/packets.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

/* How long close() waits for peers to confirm what they have been sent. */
#define CLOSE_PATIENCE (5 * SECOND)

struct connection {
    struct keyed_node node;
    ucp_ep_h handle;
    struct list users; /* endpoints */
    const char *trouble;
    bool is_flushing, is_flushed; /* at the end */
    unsigned char address[];
};

static void on_error(void *argument, ucp_ep_h handle, ucs_status_t status)
{
    struct connection *connection = argument;

    (void)handle;
    connection->trouble = ucp.status_string(status);
    LIST_EACH (link, &connection->users)
        net_suspect(&CONTAINER_OF(link, struct endpoint, sharing)->base, connection->trouble);
}

static struct queue_key key_of(const unsigned char *address, size_t size)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < size; i++)
        hash = (hash ^ address[i]) * UINT64_C(0x100000001B3);
    return (struct queue_key){hash, (uint32_t)size};
}

static struct connection *find_connection(struct ucx *ucx, const void *address, size_t size)
{
    struct keyed_node *node = *keyed_queue_place(&ucx->connections, key_of(address, size));
    struct connection *found = node ? CONTAINER_OF(node, struct connection, node) : NULL;

    return found && !found->trouble && memcmp(found->address, address, size) == 0 ? found : NULL;
}

static ucs_status_t create_connection(struct ucx *ucx, const void *address, size_t size, struct connection **result)
{
    struct connection *connection = calloc(1, sizeof *connection + size);
    ucp_ep_params_t parameters = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS |
                                                UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER,
                                  .address = address,
                                  .err_mode = UCP_ERR_HANDLING_MODE_PEER,
                                  .err_handler = {on_error, connection}};

    if (!connection)
        return UCS_ERR_NO_MEMORY;
    list_init(&connection->users);
    memcpy(connection->address, address, size);

    ucs_status_t status = ucp.ep_create(ucx->worker, &parameters, &connection->handle);
    if (status != UCS_OK) {
        free(connection);
        return status;
    }
    keyed_queue_add(&ucx->connections, key_of(address, size), &connection->node);
    worker_note_work(ucx);
    *result = connection;
    return UCS_OK;
}

static COLD void connect_endpoint(struct endpoint *endpoint)
{
    struct ucx *ucx = ucx_of(endpoint);
    /* UCX takes no size, so zeros follow the address. */
    uint64_t address[MINIMPI_ADDRESS_MAX / sizeof(uint64_t)] = {0};
    size_t size;

    if (net_is_postponed(&endpoint->base) || !net_find_address(&endpoint->base, address, &size))
        return;
    endpoint->connection = find_connection(ucx, address, size);

    ucs_status_t status = endpoint->connection ? UCS_OK : create_connection(ucx, address, size, &endpoint->connection);
    if (status == UCS_OK) {
        list_append(&endpoint->connection->users, &endpoint->sharing);
        net_await(&endpoint->base);
    } else if (status != UCS_ERR_ENDPOINT_TIMEOUT || !net_postpone(&endpoint->base)) {
        net_lose(&endpoint->base, ucp.status_string(status));
    }
}

ucp_ep_h endpoint_handle(struct endpoint *endpoint)
{
    if (UNLIKELY(endpoint->base.is_lost))
        return NULL;
    if (UNLIKELY(!endpoint->connection))
        connect_endpoint(endpoint);
    return endpoint->connection ? endpoint->connection->handle : NULL;
}

static void on_closed(void *request, ucs_status_t status, void *argument)
{
    struct ucx *ucx = argument;

    (void)status;
    ucp.request_free(request);
    ucx->closing--;
}

/* UCX calls no error handler once a close has begun. */
static void leave(struct endpoint *endpoint, uint32_t flags)
{
    struct ucx *ucx = ucx_of(endpoint);
    struct connection *connection = endpoint->connection;
    ucp_request_param_t options = options_with(on_closed, ucx);

    if (!connection)
        return;
    memory_destroy_keys(endpoint);
    endpoint->connection = NULL;
    list_remove(&endpoint->sharing);
    if (!list_is_empty(&connection->users))
        return;
    options.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS;
    options.flags = flags;

    ucs_status_ptr_t request = ucp.ep_close_nbx(connection->handle, &options);
    ucx->closing += UCS_PTR_IS_PTR(request);
    keyed_queue_remove(&ucx->connections, &connection->node);
    free(connection);
}

/* A forced close ends all operations with an error, whether or not the peer answers. */
void endpoint_disconnect(void *argument)
{
    struct endpoint *endpoint = argument;

    net_disconnect(&endpoint->base);
    copies_flush(ucx_of(endpoint));
    leave(endpoint, UCP_EP_CLOSE_FLAG_FORCE);
    packets_abandon(endpoint);
    worker_note_work(ucx_of(endpoint));
}

static void progress_until_none(struct ucx *ucx, const unsigned *count)
{
    uint64_t deadline = clock_now() + CLOSE_PATIENCE;

    while (*count && clock_now() < deadline)
        if (!ucp.worker_progress(ucx->worker) && *count && ucp.worker_arm(ucx->worker) == UCS_OK)
            poll(&(struct pollfd){ucx->net.port->descriptor, POLLIN, 0}, 1, 10);
}

static void on_flushed(void *request, ucs_status_t status, void *argument)
{
    struct endpoint *endpoint = argument;

    ucp.request_free(request);
    ucx_of(endpoint)->flushing--;
    if (endpoint->connection)
        endpoint->connection->is_flushed = status == UCS_OK;
}

static void flush_for_good(struct endpoint *endpoint)
{
    struct connection *connection = endpoint->connection;
    ucp_request_param_t options = options_with(on_flushed, endpoint);

    if (!connection || connection->is_flushing)
        return;
    connection->is_flushing = true;

    ucs_status_ptr_t request = ucp.ep_flush_nbx(connection->handle, &options);
    ucx_of(endpoint)->flushing += UCS_PTR_IS_PTR(request);
    connection->is_flushed = !request;
}

/* Nobody waits for our frames any more, but a socket that is closed with data unread resets its connection. So those
 * are flushed, which fails at once if the peer has gone. A device would try that for many seconds instead. UCX aborts
 * if its worker is destroyed during an orderly close, so only a connection that has been flushed gets one. */
void connections_close(struct ucx *ucx)
{
    if (ucx->net.port->fit == MINIMPI_FIT_SOCKETS) {
        LIST_EACH (link, &ucx->net.peers)
            flush_for_good(CONTAINER_OF(link, struct endpoint, base.known));
        progress_until_none(ucx, &ucx->flushing);
    }
    LIST_EACH (link, &ucx->net.peers) {
        struct endpoint *endpoint = CONTAINER_OF(link, struct endpoint, base.known);

        leave(endpoint, endpoint->connection && endpoint->connection->is_flushed ? 0 : UCP_EP_CLOSE_FLAG_FORCE);
    }
    progress_until_none(ucx, &ucx->closing);
    progress_until_none(ucx, &ucx->flushing);
    keyed_queue_clear(&ucx->connections);
}
