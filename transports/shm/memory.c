/* Access to a local peer's memory: load and store where it can be mapped, and otherwise cross-memory calls. */
#include "transports/shm/memory.h"
#include "support/copy.h"
#include "transports/shm/endpoint.h"

#include <stdlib.h>
#include <string.h>

/* It is sent without what it lacks: the unused extents, and for memory outside the heap all but the address. */
struct key {
    uint64_t address;
    uint64_t position; /* in the block */
    struct block block;
};

_Static_assert(sizeof(struct key) <= MINIMPI_KEY_MAX, "a key can name every extent of a block");

enum { STATE_ADDRESS, STATE_MAPPING };

/* A place in a list of pieces. */
struct pieces {
    struct iovec *first;
    size_t count;
};

/* Memcheck cannot see what another process writes here, and would call it uninitialised. */
static bool is_under_valgrind(void)
{
    static int answer = -1;

    if (answer < 0) {
        const char *preloaded = getenv("LD_PRELOAD");

        answer = preloaded && strstr(preloaded, "vgpreload");
    }
    return answer;
}

size_t shm_register(const struct heap *heap, void *address, size_t size, void *bytes, void **handle)
{
    struct key key = {.address = (uintptr_t)address};
    const struct block *block = heap_find(heap, address, size, &key.position);
    size_t key_size = sizeof key.address;

    if (block) {
        key.block = *block;
        key_size = offsetof(struct key, block) + block_extent_count(block) * sizeof(struct extent);
    } else if (is_under_valgrind()) {
        return 0;
    }
    *handle = NULL;
    memcpy(bytes, &key, key_size);
    return key_size;
}

void shm_deregister(void *handle)
{
    (void)handle;
}

/* Only a real call tells: seccomp or Yama may deny it, and in another PID namespace the pid is someone else's. */
static bool can_reach(struct endpoint *endpoint)
{
    if (endpoint->reach == REACH_UNKNOWN) {
        uint64_t token = atomic_load_explicit(&endpoint->mailbox->token, memory_order_acquire), seen = 0;
        struct iovec local = {&seen, sizeof seen};
        struct iovec remote = {(void *)(uintptr_t)endpoint->mailbox->token_address, sizeof seen};
        bool works = !is_under_valgrind() && process_vm_readv(endpoint->mailbox->pid, &local, 1, &remote, 1, 0) > 0;

        endpoint->reach = works && seen == token ? REACH_ALLOWED : REACH_DENIED;
    }
    return endpoint->reach == REACH_ALLOWED;
}

static bool is_in_block(const struct key *key, size_t size)
{
    size_t whole = block_size(&key->block);

    return key->position < whole && size <= whole - key->position;
}

bool shm_attach(void *argument, const void *bytes, size_t key_size, size_t size, struct minimpi_remote *remote)
{
    struct endpoint *endpoint = argument;
    struct key key = {0};
    void *mapping = NULL;

    if (key_size < sizeof key.address || key_size > sizeof key)
        return false;
    memcpy(&key, bytes, key_size);
    *remote = (struct minimpi_remote){.state = {[STATE_ADDRESS] = key.address}};
    if (endpoint->mailbox == endpoint->shm->mailbox) {
        remote->mapped = (void *)(uintptr_t)key.address;
        return true;
    }
    char *block = is_in_block(&key, size) ? heap_map(&endpoint->heap, &key.block, &mapping) : NULL;
    if (!block)
        return can_reach(endpoint);
    remote->mapped = block + key.position;
    remote->state[STATE_MAPPING] = (uintptr_t)mapping;
    return true;
}

void shm_detach(void *endpoint, struct minimpi_remote *remote)
{
    (void)endpoint;
    if (remote->state[STATE_MAPPING])
        heap_unmap((void *)(uintptr_t)remote->state[STATE_MAPPING]);
}

/* Moves past `size` bytes, and past any empty pieces after them. */
static void advance(struct pieces *pieces, size_t size)
{
    for (; pieces->count && size >= pieces->first->iov_len; pieces->count--)
        size -= pieces->first++->iov_len;
    if (pieces->count) {
        pieces->first->iov_base = (char *)pieces->first->iov_base + size;
        pieces->first->iov_len -= size;
    }
}

static ssize_t copy_mapped(struct pieces here, struct pieces there, bool write)
{
    size_t size = MIN(here.first->iov_len, there.first->iov_len);
    char *to = (write ? there : here).first->iov_base, *from = (write ? here : there).first->iov_base;

    /* A process may copy within its own buffer. */
    if (copy_overlaps(to, from, size))
        memmove(to, from, size);
    else
        copy_bulk(to, from, size);
    return (ssize_t)size;
}

static ssize_t copy_across(const struct endpoint *endpoint, struct pieces here, struct pieces there, bool write)
{
    return (write ? process_vm_writev : process_vm_readv)(endpoint->mailbox->pid, here.first, here.count, there.first,
                                                          there.count, 0);
}

enum minimpi_result shm_copy(void *endpoint, const struct minimpi_remote *remote, const struct minimpi_copy *copy)
{
    struct iovec local[MINIMPI_COPY_PIECES], other[MINIMPI_COPY_PIECES];
    struct pieces here = {local, copy->local_count}, there = {other, copy->remote_count};
    uintptr_t base = remote->mapped ? (uintptr_t)remote->mapped : remote->state[STATE_ADDRESS];

    memcpy(local, copy->local, here.count * sizeof *local);
    for (size_t i = 0; i < there.count; i++)
        other[i] = (struct iovec){(void *)(base + copy->remote[i].offset), copy->remote[i].size};
    /* A cross-memory call stops at 2 GiB, and before a page that it cannot pin. */
    for (ssize_t moved = 0;;) {
        advance(&here, (size_t)moved);
        advance(&there, (size_t)moved);
        if (!here.count || !there.count)
            return MINIMPI_DONE;
        moved =
            remote->mapped ? copy_mapped(here, there, copy->write) : copy_across(endpoint, here, there, copy->write);
        if (moved <= 0)
            return MINIMPI_FAILED;
    }
}
