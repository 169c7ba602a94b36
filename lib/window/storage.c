#include "lib/window/storage.h"

#include "lib/coll/coll.h"
#include "lib/window/members.h"
#include "lib/window/slot.h"
#include "support/capacity.h"
#include "support/system.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* Memory that no peer can map. The page before it has the mapping's size. NULL if there is none. */
static void *map_alone(size_t size, bool is_shared)
{
    size_t *header = mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE,
                          MAP_ANONYMOUS | (is_shared ? MAP_SHARED : MAP_PRIVATE), -1, 0);

    if (header == MAP_FAILED)
        return NULL;
    *header = page_size() + size;
    return (char *)header + page_size();
}

static void unmap_alone(void *address)
{
    size_t *header = (void *)((char *)address - page_size());

    munmap(header, *header);
}

static int error_no_room(size_t size)
{
    return ERROR(MPI_ERR_RMA_SHARED, "shared memory has no room for a window of %zu bytes%s", size,
                 resource_limits(EFBIG));
}

static int error_too_large(const struct window *window, size_t size, const char *limit)
{
    return ERROR(MPI_ERR_NO_MEM, "there is no memory for a %swindow of %zu bytes%s%s",
                 window->flavor == MPI_WIN_FLAVOR_SHARED ? "shared " : "", size, limit, memory_limits(size));
}

/* Zeroed memory that nothing has touched, so that each page lands where its first user runs. When there is no more that
 * peers can map, only a shared window fails: the others are then reached like the user's own memory. */
static int allocate(const struct window *window, struct allocation *allocation, size_t size)
{
    bool is_shared = window->flavor == MPI_WIN_FLAVOR_SHARED;

    allocation->address = peer_memory_allocate(size, !is_shared && allocation == &window->storage.data);
    if (!allocation->address && errno == EFBIG) {
        if (is_shared && window->rank_count > 1)
            return error_no_room(size);
        allocation->address = map_alone(size, is_shared);
    }
    return allocation->address ? MPI_SUCCESS : error_too_large(window, size, "");
}

static void register_memory(struct allocation *allocation, size_t size, struct memory_key *key)
{
    key->size = !local_memory()
                    ? 0
                    : peer_register(own_peer, allocation->address, size, MINIMPI_MAY_READ | MINIMPI_MAY_WRITE,
                                    key->bytes, &allocation->registration);
    allocation->is_registered = key->size > 0;
}

static void release(struct allocation *allocation)
{
    if (allocation->is_registered)
        local_memory()->deregister_region(allocation->registration);
    if (allocation->address && !slab_give(allocation->address) && !peer_memory_release(allocation->address))
        unmap_alone(allocation->address);
}

int storage_allocate_control(struct window *window, struct memory_key *key)
{
    /* A key to a slab is for all its windows, and for good, so no other job gets one. */
    window->storage.control.address = window_spans_jobs(window) ? NULL : slab_take();
    if (!window->storage.control.address)
        TRY(allocate(window, &window->storage.control, sizeof *window->control));
    window->control = window->storage.control.address;
    register_memory(&window->storage.control, sizeof *window->control, key);
    return MPI_SUCCESS;
}

int storage_allocate_data(struct window *window, size_t alignment)
{
    size_t slack = alignment > page_size() ? alignment - page_size() : 0;

    if (window->size == 0)
        return MPI_SUCCESS;
    const char *limit = capacity_exceeded((uint64_t)window->size, (uint64_t)window->size);
    if (limit)
        return error_too_large(window, (size_t)window->size, limit);
    TRY(allocate(window, &window->storage.data, (size_t)window->size + slack));
    window->base = (char *)round_up((uintptr_t)window->storage.data.address, alignment);
    return MPI_SUCCESS;
}

static uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a + MIN(b, UINT64_MAX - a);
}

int storage_check_sizes(const struct window *window)
{
    uint64_t own_cgroup = member_of(window, window->comm->rank)->cgroup, of_node = 0, of_cgroup = 0;

    for (int index = 0; window_allocates(window->flavor) && index < window->member_count; index++) {
        const struct member *member = member_at(window, index);

        if (!peer_is_local(comm_peer(window->comm, (int)member->rank)))
            continue;
        of_node = add_saturating(of_node, member->size);
        if (own_cgroup && member->cgroup == own_cgroup)
            of_cgroup = add_saturating(of_cgroup, member->size);
    }

    const char *limit = capacity_exceeded(of_node, of_cgroup);
    return limit ? error_too_large(window, of_node, limit) : MPI_SUCCESS;
}

/* Gives each member its place, and returns the segment's size. That overflows only if storage_check_sizes() fails. */
static size_t lay_out_segment(struct window *window)
{
    size_t size = round_up((size_t)window->rank_count * sizeof(struct control), page_size());

    for (int rank = 0; rank < window->rank_count; rank++) {
        struct member *member = member_at(window, rank);

        member->place = size;
        size += member->size;
    }
    return size;
}

static int map_segment(struct window *window, const struct memory_key *key, size_t size)
{
    struct minimpi_remote *remote = &window->storage.segment_remote;

    if (peer_is_foreign(comm_peer(window->comm, 0)))
        peer_await(comm_peer(window->comm, 0));
    if (!peer_memory_map(comm_peer(window->comm, 0), key->bytes, key->size, size, remote))
        return ERROR(MPI_ERR_RMA_SHARED, "rank %d cannot map the %zu bytes that rank 0 allocated%s", window->comm->rank,
                     size, resource_limits(ENOMEM));
    window->segment = remote->mapped;
    return MPI_SUCCESS;
}

int storage_share_segment(struct window *window)
{
    struct allocation *allocation = &window->storage.segment;
    struct {
        uint64_t error_class;
        struct memory_key key;
    } news = {0};
    size_t size = lay_out_segment(window);
    int rank = window->comm->rank, error = storage_check_sizes(window);

    if (rank == 0 && error == MPI_SUCCESS)
        error = allocate(window, allocation, size);
    if (allocation->address) {
        window->segment = allocation->address;
        register_memory(allocation, size, &news.key);
    }
    news.error_class = error ? (uint64_t)error_class_of(error) : MPI_SUCCESS;
    TRY(coll_bcast(window->comm, &news, sizeof news, 0));
    TRY(error);
    if (news.error_class != MPI_SUCCESS)
        return news.error_class == MPI_ERR_RMA_SHARED ? error_no_room(size) : error_too_large(window, size, "");
    if (rank > 0)
        TRY(map_segment(window, &news.key, size));
    window->control = (struct control *)(void *)window->segment + rank;
    window->base = window->segment + member_of(window, rank)->place;
    return MPI_SUCCESS;
}

void storage_release(struct window *window)
{
    struct storage *storage = &window->storage;

    peer_memory_unmap(comm_peer(window->comm, 0), &storage->segment_remote);
    release(&storage->segment);
    release(&storage->data);
    release(&storage->control);
}
