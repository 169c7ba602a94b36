#include "transports/ofi/provider_list.h"

#include "support/hardware.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

static bool is_equal(const char *first, const char *second)
{
    return strcmp(first ? first : "", second ? second : "") == 0;
}

/* An adapter may have several domains, such as mlx5_0 and mlx5_0-xrc, and each several addresses. */
static const char *adapter_of(const struct fi_info *info)
{
    const struct fi_device_attr *device = info->nic ? info->nic->device_attr : NULL;

    return device && device->name ? device->name : info->domain_attr->name;
}

static size_t speed_of(const struct fi_info *info)
{
    return info->nic && info->nic->link_attr ? info->nic->link_attr->speed : 0;
}

/* How badly an entry serves other hosts: one whose link is down or of loopback not at all, a link-local one only if
 * their interfaces happen to have the same index, and one of an inner bridge only by luck. */
static int handicap_of(const struct fi_info *info)
{
    const struct sockaddr_in *four = info->src_addr;
    const struct sockaddr_in6 *six = info->src_addr;

    if (info->nic && info->nic->link_attr && info->nic->link_attr->state == FI_LINK_DOWN)
        return 5;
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

/* Where it has no interface but loopback, the provider net offers an endpoint that cannot be enabled. The fabric
 * efa-direct comes before efa, and carries only messages of one packet. */
static bool is_usable(const struct fi_info *info)
{
    return !(is_equal(info->fabric_attr->prov_name, "net") && is_equal(info->domain_attr->name, "net")) &&
           !is_equal(info->fabric_attr->name, "efa-direct");
}

/* A provider over sockets that fails on one interface would on all. Those that we do not know are mostly layers over
 * the ones that have failed. */
static bool has_been_tried(const struct fi_info *info, const struct tries *tries)
{
    for (size_t i = 0; i < tries->count; i++)
        if (is_equal(tries->picks[i].provider, info->fabric_attr->prov_name) &&
            (provider_of(info)->fit <= MINIMPI_FIT_SOCKETS || is_equal(tries->picks[i].adapter, adapter_of(info))))
            return true;
    return tries->count > 0 && provider_of(info)->fit == MINIMPI_FIT_FALLBACK;
}

static bool is_allowed(const struct fi_info *info, const struct minimpi_host *host, const struct tries *tries)
{
    const char *only = host->provider && !*host->provider ? tries->picks[0].provider : host->provider;

    return (!only || !*only || is_equal(only, info->fabric_attr->prov_name)) && is_usable(info) &&
           provider_of(info)->fit >= host->least_fit && !has_been_tried(info, tries);
}

static bool is_better(const struct fi_info *info, const struct fi_info *best)
{
    if (provider_of(info) != provider_of(best))
        return provider_of(info) < provider_of(best);
    if (handicap_of(info) != handicap_of(best))
        return handicap_of(info) < handicap_of(best);
    return provider_of(info)->fit >= MINIMPI_FIT_DEVICE && speed_of(info) > speed_of(best);
}

static const struct fi_info *find_best(const struct fi_info *list, const struct minimpi_host *host,
                                       const struct tries *tries)
{
    const struct fi_info *best = NULL;

    for (const struct fi_info *info = list; info; info = info->next)
        if (is_allowed(info, host, tries) && (!best || is_better(info, best)))
            best = info;
    return best;
}

static bool speaks_like(const struct fi_info *info, const struct fi_info *other)
{
    return is_equal(info->fabric_attr->prov_name, other->fabric_attr->prov_name) &&
           is_equal(info->fabric_attr->name, other->fabric_attr->name) && info->addr_format == other->addr_format;
}

/* Empty if the entry has no address of IP. */
static void format_address(const struct fi_info *info, char text[INET6_ADDRSTRLEN])
{
    *text = '\0';
    if (info->src_addr && info->addr_format == FI_SOCKADDR_IN)
        inet_ntop(AF_INET, &((const struct sockaddr_in *)info->src_addr)->sin_addr, text, INET6_ADDRSTRLEN);
    if (info->src_addr && info->addr_format == FI_SOCKADDR_IN6)
        inet_ntop(AF_INET6, &((const struct sockaddr_in6 *)info->src_addr)->sin6_addr, text, INET6_ADDRSTRLEN);
}

static bool is_on_same_network(const struct fi_info *info, const struct fi_info *other)
{
    char first[INET6_ADDRSTRLEN], second[INET6_ADDRSTRLEN];

    format_address(info, first);
    format_address(other, second);
    return speaks_like(info, other) && (is_equal(first, second) || net_share_subnet(first, second));
}

static struct hardware_device describe_adapter(const struct fi_info *info)
{
    const struct fi_bus_attr *bus = info->nic ? info->nic->bus_attr : NULL;
    struct hardware_device adapter = {0};

    if (bus && bus->bus_type == FI_BUS_PCI)
        adapter = (struct hardware_device){"",
                                           true,
                                           bus->attr.pci.domain_id,
                                           bus->attr.pci.bus_id,
                                           bus->attr.pci.device_id,
                                           bus->attr.pci.function_id};
    snprintf(adapter.name, sizeof adapter.name, "%s", adapter_of(info));
    return adapter;
}

/* Lists the first entry of each adapter that is as good as the best, and on its network. Returns how many. */
static size_t list_equals(const struct fi_info *best, const struct tries *tries, const struct fi_info *equals[])
{
    size_t count = 0;

    for (const struct fi_info *info = best; info && count < NET_ADAPTERS_MAX; info = info->next) {
        size_t known = 0;

        while (known < count && !is_equal(adapter_of(equals[known]), adapter_of(info)))
            known++;
        if (known == count && !is_better(best, info) && !has_been_tried(info, tries) && is_on_same_network(best, info))
            equals[count++] = info;
    }
    return count;
}

static void note_pick(struct tries *tries, const struct fi_info *info, size_t equals)
{
    if (tries->count == 0 || !is_equal(tries->picks[tries->count - 1].provider, info->fabric_attr->prov_name))
        tries->adapters = equals;
    snprintf(tries->picks[tries->count].provider, sizeof tries->picks->provider, "%s", info->fabric_attr->prov_name);
    snprintf(tries->picks[tries->count].adapter, sizeof tries->picks->adapter, "%s", adapter_of(info));
    tries->count++;
}

const struct fi_info *provider_list_pick(const struct fi_info *list, const struct minimpi_host *host,
                                         struct tries *tries)
{
    const struct fi_info *equals[NET_ADAPTERS_MAX] = {find_best(list, host, tries)};
    struct hardware_device adapters[NET_ADAPTERS_MAX];

    tries->has_more = false;
    if (!equals[0])
        return NULL;

    /* PSM deals out contexts that are shared by itself. */
    bool may_spread = provider_of(equals[0])->fit >= MINIMPI_FIT_DEVICE && host->contexts == host->owners;
    size_t count = may_spread ? list_equals(equals[0], tries, equals) : 1;
    for (size_t i = 0; i < count; i++)
        adapters[i] = describe_adapter(equals[i]);

    const struct fi_info *pick = equals[net_choose_adapter(host, adapters, count)];
    note_pick(tries, pick, count);
    tries->has_more = tries->count < TRIES_MAX && find_best(list, host, tries);
    return pick;
}

const struct fi_info *provider_list_match(const struct fi_info *list, const struct fi_info *like)
{
    for (const struct fi_info *info = list; info; info = info->next)
        if (speaks_like(info, like) && is_equal(info->domain_attr->name, like->domain_attr->name) &&
            handicap_of(info) == handicap_of(like))
            return info;
    return NULL;
}
