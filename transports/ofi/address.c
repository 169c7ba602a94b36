/* Addresses: ours for the port, and a peer's for the address vector. */
#include "transports/ofi/address.h"
#include "support/text.h"

#include <rdma/fi_cm.h>
#include <stdio.h>
#include <string.h>

int address_publish(struct net *net)
{
    struct ofi *ofi = ofi_of_net(net);
    size_t size = MINIMPI_ADDRESS_MAX - sizeof ofi->dialect;

    ofi->dialect = (struct dialect){.protocol = ofi->info->ep_attr->protocol, .format = ofi->info->addr_format};
    snprintf(ofi->dialect.provider, sizeof ofi->dialect.provider, "%s", ofi->info->fabric_attr->prov_name);
    memcpy(net->port->address, &ofi->dialect, sizeof ofi->dialect);

    int result = fi_getname(&ofi->endpoint->fid, net->port->address + sizeof ofi->dialect, &size);
    net->port->address_size = sizeof ofi->dialect + size;
    return library_check(net, result, "fi_getname");
}

static bool check_dialect(struct endpoint *endpoint, const struct dialect *dialect)
{
    struct ofi *ofi = ofi_of(endpoint);
    char cause[200];

    if (memcmp(dialect, &ofi->dialect, sizeof ofi->dialect) == 0)
        return true;
    snprintf(cause, sizeof cause,
             "it uses libfabric's provider %.23s with protocol %u and address format %u, and this one %s with %u and "
             "%u (FI_PROVIDER chooses one for all)",
             dialect->provider, dialect->protocol, dialect->format, ofi->dialect.provider, ofi->dialect.protocol,
             ofi->dialect.format);
    net_lose(&endpoint->base, cause);
    return false;
}

bool address_resolve_first(struct endpoint *endpoint)
{
    /* The provider takes no size, so zeros follow the address. */
    struct {
        struct dialect dialect;
        uint64_t bytes[MINIMPI_ADDRESS_MAX / sizeof(uint64_t)];
    } address = {0};
    size_t size;

    if (!net_find_address(&endpoint->base, &address, &size) || !check_dialect(endpoint, &address.dialect))
        return false;
    net_await(&endpoint->base);
    endpoint->has_address =
        fi_av_insert(ofi_of(endpoint)->addresses, address.bytes, 1, &endpoint->address, 0, NULL) == 1;
    if (!endpoint->has_address)
        net_lose(&endpoint->base, "the provider does not accept its address");
    return endpoint->has_address;
}

/* Those that one process relays for have its address. EFA does not count how often that has been inserted. */
static bool is_address_needed(const struct endpoint *endpoint)
{
    if (!starts_with(ofi_of(endpoint)->dialect.provider, "efa"))
        return false;
    LIST_EACH (link, &endpoint->base.net->peers) {
        const struct endpoint *other = CONTAINER_OF(link, struct endpoint, base.known);

        if (other != endpoint && other->has_address && other->address == endpoint->address)
            return true;
    }
    return false;
}

void endpoint_free_if_unused(struct endpoint *endpoint)
{
    struct ofi *ofi = ofi_of(endpoint);

    if (LIKELY(!endpoint->base.is_disconnected) || endpoint->buffers || endpoint->transfers)
        return;
    /* PSM would say goodbye, and wait for the answer of a process that may be dead. */
    if (endpoint->has_address && !starts_with(ofi->dialect.provider, "psm") && !is_address_needed(endpoint))
        fi_av_remove(ofi->addresses, &endpoint->address, 1, 0);
    net_free(&endpoint->base);
}
