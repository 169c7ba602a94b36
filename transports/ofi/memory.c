/* Registration. A region is registered with the domain once, and its key serves every peer. */
#include "transports/ofi/memory.h"
#include "transports/ofi/ofi.h"

#include <stdlib.h>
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

int registration_open(struct ofi *ofi, const void *address, size_t size, uint64_t access,
                      struct registration *registration)
{
    struct fid_mr *region;

    if (!net_pin(&ofi->net, address, size))
        return -FI_ENOSPC;
    int result = fi_mr_reg(ofi->domain, address, size, access, 0, next_key(ofi), 0, &region, NULL);
    if (result == 0 && has_mode(ofi, FI_MR_ENDPOINT))
        result = bind_region(ofi, region);
    if (result != 0) {
        net_pin_failed(&ofi->net, address, size);
        return result;
    }
    *registration = (struct registration){region, fi_mr_desc(region), &ofi->net, address, size};
    return 0;
}

void registration_close(struct registration *registration)
{
    if (!registration->region)
        return;
    fi_close(&registration->region->fid);
    net_unpin(registration->net, registration->address, registration->size);
    *registration = (struct registration){0};
}

size_t memory_register(struct ofi *ofi, void *address, size_t size, void *bytes, void **handle)
{
    struct registration *registration = ofi->has_rma && size ? malloc(sizeof *registration) : NULL;

    if (!registration)
        return 0;
    /* A send buffer may be read-only. */
    if (registration_open(ofi, address, size, FI_REMOTE_READ | FI_REMOTE_WRITE, registration) != 0 &&
        registration_open(ofi, address, size, FI_REMOTE_READ, registration) != 0) {
        free(registration);
        return 0;
    }

    struct key key = {fi_mr_key(registration->region), has_mode(ofi, FI_MR_VIRT_ADDR) ? (uintptr_t)address : 0, size};
    memcpy(bytes, &key, sizeof key);
    *handle = registration;
    return sizeof key;
}

void memory_deregister(void *handle)
{
    registration_close(handle);
    free(handle);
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
