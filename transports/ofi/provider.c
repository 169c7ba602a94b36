/* Chooses a provider and a device among those that the user's FI_ variables leave. */
#include "transports/ofi/provider.h"
#include "support/text.h"
#include "transports/ofi/ofi.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The oldest interface that has all we use. Later libraries keep its behaviour. */
#define OFI_VERSION FI_VERSION(1, 9)

/* The best first. */
static const struct provider providers[] = {
    {"cxi", MINIMPI_FIT_NATIVE, WAKES_NEVER, true},
    {"gni", MINIMPI_FIT_NATIVE, WAKES_NEVER, true},
    {"efa", MINIMPI_FIT_NATIVE, WAKES_NEVER, false},
    {"psm2", MINIMPI_FIT_NATIVE, WAKES_NEVER, false},
    {"opx", MINIMPI_FIT_NATIVE, WAKES_NEVER, false},
    {"psm", MINIMPI_FIT_NATIVE, WAKES_NEVER, false},
    {"verbs;ofi_rxm", MINIMPI_FIT_DEVICE, WAKES_BY_QUEUE, true},
    {"psm3", MINIMPI_FIT_DEVICE, WAKES_NEVER, false},
    {"net", MINIMPI_FIT_SOCKETS, WAKES_BY_SET, false},
    {"tcp", MINIMPI_FIT_SOCKETS, WAKES_BY_QUEUE, false},
    {"tcp;ofi_rxm", MINIMPI_FIT_SOCKETS, WAKES_BY_QUEUE, false},
    {"any other", MINIMPI_FIT_FALLBACK, WAKES_NEVER, false},
};

static const struct provider *provider_of(const struct fi_info *info)
{
    const struct provider *other = &providers[COUNT_OF(providers) - 1], *provider = providers;
    const char *name = info->fabric_attr->prov_name, *fabric = info->fabric_attr->name;

    /* psm3 also offers itself on any Ethernet interface, through sockets. */
    if (starts_with(name, "psm3") && fabric && (starts_with(fabric, "TCP") || starts_with(fabric, "UDP")))
        return other;
    /* Later versions keep the name net for what is now tcp. */
    if (strcmp(name, "net") == 0 && libfabric.version() >= FI_VERSION(1, 18))
        name = "tcp";
    while (provider != other && strcmp(provider->name, name) != 0)
        provider++;
    return provider;
}

/* How badly an address serves other hosts: one of loopback not at all, a link-local one only if their interfaces
 * happen to have the same index, and one of an inner bridge only by luck. */
