/* Which devices UCX has found, and what follows from that. */
#include "transports/ucx/device.h"
#include "support/clock.h"
#include "support/hardware.h"
#include "support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
    bool has_rma;      /* that needs no help from the target */
    bool suits_crowds; /* UCX has a way for many peers that keeps has_rma */
} kinds[] = {
    {"dc_mlx5/", MINIMPI_FIT_NATIVE, true, true},      {"rc_mlx5/", MINIMPI_FIT_NATIVE, true, false},
    {"rc_verbs/mlx", MINIMPI_FIT_NATIVE, true, false}, {"ugni_rdma/", MINIMPI_FIT_NATIVE, true, false},
    {"rc_verbs/", MINIMPI_FIT_DEVICE, true, false},    {"srd/", MINIMPI_FIT_DEVICE, false, false},
    {"ud_", MINIMPI_FIT_DEVICE, false, false},         {"tcp/", MINIMPI_FIT_SOCKETS, false, false},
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

struct device_list {
    char text[1024];
    size_t length;
    bool omits; /* a device that UCX has found */
};

static void add_device(struct device_list *list, const char *name)
{
    if (list->length < sizeof list->text)
        list->length += (size_t)snprintf(list->text + list->length, sizeof list->text - list->length, "%s%s",
                                         list->length ? "," : "", name);
}

/* Returns whether it has added more than loopback. */
static bool add_outer_interfaces(struct device_list *list, const char *description)
{
    bool has_outer = false;

    for (const char *name = description; (name = next_resource(name));) {
        char interface[IF_NAMESIZE];

        if (sscanf(name, "tcp/%15s", interface) != 1)
            continue;
        if (net_interface_is_inner(interface)) {
            list->omits = true;
        } else {
            has_outer |= strcmp(interface, "lo") != 0;
            add_device(list, interface);
        }
    }
    return has_outer;
}

/* A port of an adapter, such as mlx5_0:1. */
struct link {
    char name[64];
    uint64_t gigabits;
    bool is_infiniband;
    char subnet[20];                 /* the first half of its GID, which is mostly left at its default */
    char manager[12];                /* the address of its subnet manager */
    char interface[IF_NAMESIZE + 1]; /* under RoCE */
};

static struct link describe_link(const char *resource)
{
    struct link link = {0};
    char folder[200], path[230], layer[16];

    sscanf(resource, "%*[^/]/%63s", link.name);

    size_t length = strcspn(link.name, ":");
    snprintf(folder, sizeof folder, "/sys/class/infiniband/%.*s/ports/%s", (int)length, link.name,
             link.name + length + (link.name[length] == ':'));
    link.gigabits = read_number(folder, "rate", "", 0);
    snprintf(path, sizeof path, "%s/link_layer", folder);
    read_short_file(path, layer, sizeof layer);
    link.is_infiniband = starts_with(layer, "InfiniBand");
    snprintf(path, sizeof path, "%s/gids/0", folder);
    read_short_file(path, link.subnet, sizeof link.subnet);
    snprintf(path, sizeof path, "%s/sm_lid", folder);
    read_short_file(path, link.manager, sizeof link.manager);
    snprintf(path, sizeof path, "%s/gid_attrs/ndevs/0", folder);
    read_short_file(path, link.interface, sizeof link.interface);
    link.interface[strcspn(link.interface, "\n")] = '\0';
    return link;
}

/* Positive if the first is better. */
static int compare_links(const struct link *first, const struct link *second)
{
    if (first->gigabits != second->gigabits)
        return first->gigabits > second->gigabits ? 1 : -1;
    return first->is_infiniband - second->is_infiniband;
}

/* Returns how many links are as good as the best. */
static size_t find_best_links(const char *description, const struct kind *kind, struct link links[NET_ADAPTERS_MAX])
{
    size_t count = 0;

    for (const char *name = description; count < NET_ADAPTERS_MAX && (name = next_resource(name));) {
        if (!starts_with(name, kind->prefix))
            continue;

        struct link link = describe_link(name);
        int order = count ? compare_links(&link, &links[0]) : 0;
        count = order > 0 ? 0 : count;
        if (order >= 0)
            links[count++] = link;
    }
    return count;
}

static bool are_on_one_network(const struct link *first, const struct link *second)
{
    if (*first->interface)
        return net_share_subnet(first->interface, second->interface);
    return strcmp(first->subnet, second->subnet) == 0 && strcmp(first->manager, second->manager) == 0;
}

/* Where the links are on several networks, UCX must be free to pair them with those of the peer. */
static void add_links(struct device_list *list, const struct ucx *ucx, const char *description, const struct kind *kind)
{
    struct link links[NET_ADAPTERS_MAX];
    struct hardware_device adapters[NET_ADAPTERS_MAX] = {0};
    size_t count = find_best_links(description, kind, links);
    bool is_one_network = count > 0;

    for (size_t i = 0; i < count; i++) {
        sscanf(links[i].name, "%63[^:]", adapters[i].name);
        is_one_network &= i == 0 || are_on_one_network(&links[0], &links[i]);
    }
    if (is_one_network)
        add_device(list, links[net_choose_adapter(ucx->net.host, adapters, count)].name);
    for (size_t i = 0; i < count && !is_one_network; i++)
        add_device(list, links[i].name);
}

static bool is_tcp_asked_for(void)
{
    const char *transports = getenv("UCX_TLS");

    return transports && *transports != '^' && strstr(transports, "tcp");
}

/* Returns whether the list is worth having. */
static bool list_devices(struct device_list *list, const struct ucx *ucx, const char *description,
                         const struct kind *kind)
{
    if (kind->fit == MINIMPI_FIT_SOCKETS)
        return add_outer_interfaces(list, description) && list->omits;
    add_links(list, ucx, description, kind);
    if (is_tcp_asked_for())
        add_outer_interfaces(list, description);
    return true;
}

bool device_refine_context(struct ucx *ucx)
{
    char *description = describe_context(ucx);
    const struct kind *kind = description ? find_best_kind(ucx, description) : NULL;
    struct device_list list = {0};
    bool serves = kind && kind->fit >= ucx->net.host->least_fit;
    bool narrows = serves && !getenv("UCX_NET_DEVICES") && list_devices(&list, ucx, description, kind) &&
                   list.length < sizeof list.text;

    free(description);
    if (narrows)
        variables_set("UCX_NET_DEVICES", "%s", list.text);
    ucx->expects_crowd = serves && kind->suits_crowds;
    return narrows || ucx->expects_crowd;
}

/* The worker reads these. UCX warns of variables that nothing has read, so they are set only if it has sockets. */
static void configure_sockets(const struct minimpi_host *host)
{
    enum { PROBES = 100, LONGEST_PROBE_SECONDS = 32767 };
    uint64_t seconds = host->silence_max ? (host->silence_max - 1) / SECOND / PROBES + 1 : LONGEST_PROBE_SECONDS;

    /* Or else an idle connection would not outlive a link that is down for a quarter of a minute. */
    variables_default("UCX_TCP_KEEPINTVL", "%us", (unsigned)MIN(seconds, LONGEST_PROBE_SECONDS));
    variables_default("UCX_TCP_KEEPCNT", "%u", PROBES);
    /* Or else a send would wait, with the library's lock held, for a host that does not answer. */
    variables_default("UCX_TCP_CONN_NB", "yes");
    /* A packet in several segments would be copied together on arrival. With room for two, a receiver that has fallen
     * behind needs fewer system calls. */
    variables_default("UCX_TCP_RX_SEG_SIZE", "%u", 2 * (for_sockets.payload_max + 1024));
    variables_default("UCX_TCP_RX_BUFS_GROW", "1");
}

/* A connection gives up when 8 tries have each had a timeout: after 8 s by default. The tries cannot be more, and a
 * timeout is 4.096 us times a power of two. The infinite one would never try again. Datagrams, which also carry the
 * handshakes, are given up after 30 s, even if the whole job has been stopped for those. */
static void configure_verbs(const struct minimpi_host *host, const char *description)
{
    enum { TRIES = 8, DEFAULT_POWER = 18, HIGHEST_POWER = 31 };
    uint64_t timeout = UINT64_C(4096) << DEFAULT_POWER;

    while (timeout < UINT64_C(4096) << HIGHEST_POWER && (!host->silence_max || TRIES * timeout < host->silence_max))
        timeout *= 2;
    if (strstr(description, " rc_") || strstr(description, " dc_"))
        variables_default("UCX_RC_TIMEOUT", "%" PRIu64 "ns", timeout);
    if (strstr(description, " ud_"))
        variables_default("UCX_UD_TIMEOUT", "1000000s");
}

/* Makes short messages as large as packets. With a GPU, UCX sends none from memory whose kind it has not looked up. */
static void avoid_handshake(struct ucx *ucx, const char *description)
{
    if (strstr(description, "cuda") || strstr(description, "rocm") || getenv("UCX_TCP_RX_SEG_SIZE"))
        return;
    variables_default("UCX_TCP_TX_SEG_SIZE", "%u", for_sockets.payload_max + 1024);
    variables_default("UCX_TCP_TX_BUFS_GROW", "1");
    ucx->is_short_only = true;
}

/* Beside Slingshot or Omni-Path, which UCX does not drive, its devices are for storage or management. */
static bool has_other_fabric(void)
{
    enum { PORT_ACTIVE = 4 };

    return access("/sys/class/cxi/cxi0", F_OK) == 0 ||
           read_number("/sys/class/infiniband/hfi1_0/ports/1", "state", "", 0) == PORT_ACTIVE;
}

int device_choose(struct net *net)
{
    struct ucx *ucx = ucx_of_net(net);
    char *description = describe_context(ucx);

    if (!description)
        return explain_errno(net->host, "list UCX's devices");

    const struct kind *kind = find_best_kind(ucx, description);

    if (!kind || kind->fit < net->host->least_fit) {
        net->host->explain("UCX found no network device%s; see ucx_info -d, UCX_TLS and UCX_NET_DEVICES",
                           kind ? " but TCP" : "");
        free(description);
        return ENODEV;
    }
    if (kind->fit == MINIMPI_FIT_SOCKETS && library_is_before(14))
        avoid_handshake(ucx, description);
    if (strstr(description, " tcp/"))
        configure_sockets(net->host);
    if (!getenv("UCX_TIMEOUT")) /* which stands for both */
        configure_verbs(net->host, description);
    free(description);
    net->port->fit = kind->fit == MINIMPI_FIT_NATIVE && has_other_fabric() ? MINIMPI_FIT_DEVICE : kind->fit;
    net->device_variable = "UCX_NET_DEVICES";
    ucx->tuning = kind->fit == MINIMPI_FIT_SOCKETS ? &for_sockets : &for_devices;
    ucx->has_rma = kind->has_rma || net_is_rma_forced;
    return 0;
}
