/* The UCX transport: opening, sleeping and closing. */
#include "transports/ucx/ucx.h"
#include "transports/ucx/connection.h"
#include "transports/ucx/copy.h"
#include "transports/ucx/device.h"
#include "transports/ucx/packets.h"
#include "transports/ucx/pools.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { ZERO_COPY_FROM = (8 << 10) + 256 }; /* more than a packet on a device, whose buffer may not be registered */

static int check(const struct ucx *ucx, ucs_status_t status, const char *action)
{
    if (status == UCS_OK)
        return 0;
    ucx->net.host->explain("UCX cannot %s: %s; see ucx_info -d, UCX_TLS and UCX_NET_DEVICES", action,
                           ucp.status_string(status));
    return status == UCS_ERR_NO_MEMORY ? ENOMEM : ENODEV;
}

static int open_context(struct ucx *ucx)
{
    ucp_params_t parameters = {
        .field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS | UCP_PARAM_FIELD_ESTIMATED_NUM_PPN,
        .features = UCP_FEATURE_AM | UCP_FEATURE_RMA | UCP_FEATURE_AMO32 | UCP_FEATURE_AMO64 | UCP_FEATURE_WAKEUP,
        .estimated_num_eps = ucx->expects_crowd ? ucx->net.host->job_size : 1,
        .estimated_num_ppn = ucx->net.host->local_size};
    ucp_config_t *configuration;

    /* Its shared memory would cost megabytes and never be used. */
    variables_default("UCX_TLS", "^sm");
    /* Huge pages would make 2 MiB resident for each pool, however little of it is used. */
    variables_default("UCX_ALLOC_PRIO", "mmap,heap");
    /* Its probes take a rank that is stopped for dead. In 1.13 their datagrams also carry the handshake, and it aborts
     * if that is given up. */
    variables_default("UCX_KEEPALIVE_INTERVAL", "inf");
    /* 1.13 aborts if a peer dies during the handshake for endpoint ids, which every message but a short one begins. */
    if (library_is_before(14))
        variables_default("UCX_RESOLVE_REMOTE_EP_ID", "off");
    /* The protocols that are the default from 1.16 on have no atomics for an endpoint that reports errors, and before
     * 1.19 no reads by the device. They also price a registration into each copy, though ours bring theirs along. */
    if (library_is_before(22))
        variables_default("UCX_PROTO_ENABLE", "n");
    else
        variables_default_number("UCX_ZCOPY_THRESH", ZERO_COPY_FROM);
    TRY(net_publish_variables(&ucx->net));
    TRY(check(ucx, ucp.config_read(NULL, NULL, &configuration), "read its UCX_ variables"));

    int error = check(ucx, library_init(&parameters, configuration, &ucx->context), "start");
    ucp.config_release(configuration);
    return error;
}

/* Only an open context tells which devices there are. */
static int open_useful_context(struct net *net)
{
    struct ucx *ucx = ucx_of_net(net);

    TRY(open_context(ucx));
    if (!device_refine_context(ucx))
        return 0;
    ucp.cleanup(ucx->context);
    ucx->context = NULL;
    return open_context(ucx);
}

static int open_worker(struct net *net)
{
    struct ucx *ucx = ucx_of_net(net);
    /* The worker adds its descriptors to the port's own epoll set. */
    ucp_worker_params_t parameters = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE |
                                                    UCP_WORKER_PARAM_FIELD_EVENT_FD | UCP_WORKER_PARAM_FIELD_FLAGS,
                                      .thread_mode = UCS_THREAD_MODE_SERIALIZED,
                                      .event_fd = net->port->descriptor,
                                      .flags = UCP_WORKER_FLAG_IGNORE_REQUEST_LEAK};

    return check(ucx, ucp.worker_create(ucx->context, &parameters, &ucx->worker), "open its devices");
}

/* Network devices only: the address is shorter, and "self", which delivers from inside a send, is never chosen. */
static int publish_address(struct net *net)
{
    struct ucx *ucx = ucx_of_net(net);
    ucp_worker_attr_t attributes = {.field_mask = UCP_WORKER_ATTR_FIELD_ADDRESS | UCP_WORKER_ATTR_FIELD_ADDRESS_FLAGS,
                                    .address_flags = UCP_WORKER_ADDRESS_FLAG_NET_ONLY};
    int error = check(ucx, ucp.worker_query(ucx->worker, &attributes), "tell its address");

    if (error)
        return error;
    if (attributes.address_length <= MINIMPI_ADDRESS_MAX) {
        net->port->address_size = attributes.address_length;
        memcpy(net->port->address, attributes.address, attributes.address_length);
    } else {
        net->host->explain("UCX's address has %zu bytes, more than %d; name fewer devices in UCX_NET_DEVICES",
                           attributes.address_length, MINIMPI_ADDRESS_MAX);
        error = EMSGSIZE;
    }
    ucp.worker_release_address(ucx->worker, attributes.address);
    return error;
}