static int handicap_of(const struct fi_info *info)
{
    const struct sockaddr_in *four = info->src_addr;
    const struct sockaddr_in6 *six = info->src_addr;

    if (!info->src_addr || (info->addr_format != FI_SOCKADDR_IN && info->addr_format != FI_SOCKADDR_IN6))
        return 0;
    if (info->addr_format == FI_SOCKADDR_IN && ntohl(four->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET)
        return 3;
    if (info->addr_format == FI_SOCKADDR_IN6 && IN6_IS_ADDR_LOOPBACK(&six->sin6_addr))
        return 4;
    if (info->addr_format == FI_SOCKADDR_IN6 && IN6_IS_ADDR_LINKLOCAL(&six->sin6_addr))
        return 2;
    return net_interface_is_inner(info->domain_attr->name);
}

/* Where it has no interface but loopback, the provider net offers an endpoint that cannot be enabled. */
static bool is_usable(const struct fi_info *info)
{
    return strcmp(info->fabric_attr->prov_name, "net") != 0 || strcmp(info->domain_attr->name, "net") != 0;
}

static bool is_better(const struct fi_info *info, const struct fi_info *best)
{
    if (provider_of(info) != provider_of(best))
        return provider_of(info) < provider_of(best);
    return handicap_of(info) < handicap_of(best);
}

/* Finds the best endpoint, of one provider if `name` is set. The hints list every mode that this transport honours. */
static int find_best(const char *name, bool wants_rma, struct fi_info **found)
{
    struct fi_info *hints = libfabric.dupinfo(NULL), *list = NULL;

    if (!hints)
        return -FI_ENOMEM;
    hints->caps = FI_MSG | FI_LOCAL_COMM | FI_REMOTE_COMM | (wants_rma ? FI_RMA : 0);
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->tx_attr->op_flags = wants_rma ? FI_DELIVERY_COMPLETE : 0;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->control_progress = hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;

    int result = libfabric.getinfo(OFI_VERSION, NULL, NULL, 0, hints, &list);
    libfabric.freeinfo(hints);
    if (result != 0)
        return result;

    const struct fi_info *best = NULL;
    for (const struct fi_info *info = list; info; info = info->next)
        if ((!name || strcmp(name, info->fabric_attr->prov_name) == 0) && is_usable(info) &&
            (!best || is_better(info, best)))
            best = info;
    *found = best ? libfabric.dupinfo(best) : NULL;
    libfabric.freeinfo(list);
    return *found ? 0 : best ? -FI_ENOMEM : -FI_ENODATA;
}

static int explain_absence(const struct ofi *ofi, int result)
{
    char variables[256] = "";
    size_t used = 0;

    for (const char *const *name = (const char *const[]){"FI_PROVIDER", "FI_PROVIDER_PATH", "FI_TCP_IFACE", NULL};
         *name && used < sizeof variables; name++) {
        const char *value = getenv(*name);

        if (value)
            used += (size_t)snprintf(variables + used, sizeof variables - used, "%s %s=%s", used ? "" : " under", *name,
                                     value);
    }
    ofi->net.host->explain("libfabric %u.%u has no provider with a device for reliable datagrams between hosts%s (%s); "
                           "`fi_info -t FI_EP_RDM` lists those that it has",
                           FI_MAJOR(libfabric.version()), FI_MINOR(libfabric.version()), variables,
                           libfabric.strerror(-result));
    return ENODEV;
}

/* The PSM providers count the endpoints of one process, and the others those of the device. */
static int check_endpoint_count(const struct ofi *ofi)
{
    size_t count = ofi->info->domain_attr->ep_cnt;

    if (!count || ofi->net.host->owner_index < count || starts_with(ofi->info->fabric_attr->prov_name, "psm"))
        return 0;
    ofi->net.host->explain("%s has only %zu endpoints", ofi->net.port->device, count);
    return EBUSY;
}

/* The TCP providers take any interface if none starts with the name that the user gave. */
static int check_interface(struct ofi *ofi)
{
    bool is_old_net = strcmp(ofi->provider->name, "net") == 0; /* see library.c */
    const char *wanted = getenv(is_old_net ? "FI_NET_IFACE" : "FI_TCP_IFACE");

    if (ofi->provider->fit != MINIMPI_FIT_SOCKETS)
        return 0;
    ofi->net.device_variable = "FI_TCP_IFACE";
    if (!wanted || starts_with(ofi->info->domain_attr->name, wanted))
        return 0;
    ofi->net.host->explain("FI_TCP_IFACE is %.64s, and no such interface is up and has an address", wanted);
    return ENODEV;
}

int provider_choose(struct net *net)
{
    struct ofi *ofi = ofi_of_net(net);
    int result = find_best(NULL, false, &ofi->info);
    struct fi_info *with_rma;

    if (result != 0)
        return explain_absence(ofi, result);
    ofi->provider = provider_of(ofi->info);
    if (ofi->provider->fit < net->host->least_fit)
        return explain_absence(ofi, -FI_ENODATA);
    if ((ofi->provider->has_rdma || net_is_rma_forced) &&
        find_best(ofi->info->fabric_attr->prov_name, true, &with_rma) == 0) {
        libfabric.freeinfo(ofi->info);
        ofi->info = with_rma;
        ofi->info->tx_attr->op_flags = 0; /* only writes wait for delivery, and each asks for that */
        ofi->has_rma = true;
    }
    net->port->fit = ofi->provider->fit;
    snprintf(net->port->device, sizeof net->port->device, "%s %s", ofi->info->fabric_attr->prov_name,
             ofi->info->domain_attr->name);
    result = check_interface(ofi);
    return result ? result : check_endpoint_count(ofi);
}
