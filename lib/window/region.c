/* This process's regions, and the calls that change those of a dynamic window. */
#include "lib/window/region.h"

#include <stdlib.h>

struct registration {
    struct registration *next;
    const struct minimpi_memory *memory;
    void *handle;
    size_t key_size; /* 0 if the transport refused */
    unsigned char key[];
};

struct region {
    struct range_node node;
    struct registration *registrations; /* one for each transport that has needed one */
};

const struct minimpi_memory *local_memory(void)
{
    peer_connect(own_peer);
    return own_peer->transport->memory;
}

int region_add(struct window *window, uint64_t start, uint64_t size)
{
    struct region *region = malloc(sizeof *region);

    if (!region)
        return ERROR_NO_MEMORY();
    *region = (struct region){.node.range = {start, size}};
    range_set_add(size ? &window->regions : &window->empty_regions, &region->node);
    return MPI_SUCCESS;
}

static void destroy_region(struct range *range)
{
    struct region *region = CONTAINER_OF(range, struct region, node.range);

    while (region->registrations) {
        struct registration *registration = region->registrations;

        region->registrations = registration->next;
        if (registration->key_size)
            registration->memory->deregister_region(registration->handle);
        free(registration);
    }
    free(region);
}

void regions_clear(struct window *window)
{
    range_set_clear(&window->regions, destroy_region);
    range_set_clear(&window->empty_regions, destroy_region);
}

bool regions_cover(const struct window *window, uint64_t start, uint64_t size)
{
    for (;;) {
        const struct range *range = range_set_at(&window->regions, start);

        if (!range || range_holds(range, start, size))
            return range != NULL;
        size -= range->start + range->size - start;
        start = range->start + range->size;
    }
}

/* A transport is asked once, whatever the number of peers, and even if it refuses: a device may pin gigabytes before it
 * gives up. Without a key, or with NULL for lack of memory, origins use frames. */
static const struct registration *register_memory(struct window *window, struct region *region, const struct peer *peer)
{
    const struct minimpi_memory *memory = peer->transport->memory;
    unsigned rights = MINIMPI_MAY_READ | MINIMPI_MAY_WRITE | (window->far_peer ? MINIMPI_MAY_UPDATE : 0);
    struct registration *registration;
    struct memory_key key;
    void *handle = NULL;

    for (registration = region->registrations; registration; registration = registration->next)
        if (registration->memory == memory)
            return registration;
    key.size = peer_register(peer, window_address(window, region->node.range.start), region->node.range.size, rights,
                             key.bytes, &handle);
    registration = malloc(sizeof *registration + key.size);
    if (!registration) {
        if (key.size)
            memory->deregister_region(handle);
        return NULL;
    }
    *registration =
        (struct registration){.next = region->registrations, .memory = memory, .handle = handle, .key_size = key.size};
    memcpy(registration->key, key.bytes, key.size);
    region->registrations = registration;
    return registration;
}

void region_describe(struct window *window, uint64_t offset, const struct peer *peer, struct description *description)
{
    struct range *range = range_set_at(&window->regions, offset);

    *description =
        (struct description){.generation = atomic_load(&window->control->generation), .unit = (uint64_t)window->unit};
    if (!range)
        return;
    description->range = *range;

    const struct registration *registration =
        peer && peer->transport->memory ? register_memory(window, CONTAINER_OF(range, struct region, node.range), peer)
                                        : NULL;
    if (registration) {
        description->key.size = registration->key_size;
        memcpy(description->key.bytes, registration->key, registration->key_size);
    }
}

static int window_find_dynamic(MPI_Win handle, const char *argument, struct window **window)
{
    TRY(window_find(handle, argument, window));
    if ((*window)->flavor != MPI_WIN_FLAVOR_DYNAMIC)
        return ERROR(MPI_ERR_RMA_FLAVOR, "win was not made by MPI_Win_create_dynamic");
    return MPI_SUCCESS;
}

static int attach(struct window *window, void *base, MPI_Aint size)
{
    struct range range = {(uintptr_t)base, (uint64_t)size};

    if (size < 0 || range.start + range.size < range.start)
        return ERROR(MPI_ERR_SIZE, "size is %lld", (long long)size);
    if (!base && size > 0)
        return ERROR(MPI_ERR_BASE, "base is NULL, but size is %lld", (long long)size);

    const struct range *other = range_set_overlap(&window->regions, &range);
    if (other)
        return ERROR(MPI_ERR_RMA_ATTACH, "the %lld bytes at base %p overlap the %llu attached at %#llx",
                     (long long)size, base, (unsigned long long)other->size, (unsigned long long)other->start);
    return region_add(window, range.start, range.size);
}

static bool remove_region(struct range_set *set, const void *base)
{
    struct range *range = range_set_starting_at(set, (uintptr_t)base);

    if (!range)
        return false;
    range_set_remove(set, range);
    destroy_region(range);
    return true;
}

static int detach(struct window *window, const void *base)
{
    if (remove_region(&window->empty_regions, base))
        return MPI_SUCCESS;
    if (!remove_region(&window->regions, base))
        return ERROR(MPI_ERR_BASE, "base is %p, where no attached memory starts", base);
    atomic_fetch_add(&window->control->generation, 1);
    return MPI_SUCCESS;
}

#include "api/window/region.inc"
