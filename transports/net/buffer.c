/* Send buffers, and the account of pinned memory. */
#include "transports/net/net.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

int net_buffers_open(const struct net *net, struct net_buffers *buffers, size_t count, size_t capacity)
{
    size_t stride = round_up(sizeof(struct net_buffer) + capacity, CACHE_LINE);
    void *memory = mmap(NULL, count * stride, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED) {
        net->host->explain("out of memory for %zu bytes of network buffers", count * stride);
        return ENOMEM;
    }
    /* A huge page would make all of them resident for the sake of one. */
    madvise(memory, count * stride, MADV_NOHUGEPAGE);
    *buffers = (struct net_buffers){.memory = memory, .memory_size = count * stride, .stride = stride};
    list_init(&buffers->free);
    return 0;
}

void net_buffers_close(struct net_buffers *buffers)
{
    if (buffers->memory)
        munmap(buffers->memory, buffers->memory_size);
    *buffers = (struct net_buffers){0};
}

struct net_buffer *net_buffer_take(struct net_buffers *buffers)
{
    struct net_buffer *buffer;

    if (!list_is_empty(&buffers->free)) {
        buffer = CONTAINER_OF(buffers->free.next, struct net_buffer, link);
        list_remove(&buffer->link);
    } else if (buffers->untouched < buffers->memory_size) {
        buffer = (struct net_buffer *)(void *)(buffers->memory + buffers->untouched);
        buffers->untouched += buffers->stride;
    } else {
        return NULL;
    }
    buffers->taken++;
    return buffer;
}

void net_buffer_give(struct net_buffers *buffers, struct net_buffer *buffer)
{
    list_prepend(&buffers->free, &buffer->link);
    buffers->taken--;
}

size_t net_pinned_size(const void *address, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);

    return round_up((uintptr_t)address % page + size, page);
}

bool net_pin(struct net *net, const void *address, size_t size)
{
    size_t pinned = net_pinned_size(address, size);

    if (pinned < size || pinned > net->host->registered_max - net->port->registered)
        return false;
    net->port->registered += pinned;
    net->port->registered_peak = MAX(net->port->registered_peak, net->port->registered);
    net->port->registrations++;
    return true;
}

void net_pin_failed(struct net *net, const void *address, size_t size)
{
    net_unpin(net, address, size);
    net->port->registrations--;
}

void net_unpin(struct net *net, const void *address, size_t size)
{
    net->port->registered -= net_pinned_size(address, size);
}
