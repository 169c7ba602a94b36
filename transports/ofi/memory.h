#ifndef TRANSPORTS_OFI_MEMORY_H
#define TRANSPORTS_OFI_MEMORY_H

#include "transports/ofi/library.h"

struct ofi;

/* What attach() keeps in a remote region's state. */
enum { REMOTE_KEY, REMOTE_BASE };

/* Memory that the domain knows. All zeros if it does not. */
struct registration {
    struct fid_mr *region;
    void *descriptor;
    struct net *net;
    const void *address;
    size_t size;
};

/* Returns 0, or a negative libfabric error: -FI_ENOSPC if the region does not fit the budget. */
int registration_open(struct ofi *ofi, const void *address, size_t size, uint64_t access,
                      struct registration *registration);
void registration_close(struct registration *registration);

/* These are the contract's register_region(), deregister_region(), attach() and detach(). */
size_t memory_register(struct ofi *ofi, void *address, size_t size, void *bytes, void **handle);
void memory_deregister(void *handle);
bool memory_attach(void *endpoint, const void *bytes, size_t key_size, size_t size, struct minimpi_remote *remote);
void memory_detach(void *endpoint, struct minimpi_remote *remote);

#endif
