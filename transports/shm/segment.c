/* The node's segment. The first local rank makes it, and hands its descriptor to the others over a Unix socket. */
#include "support/descriptor.h"
#include "support/local_socket.h"
#include "support/memory_file.h"
#include "transports/shm/state.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE_ALIGNMENT = 64 << 10, HAND_OVER_TRIES = 100000, LAUNCHER_HEAD_START_SECONDS = 2 };

/* The first rank's address, and also the message that comes with the descriptor. */
struct address {
    uint32_t version, ring_slots;
    uint64_t token;
};

static size_t rings_offset(void)
{
    return round_up(shm.host->local_size * sizeof(struct mailbox), PAGE_ALIGNMENT);
}

static size_t pools_offset(void)
{
    size_t ranks = shm.host->local_size;

    return rings_offset() + round_up(ranks * ranks * sizeof(struct ring), PAGE_ALIGNMENT);
}

static size_t wait_table_offset(void)
{
    return pools_offset() + (size_t)shm.host->local_size * POOL_SIZE;
}

static size_t heap_map_offset(void)
{
    return wait_table_offset() +
           round_up(shm.host->local_size * node_wait_table_share(shm.host->local_size), PAGE_ALIGNMENT);
}

static size_t mapped_size(void)
{
    size_t bits = (size_t)shm.host->local_size * HEAP_GRANULES_PER_RANK;

    return heap_map_offset() + round_up(sizeof(struct heap_map) + bits / 8, PAGE_ALIGNMENT);
}

off_t segment_heap_start(void)
{
    return (off_t)mapped_size();
}

struct heap_map *segment_heap_map(void)
{
    return (struct heap_map *)(void *)(shm.base + heap_map_offset());
}

void *segment_wait_table(void)
{
    return shm.base + wait_table_offset();
}

struct mailbox *segment_mailbox(uint32_t local_rank)
{
    return (struct mailbox *)(void *)shm.base + local_rank;
}

struct ring *segment_ring(uint32_t receiver, uint32_t sender)
{
    return (struct ring *)(void *)(shm.base + rings_offset()) + (size_t)receiver * shm.host->local_size + sender;
}

char *segment_pool(uint32_t local_rank)
{
    return shm.base + pools_offset() + (size_t)local_rank * POOL_SIZE;
}

/* The heap is whatever the limit on the size of files leaves. The file never grows, so only this rank's limit counts.
 */
static int create(void)
{
    uint64_t limit = memory_file_limit();
    uint64_t heap_max = (uint64_t)MIN(shm.host->local_size, UINT16_MAX) * HEAP_GRANULES_PER_RANK * HEAP_GRANULE_MAX;

    if (limit < mapped_size()) {
        shm.host->explain("shared memory needs a file size limit of %zu KiB, but ulimit -f is %llu",
                          mapped_size() / 1024, (unsigned long long)limit / 1024);
        return EFBIG;
    }
    shm.segment = memory_file_create("minimpi", MIN(limit, mapped_size() + heap_max));
    return shm.segment < 0 ? shm_explain("create shared memory") : 0;
}

int segment_open(void)
{
    struct address address = {LAYOUT_VERSION, RING_SLOTS, shm.token};

    memcpy(shm.port->address, &address, sizeof address);
    shm.port->address_size = sizeof address;
    if (shm.host->local_rank != 0)
        return 0;
    if (shm.host->local_size > 1) {
        shm.listener = socket_bind(SOCKET_LISTENER);
        if (shm.listener < 0 || listen(shm.listener, (int)shm.host->local_size) != 0)
            return shm_explain("listen on a Unix socket");
    }
    return create();
}

static bool send_segment(int connection)
{
    /* Descriptors in flight count against the limit of open files until their receivers have run. */
    for (int i = 0; i < HAND_OVER_TRIES; i++) {
        if (local_socket_send(connection, shm.port->address, sizeof(struct address), shm.segment, 0) >= 0)
            return true;
        if (errno != ETOOMANYREFS)
            break;
        sched_yield();
    }
    return false;
}

static int hand_out(void)
{
    for (uint32_t served = 1; served < shm.host->local_size;) {
        int connection = NEW_DESCRIPTOR(accept4(shm.listener, NULL, NULL, SOCK_CLOEXEC)), error = 0;

        if (connection < 0 && (errno == EINTR || errno == ECONNABORTED))
            continue;
        if (connection < 0)
            return shm_explain("accept a local rank");
        if (local_socket_is_of_same_user(connection)) {
            error = send_segment(connection) ? 0 : shm_explain("pass shared memory to a local rank");
            served++;
        }
        close(connection);
        if (error)
            return error;
    }
    descriptor_close(&shm.listener);
    return 0;
}

static int receive_segment(int connection, uint64_t token)
{
    struct sockaddr_un name;
    socklen_t name_size = socket_address(token, SOCKET_LISTENER, &name);
    struct address echo;

    if (TEMP_FAILURE_RETRY(connect(connection, (struct sockaddr *)&name, name_size)) != 0)
        return shm_explain("reach the node's first rank (ranks on one node must share a network namespace)");
    if (!local_socket_is_of_same_user(connection)) {
        shm.host->explain("the node's first rank runs as another user");
        return EACCES;
    }

    ssize_t count = local_socket_receive(connection, &echo, sizeof echo, &shm.segment, 0);
    if (count >= 0 && shm.segment < 0)
        errno = ECONNRESET;
    return count < 0 || shm.segment < 0 ? shm_explain("receive shared memory") : 0;
}

static int fetch(const void *bytes, size_t size)
{
    struct address address = {0};

    memcpy(&address, bytes, MIN(size, sizeof address));
    if (address.version != LAYOUT_VERSION || address.ring_slots != RING_SLOTS) {
        shm.host->explain("the node's first rank uses another build of minimpi; run all ranks with the same one");
        return EPROTO;
    }
    int connection = NEW_DESCRIPTOR(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (connection < 0)
        return shm_explain("open a Unix socket");
    int error = receive_segment(connection, address.token);
    close(connection);
    return error;
}

int segment_join(const void *address, size_t address_size)
{
    int error = shm.host->local_rank == 0 ? hand_out() : fetch(address, address_size);
    struct stat file;

    /* Most likely the other rank has died. The launcher is to name that as the reason, not this error. */
    if (error == ECONNREFUSED || error == ECONNRESET || error == EPIPE)
        sleep(LAUNCHER_HEAD_START_SECONDS);
    if (error)
        return error;
    if (fstat(shm.segment, &file) != 0)
        return shm_explain("find the size of shared memory");
    void *base = mmap(NULL, mapped_size(), PROT_READ | PROT_WRITE, MAP_SHARED, shm.segment, 0);
    if (base == MAP_FAILED)
        return shm_explain("map shared memory");
    shm.base = base;
    /* A core dump would fill in every page of every rank. */
    madvise(base, mapped_size(), MADV_DONTDUMP);
    extents_start((uint64_t)file.st_size - mapped_size());
    return 0;
}

void segment_close(void)
{
    if (shm.base)
        munmap(shm.base, mapped_size());
    shm.base = NULL;
    descriptor_close(&shm.segment);
    descriptor_close(&shm.listener);
}
