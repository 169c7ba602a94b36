#ifndef TRANSPORTS_UCX_MEMORY_H
#define TRANSPORTS_UCX_MEMORY_H

#include "support/list.h"
#include "transports/ucx/library.h"

struct ucx;

struct region {
    ucp_mem_h handle; /* NULL if it is not registered */
    struct ucx *ucx;
    void *address;
    size_t size;
};

/* Returns false if the budget or the device refuses. Deregistering is safe on zeros. */
bool region_register(struct ucx *ucx, struct region *region, void *address, size_t size);
void region_deregister(struct region *region);

struct copies {
    struct list running, finished;
    unsigned count;
};

/* These are the contract's register_region(), deregister_region(), attach(), detach() and copy(). */
size_t memory_register(struct ucx *ucx, void *address, size_t size, void *key, void **handle);
void memory_deregister(void *handle);
bool memory_attach(void *endpoint, const void *key, size_t key_size, size_t size, struct minimpi_remote *remote);
void memory_detach(void *endpoint, struct minimpi_remote *remote);
enum minimpi_result copy_start(void *endpoint, const struct minimpi_remote *remote, const struct minimpi_copy *order);

/* Calls the completions of the copies that have finished, and returns how many. */
unsigned copies_complete(struct copies *copies);
bool copies_have_finished(const struct copies *copies);
void copies_close(struct copies *copies);

#endif
