#include "lib/window/storage.h"

#include "lib/coll/coll.h"
#include "lib/window/region.h"
#include "support/system.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* It touches the pages as long as the system has more, so that the user's first store cannot end the process. */
static void *allocate_private(size_t size)
{
    enum { STEP = 32 << 20 };
    void *memory;

    if (posix_memalign(&memory, page_size(), size) != 0)
        return NULL;
    for (size_t done = 0; done < size; done += STEP) {
        if (size > STEP && memory_available() < size - done + STEP) {
            free(memory);
            return NULL;
        }
        memset((char *)memory + done, 0, MIN(size - done, STEP));
    }
    return memory;
}

static bool has_shared_memory(void)
{
    void *page = peer_memory_allocate(1);

    return page && peer_memory_release(page);
}

/* Zeroed and reserved memory, which peers can map unless this process has none of that kind. */
static int allocate(struct allocation *allocation, size_t size)
{
    allocation->address = peer_memory_allocate(size);
    if (!allocation->address && !has_shared_memory())
        allocation->address = allocate_private(size);
    if (!allocation->address)
        return ERROR(MPI_ERR_NO_MEM, "there is no memory for a window of %zu bytes%s", size, memory_limits(size));
    return MPI_SUCCESS;
}

static void expose(struct allocation *allocation, size_t size, struct memory_key *key)
{
    const struct minimpi_memory *memory = local_memory();

    key->size = memory ? memory->expose(allocation->address, size, key->bytes, &allocation->exposure) : 0;
    allocation->is_exposed = key->size > 0;
}

static void release(struct allocation *allocation)
{
    if (allocation->is_exposed)
        local_memory()->conceal(allocation->exposure);
    if (allocation->address && !peer_memory_release(allocation->address))
        free(allocation->address);
}

int storage_allocate_control(struct window *window, struct memory_key *key)
{
    TRY(allocate(&window->storage.control, sizeof *window->control));
    window->control = window->storage.control.address;
    expose(&window->storage.control, sizeof *window->control, key);
    return MPI_SUCCESS;
}

int storage_allocate_data(struct window *window, size_t alignment)
{
    size_t slack = alignment > page_size() ? alignment - page_size() : 0;

    if (window->size == 0)
        return MPI_SUCCESS;
    TRY(allocate(&window->storage.data, (size_t)window->size + slack));
    window->base = (char *)round_up((uintptr_t)window->storage.data.address, alignment);
    return MPI_SUCCESS;
}

/* Gives each member its place, and returns the segment's size; 0 if that overflows. */
static size_t lay_out_segment(struct window *window)
{
    size_t size = round_up((size_t)window->rank_count * sizeof(struct control), page_size());

    for (int rank = 0; rank < window->rank_count; rank++) {
        struct member *member = (struct member *)window_member(window, rank);

        member->place = size;
        if (__builtin_add_overflow(size, member->size, &size))
            return 0;
    }
    return size;
}

static int map_segment(struct window *window, const struct memory_key *key, size_t size)
{
    struct minimpi_remote *remote = &window->storage.segment_remote;

    if (peer_is_foreign(window->comm->peers[0]))
        peer_await(window->comm->peers[0]);
    if (!peer_memory_map(window->comm->peers[0], key->bytes, key->size, size, remote))
        return ERROR(MPI_ERR_RMA_SHARED, "rank %d cannot map the %zu bytes that rank 0 allocated%s", window->comm->rank,
                     size, resource_limits(has_shared_memory() ? ENOMEM : EFBIG));
    window->segment = remote->mapped;
    return MPI_SUCCESS;
}

int storage_share_segment(struct window *window)
{
    struct allocation *allocation = &window->storage.segment;
    struct {
        uint64_t is_allocated;
        struct memory_key key;
    } news = {0};
    size_t size = lay_out_segment(window);
    int rank = window->comm->rank;

    if (rank == 0 && size > 0 && allocate(allocation, size) == MPI_SUCCESS) {
        news.is_allocated = true;
        window->segment = allocation->address;
        expose(allocation, size, &news.key);
    }
    TRY(coll_bcast(window->comm, &news, sizeof news, 0));
    if (!news.is_allocated)
        return ERROR(MPI_ERR_NO_MEM, "there is no memory for a shared window of %s%zu bytes%s", size ? "" : "over ",
                     size ? size : SIZE_MAX, memory_limits(size));
    if (rank > 0)
        TRY(map_segment(window, &news.key, size));
    window->control = (struct control *)(void *)window->segment + rank;
    window->base = window->segment + window_member(window, rank)->place;
    return MPI_SUCCESS;
}

void storage_release(struct window *window)
{
    struct storage *storage = &window->storage;

    peer_memory_unmap(window->comm->peers[0], &storage->segment_remote);
    release(&storage->segment);
    release(&storage->data);
    release(&storage->control);
}
