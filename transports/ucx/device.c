/* Which devices UCX has found, and what follows from that. */
#include "transports/ucx/device.h"
#include "support/clock.h"
#include "support/text.h"

#include <errno.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A system call for each packet is the cost here, so packets are large. The kernel queues them: one that is in flight
 * means that the socket is full. */
static const struct tuning for_sockets = {.payload_max = 512 << 10,
                                          .payload_step = 64 << 10,
                                          .zero_copy_from = 8 << 10,
                                          .buffers = 64,
                                          .buffers_per_peer = 4,
                                          .in_flight_per_peer = 1};

/* A packet fits in one of UCX's segments of 8 KiB. Zero-copy is left to `memory`, which accounts for what it pins. */
static const struct tuning for_devices = {.payload_max = (8 << 10) - 256,
                                          .payload_step = (8 << 10) - 256,
                                          .zero_copy_from = UINT32_MAX,
                                          .buffers = 128,
                                          .buffers_per_peer = 32,
                                          .in_flight_per_peer = 16};

/* UCX's network transports by the start of their names, best first. It is made for Mellanox's devices and Cray's. */
static const struct kind {
    const char *prefix;
    enum minimpi_fit fit;
    bool has_rma; /* that needs no help from the target */
} kinds[] = {
    {"dc_mlx5/", MINIMPI_FIT_NATIVE, true},     {"rc_mlx5/", MINIMPI_FIT_NATIVE, true},
    {"rc_verbs/mlx", MINIMPI_FIT_NATIVE, true}, {"ugni_rdma/", MINIMPI_FIT_NATIVE, true},
    {"rc_verbs/", MINIMPI_FIT_DEVICE, true},    {"srd/", MINIMPI_FIT_DEVICE, false},
    {"ud_", MINIMPI_FIT_DEVICE, false},         {"tcp/", MINIMPI_FIT_SOCKETS, false},
};

/* The context's description is the only account of what is left after UCX_TLS and UCX_NET_DEVICES. Its lines read
 * "resource 1 : md 1 dev 1 flags -- tcp/eth0", with a letter among the flags if that serves only for connecting. */
static char *describe_context(const struct ucx *ucx)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);

    if (!stream)
        return NULL;
    ucp.context_print_info(ucx->context, stream);
    fclose(stream);
    return text;
}

/* Returns the name of the first resource after `text`, or NULL. */
static const char *next_resource(const char *text)
{
    static const char mark[] = "flags -- ";
    const char *found = strstr(text, mark);

    return found ? found + strlen(mark) : NULL;
}

/* Names the first resource of a kind in the port, and loopback only if there is no other. */
static bool find_resource(const struct ucx *ucx, const char *description, const struct kind *kind)
{
    char *device = ucx->net.port->device;

    device[0] = '\0';
    for (const char *name = description; (name = next_resource(name));)
        if (starts_with(name, kind->prefix) && (!device[0] || strcmp(device, "tcp/lo") == 0))
            snprintf(device, sizeof ucx->net.port->device, "%.*s", (int)strcspn(name, " \n"), name);
    return device[0];
}

/* NULL if there is none. */
static const struct kind *find_best_kind(const struct ucx *ucx, const char *description)
{
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
        if (find_resource(ucx, description, kind))
            return kind;
    return NULL;
}

/* Returns whether the list of the other interfaces is worth having: it lacks one, and has more than loopback. */
static bool list_outer_interfaces(const char *description, char *list, size_t size)
{
    bool has_inner = false, has_outer = false;
    size_t used = 0;

    for (const char *name = description; used < size && (name = next_resource(name));) {
        char interface[IF_NAMESIZE];

        if (sscanf(name, "tcp/%15s", interface) != 1)
            continue;
        if (net_interface_is_inner(interface)) {
            has_inner = true;
        } else {
            has_outer |= strcmp(interface, "lo") != 0;
            used += (size_t)snprintf(list + used, size - used, "%s%s", used ? "," : "", interface);
        }
    }
    return has_inner && has_outer && used < size;
}

bool device_avoid_inner_bridges(const struct ucx *ucx)
{
    char *description = getenv("UCX_NET_DEVICES") ? NULL : describe_context(ucx), list[512];
    const struct kind *kind = description ? find_best_kind(ucx, description) : NULL;
    bool avoids = kind && kind->fit == MINIMPI_FIT_SOCKETS && list_outer_interfaces(description, list, sizeof list);

    free(description);
    if (avoids)
        variables_set("UCX_NET_DEVICES", list);
    return avoids;
}

/* The worker reads these. UCX warns of variables that nothing has read, so they are set only if it has sockets. */
static void configure_sockets(const struct minimpi_host *host)
{
    enum { PROBES = 100, LONGEST_PROBE_SECONDS = 32767 };
    uint64_t seconds = host->silence_max ? (host->silence_max - 1) / SECOND / PROBES + 1 : LONGEST_PROBE_SECONDS;
    char size[32], text[32];

    /* Or else an idle connection would not outlive a link that is down for a quarter of a minute. */
    snprintf(text, sizeof text, "%us", (unsigned)MIN(seconds, LONGEST_PROBE_SECONDS));
    variables_default("UCX_TCP_KEEPINTVL", text);
    snprintf(text, sizeof text, "%u", PROBES);
    variables_default("UCX_TCP_KEEPCNT", text);
    /* Or else a send would wait, with the library's lock held, for a host that does not answer. */
    variables_default("UCX_TCP_CONN_NB", "yes");
    /* A packet in several segments would be copied together on arrival. With room for two, a receiver that has fallen
     * behind needs fewer system calls. */
    snprintf(size, sizeof size, "%u", 2 * (for_sockets.payload_max + 1024));
    variables_default("UCX_TCP_RX_SEG_SIZE", size);
    variables_default("UCX_TCP_RX_BUFS_GROW", "1");
}

/* Makes short messages as large as packets. With a GPU, UCX sends none from memory whose kind it has not looked up. */
static void avoid_handshake(struct ucx *ucx, const char *description)
{
    char size[32];

    if (strstr(description, "cuda") || strstr(description, "rocm") || getenv("UCX_TCP_RX_SEG_SIZE"))
        return;
    snprintf(size, sizeof size, "%u", for_sockets.payload_max + 1024);
    variables_default("UCX_TCP_TX_SEG_SIZE", size);
    variables_default("UCX_TCP_TX_BUFS_GROW", "1");
    ucx->is_short_only = true;
}

int device_choose(struct net *net)
{
    struct ucx *ucx = ucx_of_net(net);
    char *description = describe_context(ucx);

    if (!description) {
        net->host->explain("out of memory for the list of UCX's devices");
        return ENOMEM;
    }
    const struct kind *kind = find_best_kind(ucx, description);

    if (kind && kind->fit == MINIMPI_FIT_SOCKETS && library_has_fragile_handshake())
        avoid_handshake(ucx, description);
    if (strstr(description, " tcp/"))
        configure_sockets(net->host);
    free(description);
    if (!kind || kind->fit < net->host->least_fit) {
        net->host->explain("UCX found no network device; see ucx_info -d, UCX_TLS and UCX_NET_DEVICES");
        return ENODEV;
    }
    net->port->fit = kind->fit;
    net->device_variable = "UCX_NET_DEVICES";
    ucx->tuning = kind->fit == MINIMPI_FIT_SOCKETS ? &for_sockets : &for_devices;
    ucx->has_rma = kind->has_rma || net_is_rma_forced;
    return 0;
}
