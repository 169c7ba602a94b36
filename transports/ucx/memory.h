#ifndef TRANSPORTS_UCX_MEMORY_H
#define TRANSPORTS_UCX_MEMORY_H

#include "transports/net/region.h"
#include "transports/ucx/library.h"

struct endpoint;

struct region {
    struct net_region base;
    ucp_mem_h handle;
};

/* What attach() makes. */
struct remote_key {
    ucp_rkey_h handle; /* NULL once its endpoint has gone */
    uint64_t address;
    struct list link;
};

extern INTERNAL const struct net_registrar registrar;

static inline ucp_mem_h region_handle(const struct net_region *region)
{
    return ((const struct region *)region)->handle;
}

static inline struct remote_key *remote_key_of(const struct minimpi_remote *remote)
{
    return (struct remote_key *)(uintptr_t)remote->state[0];
}

/* These are the contract's register_region(), attach() and detach(). */
size_t memory_register(void *instance, void *address, size_t size, unsigned rights, void *key, void **registration);
bool memory_attach(void *endpoint, const void *key, size_t key_size, size_t size, struct minimpi_remote *remote);
void memory_detach(void *endpoint, struct minimpi_remote *remote);

/* UCX wants a key destroyed before its endpoint is closed. */
void memory_destroy_keys(struct endpoint *endpoint);

#endif