static bool has_old_protocols(void)
{
    const char *choice = getenv("UCX_PROTO_ENABLE");

    return library_is_before(22) && choice && *choice && strchr("nN0", *choice);
}

/* On other verbs devices UCX imitates atomics with messages, which gains nothing. */
static int open_memory(struct net *net)
{
    struct ucx *ucx = ucx_of_net(net);

    ucx->has_rma = ucx->has_rma && net_stages_open(&ucx->regions);
    net->port->has_rdma = ucx->has_rma;
    if (ucx->has_rma && has_old_protocols() && (strstr(net->port->device, "_mlx5/") || net_is_rma_forced))
        net->port->atomic_sizes = sizeof(uint32_t) + sizeof(uint64_t);
    return 0;
}

static void release_all(struct ucx *ucx)
{
    if (ucx->worker)
        ucp.worker_destroy(ucx->worker);
    copies_close(ucx);
    packets_close(ucx);
    net_stages_close(&ucx->regions);
    net_regions_close(&ucx->regions);
    if (ucx->context)
        ucp.cleanup(ucx->context);
    net_close(&ucx->net);
    free(ucx);
}

static int open_transport(const struct minimpi_host *host, struct minimpi_port *port)
{
    static int (*const steps[])(struct net *) = {library_load,    open_useful_context,   device_choose,
                                                 pools_plan,      net_publish_variables, open_worker,
                                                 publish_address, packets_open,          open_memory};
    struct ucx *ucx = port->instance = calloc(1, sizeof *ucx);

    if (!ucx)
        return explain_errno(host, "allocate the network's state");
    keyed_queue_init(&ucx->connections);
    copies_open(ucx);

    int error = net_open(&ucx->net, host, port, sizeof(struct endpoint));
    if (!error)
        error = net_start_provider(&ucx->net, steps, COUNT_OF(steps));
    if (error) {
        release_all(ucx);
        return error;
    }
    port->payload_max = ucx->tuning->payload_max;
    port->payload_step = ucx->tuning->payload_step;
    return 0;
}

static unsigned poll_transport(void *instance)
{
    struct ucx *ucx = instance;

    copies_flush(ucx);

    unsigned count = packets_poll(ucx) + copies_complete(ucx);
    ucx->arming = ucx->is_drained && ucx->arming != UNARMED ? ARMED_AND_DRAINED : UNARMED;
    net_regions_poll(&ucx->regions);
    net_note_unsent(&ucx->net, ucx->buffers.taken > 0);
    net_end_poll(&ucx->net);
    return count;
}

/* UCX signals only what happens after it has been drained and armed, so a sleeper has to do both again. */
void worker_note_work(struct ucx *ucx)
{
    ucx->is_drained = false;
    if (ucx->has_sleeper)
        ucp.worker_signal(ucx->worker);
    ucx->has_sleeper = false;
}

static bool arm(void *instance)
{
    struct ucx *ucx = instance;

    if (!ucx->is_drained || packets_have_work(ucx) || copies_have_work(ucx))
        return false;

    ucs_status_t status = ucp.worker_arm(ucx->worker);
    if (status != UCS_OK && status != UCS_ERR_BUSY)
        ucx->net.host->fail("UCX cannot wait for events on %s: %s", ucx->net.port->device, ucp.status_string(status));
    if (status != UCS_OK)
        ucx->arming = UNARMED;
    else if (ucx->arming == UNARMED)
        ucx->arming = ARMED;
    ucx->has_sleeper |= ucx->arming == ARMED_AND_DRAINED;
    return ucx->arming == ARMED_AND_DRAINED;
}

static void close_transport(void *instance)
{
    struct ucx *ucx = instance;

    packets_stop(ucx);
    connections_close(ucx);
    release_all(ucx);
}

static void disarm(void *instance)
{
    ((struct ucx *)instance)->has_sleeper = false;
}

static const struct minimpi_memory memory = {
    .register_region = memory_register,
    .deregister_region = net_region_close,
    .attach = memory_attach,
    .detach = memory_detach,
    .copy = copy_start,
    .update = update_start,
};

const struct minimpi_transport minimpi_transport_plugin = {
    .version = MINIMPI_TRANSPORT_VERSION,
    .name = "ucx",
    .open = open_transport,
    .close = close_transport,
    .connect = net_connect,
    .disconnect = endpoint_disconnect,
    .send = packets_send,
    .poll = poll_transport,
    .arm = arm,
    .disarm = disarm,
    .memory = &memory,
};
