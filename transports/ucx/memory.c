/* Registration and keys. Every region that the device touches is registered here, so that the account sees it. */
#include "transports/ucx/memory.h"
#include "transports/ucx/connection.h"

#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A key is this, and then UCX's own. */
struct key_head {
    uint64_t address, size;
};

/* Has the kernel add zero, atomically, to the word that holds a byte. */
static bool is_writable(const char *byte)
{
    uint32_t unused = 0;

    return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0, (uintptr_t)byte / 4 * 4,
                   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

/* UCX registers with every right, whatever it is asked for, and prints errors if the memory is read-only. */
static bool register_region(struct net_region *region)
{
    ucp_mem_map_params_t parameters = {.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH,
                                       .address = region->address,
                                       .length = region->size};

    if (!is_writable(region->address) || !is_writable(region->address + region->size - 1))
        return false;
    library_forget(region->address, region->size);
    return ucp.mem_map(ucx_of_net(region->regions->net)->context, &parameters, &((struct region *)region)->handle) ==
           UCS_OK;
}

static void deregister_region(struct net_region *region)
{
    library_forget(region->address, region->size);
    ucp.mem_unmap(ucx_of_net(region->regions->net)->context, region_handle(region));
}

const struct net_registrar registrar = {sizeof(struct region), register_region, deregister_region};

static size_t write_key(const struct ucx *ucx, const struct net_region *region, struct key_head head, char *key)
{
    void *packed;
    size_t size;

    if (ucp.rkey_pack(ucx->context, region_handle(region), &packed, &size) != UCS_OK)
        return 0;

    bool fits = sizeof head + size <= MINIMPI_KEY_MAX;
    if (fits) {
        memcpy(key, &head, sizeof head);
        memcpy(key + sizeof head, packed, size);
    }
    ucp.rkey_buffer_release(packed);
    return fits ? sizeof head + size : 0;
}

size_t memory_register(void *instance, void *address, size_t size, unsigned rights, void *key, void **registration)
{
    struct ucx *ucx = instance;
    struct net_region *region = ucx->has_rma && size ? net_region_open(&ucx->regions, address, size, rights) : NULL;
    size_t key_size = region ? write_key(ucx, region, (struct key_head){(uintptr_t)address, size}, key) : 0;

    if (key_size)
        *registration = region;
    else
        net_region_close(region);
    return key_size;
}

bool memory_attach(void *argument, const void *key, size_t key_size, size_t size, struct minimpi_remote *remote)
{
    struct endpoint *endpoint = argument;
    /* UCX takes no length, so a key that is cut short must run into zeros. */
    char packed[2 * MINIMPI_KEY_MAX] = {0};
    struct key_head head;

    if (!ucx_of(endpoint)->has_rma || key_size <= sizeof head || key_size > MINIMPI_KEY_MAX)
        return false;
    memcpy(&head, key, sizeof head);
    memcpy(packed, (const char *)key + sizeof head, key_size - sizeof head);

    struct remote_key *attached = size <= head.size && endpoint_handle(endpoint) ? malloc(sizeof *attached) : NULL;
    if (!attached || ucp.ep_rkey_unpack(endpoint_handle(endpoint), packed, &attached->handle) != UCS_OK) {
        free(attached);
        return false;
    }
    attached->address = head.address;
    if (!endpoint->keys.next)
        list_init(&endpoint->keys);
    list_append(&endpoint->keys, &attached->link);
    *remote = (struct minimpi_remote){.state = {(uintptr_t)attached}};
    return true;
}

static void destroy_key(struct remote_key *key)
{
    ucp.rkey_destroy(key->handle);
    key->handle = NULL;
    list_remove(&key->link);
}

void memory_detach(void *endpoint, struct minimpi_remote *remote)
{
    struct remote_key *key = remote_key_of(remote);

    (void)endpoint;
    if (key->handle)
        destroy_key(key);
    free(key);
}

void memory_destroy_keys(struct endpoint *endpoint)
{
    if (!endpoint->keys.next)
        return;
    LIST_EACH (link, &endpoint->keys)
        destroy_key(CONTAINER_OF(link, struct remote_key, link));
}
