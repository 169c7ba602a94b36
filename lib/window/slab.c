#include "lib/window/slot.h"

#include "progress/path.h"

#include <stdlib.h>

enum { BLOCKS = 32, SLAB_SIZE = BLOCKS * CONTROL_SIZE };

struct slab {
    struct list link;
    char *memory;
    uint32_t used; /* a bit for each block */
    void *registration;
    struct memory_key key;
};

/* Those with a free block come first. */
static struct list slabs = LIST_EMPTY(slabs);

static struct slab *slab_at(struct list *link)
{
    return CONTAINER_OF(link, struct slab, link);
}

static void destroy(struct slab *slab)
{
    if (slab->key.size)
        paths.network.transport->memory->deregister_region(slab->registration);
    if (slab->memory)
        peer_memory_release(slab->memory);
    free(slab);
}

static bool add_slab(void)
{
    const struct path *network = &paths.network;
    struct slab *slab = paths.is_network_shared && network->port.has_rdma ? calloc(1, sizeof *slab) : NULL;

    if (!slab)
        return false;
    slab->memory = peer_memory_allocate(SLAB_SIZE, false);
    if (slab->memory)
        slab->key.size = network->transport->memory->register_region(network->port.instance, slab->memory, SLAB_SIZE,
                                                                     MINIMPI_MAY_READ | MINIMPI_MAY_WRITE,
                                                                     slab->key.bytes, &slab->registration);
    if (!slab->key.size) {
        destroy(slab);
        return false;
    }
    list_prepend(&slabs, &slab->link);
    return true;
}

void slabs_start(void)
{
    add_slab();
}

void slabs_stop(void)
{
    LIST_EACH (link, &slabs)
        destroy(slab_at(link));
    list_init(&slabs);
}

void *slab_take(void)
{
    if ((list_is_empty(&slabs) || slab_at(slabs.next)->used == UINT32_MAX) && !add_slab())
        return NULL;

    struct slab *slab = slab_at(slabs.next);
    size_t index = (size_t)__builtin_ctz(~slab->used);
    slab->used |= UINT32_C(1) << index;
    if (slab->used == UINT32_MAX) {
        list_remove(&slab->link);
        list_append(&slabs, &slab->link);
    }
    return memset(slab->memory + index * CONTROL_SIZE, 0, CONTROL_SIZE);
}

static struct slab *find(const void *address)
{
    LIST_EACH (link, &slabs)
        if ((uintptr_t)address - (uintptr_t)slab_at(link)->memory < SLAB_SIZE)
            return slab_at(link);
    return NULL;
}

bool slab_give(void *address)
{
    struct slab *slab = find(address);

    if (!slab)
        return false;
    slab->used &= ~(UINT32_C(1) << ((char *)address - slab->memory) / CONTROL_SIZE);
    list_remove(&slab->link);
    list_prepend(&slabs, &slab->link);
    return true;
}

bool slab_describe(const void *address, struct description *description)
{
    const struct slab *slab = find(address);

    if (!slab)
        return false;
    description->range = (struct range){(uint64_t)((const char *)address - slab->memory), CONTROL_SIZE};
    description->key = slab->key;
    return true;
}
