/* Chooses a provider and a device among those that the user's FI_ variables leave. */
#include "transports/ofi/provider.h"
#include "support/text.h"
#include "transports/ofi/ofi.h"
#include "transports/ofi/provider_list.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The best first. */
static const struct provider providers[] = {
    {"cxi", MINIMPI_FIT_NATIVE, WAKES_MOSTLY, COPIES_AND_UPDATES_ALONE},
    {"gni", MINIMPI_FIT_NATIVE, WAKES_NEVER, COPIES_ALONE},
    {"efa", MINIMPI_FIT_NATIVE, WAKES_MOSTLY, COPIES_HELPED},
    {"psm2", MINIMPI_FIT_NATIVE, WAKES_NEVER, COPIES_HELPED},
    {"opx", MINIMPI_FIT_NATIVE, WAKES_NEVER, COPIES_HELPED},
    {"psm", MINIMPI_FIT_NATIVE, WAKES_NEVER, COPIES_HELPED},
    {"verbs;ofi_rxm", MINIMPI_FIT_DEVICE, WAKES_BY_QUEUE, COPIES_ALONE},
    {"psm3", MINIMPI_FIT_DEVICE, WAKES_NEVER, COPIES_HELPED},
    {"net", MINIMPI_FIT_SOCKETS, WAKES_BY_SET, COPIES_NOTHING},
    {"tcp", MINIMPI_FIT_SOCKETS, WAKES_BY_QUEUE, COPIES_NOTHING},
    {"tcp;ofi_rxm", MINIMPI_FIT_SOCKETS, WAKES_BY_QUEUE, COPIES_NOTHING},
    {"any other", MINIMPI_FIT_FALLBACK, WAKES_NEVER, COPIES_NOTHING},
};

const struct provider *provider_of(const struct fi_info *info)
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

/* A library keeps the behaviour of the interface that it is asked for. 1.9 has all that we use, but before 1.18 EFA's
 * older adapters make no use of their RDMA. */
static uint32_t interface_version(void)
{
    return libfabric.version() >= FI_VERSION(1, 18) ? FI_VERSION(1, 18) : FI_VERSION(1, 9);
}

/* The hints name every mode that this transport honours. */
static int get_list(uint64_t rma, struct fi_info **list)
{
    struct fi_info *hints = libfabric.dupinfo(NULL);

    if (!hints)
        return -FI_ENOMEM;
    hints->caps = FI_MSG | FI_LOCAL_COMM | FI_REMOTE_COMM | rma;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->tx_attr->op_flags = rma ? FI_DELIVERY_COMPLETE : 0;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->control_progress = hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;

    int result = libfabric.getinfo(interface_version(), NULL, NULL, 0, hints, list);
    libfabric.freeinfo(hints);
    return result;
}

static int find_best(struct ofi *ofi)
{
    struct fi_info *list;

    TRY(get_list(0, &list));

    const struct fi_info *best = provider_list_pick(list, ofi->net.host, ofi->tries);
    ofi->info = best ? libfabric.dupinfo(best) : NULL;
    libfabric.freeinfo(list);
    return ofi->info ? 0 : best ? -FI_ENOMEM : -FI_ENODATA;
}

/* Finds the chosen endpoint with more capabilities. */
static int find_with(const struct ofi *ofi, uint64_t rma, struct fi_info **found)
{
    struct fi_info *list;

    TRY(get_list(rma, &list));

    const struct fi_info *match = provider_list_match(list, ofi->info);
    *found = match ? libfabric.dupinfo(match) : NULL;
    libfabric.freeinfo(list);
    return *found ? 0 : -FI_ENODATA;
}

static int explain_absence(const struct ofi *ofi, int result)
{
    const struct minimpi_host *host = ofi->net.host;
    char variables[256] = "", wanted[64] = "with a device for reliable datagrams between hosts";
    size_t used = 0;

    for (const char *const *name = (const char *const[]){"FI_PROVIDER", "FI_PROVIDER_PATH", "FI_TCP_IFACE", NULL};
         *name && used < sizeof variables; name++) {
        const char *value = getenv(*name);

        if (value)
            used += (size_t)snprintf(variables + used, sizeof variables - used, "%s %s=%s", used ? "" : " under", *name,
                                     value);
    }
    if (host->provider && *host->provider)
        snprintf(wanted, sizeof wanted, "%.32s, which rank 0 uses", host->provider);
    host->explain("libfabric %u.%u has no provider %s%s (%s); `fi_info -t FI_EP_RDM` lists those that it has",
                  FI_MAJOR(libfabric.version()), FI_MINOR(libfabric.version()), wanted, variables,
                  libfabric.strerror(-result));
    return ENODEV;
}

/* The PSM providers count the endpoints of one process, cxi states a constant, and the others count those of an
 * adapter. opx shares no contexts, though a plan for PSM2 expects that. */
static int check_endpoint_count(const struct ofi *ofi)
{
    const char *name = ofi->provider->name;
    size_t count =
        strcmp(name, "opx") == 0 ? ofi->net.host->contexts : ofi->info->domain_attr->ep_cnt * ofi->tries->adapters;

    if (!count || ofi->net.host->owner_index < count || starts_with(ofi->info->fabric_attr->prov_name, "psm") ||
        strcmp(name, "cxi") == 0)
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
    int result = find_best(ofi);
    struct fi_info *with_rma;

    if (result != 0)
        return explain_absence(ofi, result);
    ofi->provider = provider_of(ofi->info);

    enum copying copying = net_is_rma_forced ? COPIES_AND_UPDATES_ALONE : ofi->provider->copying;
    if ((copying == COPIES_AND_UPDATES_ALONE && find_with(ofi, FI_RMA | FI_ATOMIC, &with_rma) == 0) ||
        (copying != COPIES_NOTHING && find_with(ofi, FI_RMA, &with_rma) == 0)) {
        libfabric.freeinfo(ofi->info);
        ofi->info = with_rma;
        ofi->info->tx_attr->op_flags = 0; /* only writes wait for delivery, and each asks for that */
        ofi->has_rma = true;
    }
    net->port->fit = ofi->provider->fit;
    snprintf(net->port->device, sizeof net->port->device, "%s %s", ofi->info->fabric_attr->prov_name,
             ofi->info->domain_attr->name);
    snprintf(net->port->provider, sizeof net->port->provider, "%s", ofi->info->fabric_attr->prov_name);
    result = check_interface(ofi);
    return result ? result : check_endpoint_count(ofi);
}
