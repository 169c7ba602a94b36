/* Send buffers. */
#include "transports/net/net.h"

#include <errno.h>
#include <sys/mman.h>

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
