#ifndef TRANSPORTS_OFI_MEMORY_H
#define TRANSPORTS_OFI_MEMORY_H

#include "transports/net/region.h"
#include "transports/ofi/library.h"

/* What attach() keeps in a remote region's state. */
enum { REMOTE_KEY, REMOTE_BASE };

struct region {
    struct net_region base;
    struct fid_mr *handle;
    void *descriptor;
};

extern INTERNAL const struct net_registrar registrar;

/* NULL for NULL. */
static inline void *region_descriptor(const struct net_region *region)
{
    return region ? ((const struct region *)region)->descriptor : NULL;
}

/* These are the contract's register_region(), attach() and detach(). */
size_t memory_register(void *instance, void *address, size_t size, unsigned rights, void *bytes, void **registration);
bool memory_attach(void *endpoint, const void *bytes, size_t key_size, size_t size, struct minimpi_remote *remote);
void memory_detach(void *endpoint, struct minimpi_remote *remote);

#endif
