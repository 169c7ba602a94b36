/* The UCX transport: opening, sleeping and closing. */
#include "transports/ucx/state.h"

#include <errno.h>
#include <string.h>

struct ucx ucx;

static int check(ucs_status_t status, const char *action)
{
    if (status == UCS_OK)
        return 0;
    net.host->explain("UCX cannot %s: %s; see ucx_info -d, UCX_TLS and UCX_NET_DEVICES", action,
                      ucp.status_string(status));
    return status == UCS_ERR_NO_MEMORY ? ENOMEM : ENODEV;
}

static int open_context(void)
{
    ucp_params_t parameters = {.field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS |
                                             UCP_PARAM_FIELD_ESTIMATED_NUM_PPN,
                               .features = UCP_FEATURE_AM | UCP_FEATURE_RMA | UCP_FEATURE_WAKEUP,
                               .estimated_num_eps = net.host->job_size,
                               .estimated_num_ppn = net.host->local_size};
    ucp_config_t *configuration;

    /* Its shared memory would cost megabytes and never be used. */
    variables_default("UCX_TLS", "^sm");
    /* Huge pages would make 2 MiB resident for each pool, however little of it is used. */
    variables_default("UCX_ALLOC_PRIO", "mmap,heap");
    if (library_has_fragile_handshake())
        variables_default("UCX_RESOLVE_REMOTE_EP_ID", "off");
    if (net_publish_variables() != 0)
        return ENOMEM;

    int error = check(ucp.config_read(NULL, NULL, &configuration), "read its UCX_ variables");
    if (error)
        return error;
    error = check(ucp.init_version(UCP_API_MAJOR, UCP_API_MINOR, &parameters, configuration, &ucx.context), "start");
    ucp.config_release(configuration);
    return error;
}

/* Only an open context tells which devices there are. */
static int open_useful_context(void)
{
    int error = open_context();

    if (error || !device_avoid_inner_bridges())
        return error;
    ucp.cleanup(ucx.context);
    ucx.context = NULL;
    return open_context();
}

static int open_worker(void)
{
    /* The worker adds its descriptors to the port's own epoll set. */
    ucp_worker_params_t parameters = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE |
                                                    UCP_WORKER_PARAM_FIELD_EVENT_FD | UCP_WORKER_PARAM_FIELD_FLAGS,
                                      .thread_mode = UCS_THREAD_MODE_SERIALIZED,
                                      .event_fd = net.port->descriptor,
                                      .flags = UCP_WORKER_FLAG_IGNORE_REQUEST_LEAK};

    return check(ucp.worker_create(ucx.context, &parameters, &ucx.worker), "open its devices");
}

/* Network devices only: the address is shorter, and "self", which delivers from inside a send, is never chosen. */
static int publish_address(void)
{
    ucp_worker_attr_t attributes = {.field_mask = UCP_WORKER_ATTR_FIELD_ADDRESS | UCP_WORKER_ATTR_FIELD_ADDRESS_FLAGS,
                                    .address_flags = UCP_WORKER_ADDRESS_FLAG_NET_ONLY};
    int error = check(ucp.worker_query(ucx.worker, &attributes), "tell its address");

    if (error)
        return error;
    if (attributes.address_length <= MINIMPI_ADDRESS_MAX) {
        net.port->address_size = attributes.address_length;
        memcpy(net.port->address, attributes.address, attributes.address_length);
    } else {
        net.host->explain("UCX's address has %zu bytes, more than %d; name fewer devices in UCX_NET_DEVICES",
                          attributes.address_length, MINIMPI_ADDRESS_MAX);
        error = EMSGSIZE;
    }
    ucp.worker_release_address(ucx.worker, attributes.address);
    return error;
}

static void release_all(void)
{
    if (ucx.worker)
        ucp.worker_destroy(ucx.worker);
    copies_close();
    packets_close();
    if (ucx.context)
        ucp.cleanup(ucx.context);
    ucx = (struct ucx){0};
    net_close();
}

static int open_transport(const struct minimpi_host *host, struct minimpi_port *port)
{
    static int (*const steps[])(void) = {library_load, open_useful_context, device_choose, net_publish_variables,
                                         open_worker,  publish_address,     packets_open};
    int error = net_open(host, port, sizeof(struct endpoint));

    if (!error)
        error = net_start_provider(steps, COUNT_OF(steps));
    if (error) {
        release_all();
        return error;
    }
    connections_open();
    port->payload_max = ucx.tuning->payload_max;
    port->payload_step = ucx.tuning->payload_step;
    return 0;
}

static unsigned poll_transport(void)
{
    unsigned count = packets_poll() + copies_complete();

    net_end_poll();
    return count;
}

/* UCX signals only what happens after it has been drained and armed, so a sleeper has to do both again. */
void worker_note_work(void)
{
    ucx.is_drained = false;
    if (ucx.is_armed)
        ucp.worker_signal(ucx.worker);
    ucx.is_armed = false;
}

static bool arm(void)
{
    if (!ucx.is_drained || packets_have_work() || copies_have_finished())
        return false;

    ucs_status_t status = ucp.worker_arm(ucx.worker);
    if (status != UCS_OK && status != UCS_ERR_BUSY)
        net.host->fail("UCX cannot wait for events on %s: %s", net.port->device, ucp.status_string(status));
    ucx.is_armed |= status == UCS_OK;
    return status == UCS_OK;
}

static void disarm(void)
{
    ucx.is_armed = false;
}

static void close_transport(void)
{
    packets_stop();
    connections_close();
    release_all();
}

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
    .memory = &ucx_memory,
};
