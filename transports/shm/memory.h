#ifndef TRANSPORTS_SHM_MEMORY_H
#define TRANSPORTS_SHM_MEMORY_H

#include "transports/shm/heap.h"

/* These are the contract's register_region(), deregister_region(), attach(), detach() and copy(). */
size_t shm_register(const struct heap *heap, void *address, size_t size, void *bytes, void **handle);
void shm_deregister(void *handle);
bool shm_attach(void *argument, const void *bytes, size_t key_size, size_t size, struct minimpi_remote *remote);
void shm_detach(void *endpoint, struct minimpi_remote *remote);
enum minimpi_result shm_copy(void *endpoint, const struct minimpi_remote *remote, const struct minimpi_copy *copy);

#endif
