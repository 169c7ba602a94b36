/* Registration. A region is registered with the domain once, and its key serves every peer. */
#include "transports/ofi/memory.h"
#include "transports/ofi/ofi.h"

#include <string.h>

struct key {
    uint64_t key;
    uint64_t base; /* what the provider calls the region's first byte */
    uint64_t size;
};

static bool has_mode(const struct ofi *ofi, int mode)
{
    return ofi->info->domain_attr->mr_mode & mode;
}

/* For providers that leave the choice to us. A short key comes round again, and may then be refused as in use. */
static uint64_t next_key(const struct ofi *ofi)
{
    static uint64_t count;
    size_t size = ofi->info->domain_attr->mr_key_size;

    count++;
    return size && size < sizeof count ? count % (UINT64_C(1) << 8 * size) : count;
}

static int bind_region(const struct ofi *ofi, struct fid_mr *region)
{
    int result = fi_mr_bind(region, &ofi->endpoint->fid, 0);

    if (result == 0)
        result = fi_mr_enable(region);
    if (result != 0)
        fi_close(&region->fid);
    return result;
}

static uint64_t access_for(unsigned rights)
{
    return (rights & (MINIMPI_MAY_READ | MINIMPI_MAY_UPDATE) ? FI_REMOTE_READ : 0) |
           (rights & (MINIMPI_MAY_WRITE | MINIMPI_MAY_UPDATE) ? FI_REMOTE_WRITE : 0) |
           (rights & NET_AS_SOURCE ? FI_WRITE : 0) | (rights & NET_AS_DESTINATION ? FI_READ : 0) |
           (rights & NET_FOR_PACKETS ? FI_SEND | FI_RECV : 0);
}

static bool register_region(struct net_region *base)
{
    struct region *region = (struct region *)base;
    const struct ofi *ofi = ofi_of_net(base->regions->net);

    if (fi_mr_reg(ofi->domain, base->address, base->size, access_for(base->rights), 0, next_key(ofi), 0,
                  &region->handle, NULL) != 0 ||
        (has_mode(ofi, FI_MR_ENDPOINT) && bind_region(ofi, region->handle) != 0))
        return false;
    region->descriptor = fi_mr_desc(region->handle);
    return true;
}

static void deregister_region(struct net_region *region)
{
    fi_close(&((struct region *)region)->handle->fid);
}

const struct net_registrar registrar = {sizeof(struct region), register_region, deregister_region};

size_t memory_register(void *instance, void *address, size_t size, unsigned rights, void *bytes, void **registration)
{
    struct ofi *ofi = instance;
    struct net_region *region = ofi->has_rma && size ? net_region_open(&ofi->regions, address, size, rights) : NULL;

    if (!region)
        return 0;

    struct key key = {fi_mr_key(((struct region *)region)->handle),
                      (uintptr_t)address - (has_mode(ofi, FI_MR_VIRT_ADDR) ? 0 : (uintptr_t)region->address), size};
    memcpy(bytes, &key, sizeof key);
    *registration = region;
    return sizeof key;
}

bool memory_attach(void *endpoint, const void *bytes, size_t key_size, size_t size, struct minimpi_remote *remote)
{
    struct key key;

    if (!ofi_of(endpoint)->has_rma || key_size != sizeof key)
        return false;
    memcpy(&key, bytes, sizeof key);
    *remote = (struct minimpi_remote){.state = {[REMOTE_KEY] = key.key, [REMOTE_BASE] = key.base}};
    return size <= key.size;
}

void memory_detach(void *endpoint, struct minimpi_remote *remote)
{
    (void)endpoint;
    (void)remote;
}
