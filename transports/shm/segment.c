/* The node's segment. The first local rank makes it, and hands its descriptor to the others over a Unix socket. */
#include "transports/shm/segment.h"
#include "support/descriptor.h"
#include "support/local_socket.h"
#include "support/memory_file.h"
#include "support/system.h"
#include "transports/node.h"
#include "transports/shm/doorbell.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE_ALIGNMENT = 64 << 10, HAND_OVER_TRIES = 100000, LAUNCHER_HEAD_START_SECONDS = 2 };

/* The first rank's address, and also the message that comes with the descriptor. */
struct address {
    uint32_t version, ring_slots;
    uint64_t token, sides;
};

static size_t rings_offset(const struct segment *segment)
{
    return round_up(segment->host->local_size * sizeof(struct mailbox), PAGE_ALIGNMENT);
}

static uint32_t choose_ring_slots(uint32_t ranks)
{
    uint32_t slots = RING_SLOTS;

    while (slots > RING_SLOTS_MIN && slots * ranks > SLOTS_PER_RECEIVER)
        slots /= 2;
    return slots;
}

/* Each takes address space in every rank, and room in the file, so there is only one where those are limited. */
static uint32_t choose_sides(void)
{
    struct rlimit space, file;

    if (getrlimit(RLIMIT_AS, &space) != 0 || getrlimit(RLIMIT_FSIZE, &file) != 0 || space.rlim_cur != RLIM_INFINITY ||
        file.rlim_cur != RLIM_INFINITY)
        return 1;
    return MIN(numa_highest_node() + 1, SIDES_MAX);
}

static size_t receiver_size(const struct segment *segment)
{
    size_t spare_slots = segment->ring_slots < RING_SLOTS ? SPARE_RINGS * RING_SLOTS : 0;

    return round_up(segment->host->local_size * ring_size(segment->ring_slots) + spare_slots * sizeof(struct slot),
                    PAGE_ALIGNMENT);
}

static size_t pools_offset(const struct segment *segment)
{
    return rings_offset(segment) + segment->host->local_size * receiver_size(segment);
}

static size_t wait_table_offset(const struct segment *segment)
{
    return pools_offset(segment) + (size_t)segment->host->local_size * segment->sides * SIDE_SIZE;
}

static size_t locality_table_offset(const struct segment *segment)
{
    return wait_table_offset(segment) +
           round_up(segment->host->local_size * node_wait_table_share(segment->host->local_size), PAGE_ALIGNMENT);
}

static size_t heap_map_offset(const struct segment *segment)
{
    return locality_table_offset(segment) +
           round_up((size_t)segment->host->local_size * NODE_LOCALITY_SHARE, PAGE_ALIGNMENT);
}

static size_t mapped_size(const struct segment *segment)
{
    size_t bits = (size_t)segment->host->local_size * HEAP_GRANULES_PER_RANK;

    return heap_map_offset(segment) + round_up(sizeof(struct heap_map) + bits / 8, PAGE_ALIGNMENT);
}

off_t segment_heap_start(const struct segment *segment)
{
    return (off_t)mapped_size(segment);
}

struct heap_map *segment_heap_map(const struct segment *segment)
{
    return (struct heap_map *)(void *)(segment->base + heap_map_offset(segment));
}

void *segment_wait_table(const struct segment *segment)
{
    return segment->base + wait_table_offset(segment);
}

void *segment_locality_table(const struct segment *segment)
{
    return segment->base + locality_table_offset(segment);
}

struct mailbox *segment_mailbox(const struct segment *segment, uint32_t local_rank)
{
    return (struct mailbox *)(void *)segment->base + local_rank;
}

struct ring *segment_ring(const struct segment *segment, uint32_t receiver, uint32_t sender)
{
    return (struct ring *)(void *)(segment->base + rings_offset(segment) + receiver * receiver_size(segment) +
                                   sender * ring_size(segment->ring_slots));
}

struct slot *segment_spare_ring(const struct segment *segment, uint32_t receiver, uint32_t number)
{
    return (struct slot *)(void *)segment_ring(segment, receiver, segment->host->local_size) +
           (size_t)number * RING_SLOTS;
}

char *segment_pool(const struct segment *segment, uint32_t local_rank)
{
    return segment->base + pools_offset(segment) + (size_t)local_rank * segment->sides * SIDE_SIZE;
}

/* The heap is whatever the limit on the size of files leaves. The file never grows, so only this rank's limit counts.
 */
static int create(struct segment *segment)
{
    uint64_t limit = memory_file_limit();
    uint64_t heap_max =
        (uint64_t)MIN(segment->host->local_size, UINT16_MAX) * HEAP_GRANULES_PER_RANK * HEAP_GRANULE_MAX;

    if (limit < mapped_size(segment)) {
        segment->host->explain("shared memory needs a file size limit of %zu KiB, but ulimit -f is %llu",
                               mapped_size(segment) / 1024, (unsigned long long)limit / 1024);
        return EFBIG;
    }
    segment->file = memory_file_create("minimpi", MIN(limit, mapped_size(segment) + heap_max));
    return segment->file < 0 ? explain_errno(segment->host, "create shared memory") : 0;
}

int segment_open(struct segment *segment, uint64_t token)
{
    segment->sides = segment->host->local_rank == 0 ? choose_sides() : 0;

    struct address address = {LAYOUT_VERSION, RING_SLOTS, token, segment->sides};
    memcpy(segment->port->address, &address, sizeof address);
    segment->port->address_size = sizeof address;
    segment->ring_slots = choose_ring_slots(segment->host->local_size);
    if (segment->host->local_rank != 0)
        return 0;
    if (segment->host->local_size > 1) {
        segment->listener = local_socket_open(token, "segment", SOCK_STREAM);
        if (segment->listener < 0)
            return explain_errno(segment->host, "listen on a Unix socket");
    }
    return create(segment);
}

static bool send_segment(const struct segment *segment, int connection)
{
    /* Descriptors in flight count against the limit of open files until their receivers have run. */
    for (int i = 0; i < HAND_OVER_TRIES; i++) {
        if (local_socket_send(connection, segment->port->address, sizeof(struct address), segment->file, 0) >= 0)
            return true;
        if (errno != ETOOMANYREFS)
            break;
        sched_yield();
    }
    return false;
}

static int hand_out(struct segment *segment)
{
    for (uint32_t served = 1; served < segment->host->local_size;) {
        int connection = NEW_DESCRIPTOR(accept4(segment->listener, NULL, NULL, SOCK_CLOEXEC)), error = 0;

        if (connection < 0 && (errno == EINTR || errno == ECONNABORTED))
            continue;
        if (connection < 0)
            return explain_errno(segment->host, "accept a local rank");
        if (local_socket_is_of_same_user(connection)) {
            error = send_segment(segment, connection)
                        ? 0
                        : explain_errno(segment->host, "pass shared memory to a local rank");
            served++;
        }
        close(connection);
        if (error)
            return error;
    }
    descriptor_close(&segment->listener);
    return 0;
}

static int receive_segment(struct segment *segment, int connection)
{
    struct address echo;

    if (!local_socket_is_of_same_user(connection)) {
        segment->host->explain("the node's first rank runs as another user");
        return EACCES;
    }

    ssize_t count = local_socket_receive(connection, &echo, sizeof echo, &segment->file, 0);
    if (count >= 0 && segment->file < 0)
        errno = ECONNRESET;
    return count < 0 || segment->file < 0 ? explain_errno(segment->host, "receive shared memory") : 0;
}

static int fetch(struct segment *segment, const void *bytes, size_t size)
{
    struct address address = {0};

    memcpy(&address, bytes, MIN(size, sizeof address));
    if (address.version != LAYOUT_VERSION || address.ring_slots != RING_SLOTS) {
        segment->host->explain("the node's first rank uses another build of minimpi; run all ranks with the same one");
        return EPROTO;
    }
    segment->sides = (uint32_t)address.sides;

    int connection = local_socket_dial(address.token, "segment", SOCK_STREAM);
    if (connection < 0)
        return explain_errno(segment->host,
                             errno == ECONNREFUSED
                                 ? "reach the node's first rank (ranks on one node must share a network namespace)"
                                 : "open a Unix socket");
    int error = receive_segment(segment, connection);
    close(connection);
    return error;
}

static void place_by_readers(struct segment *segment)
{
    uint32_t rank = segment->host->local_rank;

    if (getcpu(NULL, &segment->numa_node) == 0)
        numa_prefer(segment->numa_node, segment_ring(segment, rank, 0), receiver_size(segment));
    for (unsigned side = 0; segment->sides > 1 && side < segment->sides; side++)
        numa_prefer(side, segment_pool(segment, rank) + (size_t)side * SIDE_SIZE, SIDE_SIZE);
}

int segment_join(struct segment *segment, const void *address, size_t address_size)
{
    int error = segment->host->local_rank == 0 ? hand_out(segment) : fetch(segment, address, address_size);
    struct stat file;

    /* Most likely the other rank has died. The launcher is to name that as the reason, not this error. */
    if (error == ECONNREFUSED || error == ECONNRESET || error == EPIPE)
        sleep(LAUNCHER_HEAD_START_SECONDS);
    if (error)
        return error;
    if (fstat(segment->file, &file) != 0)
        return explain_errno(segment->host, "find the size of shared memory");
    void *base = mmap(NULL, mapped_size(segment), PROT_READ | PROT_WRITE, MAP_SHARED, segment->file, 0);
    if (base == MAP_FAILED)
        return explain_errno(segment->host, "map shared memory");
    segment->base = base;
    /* A core dump would fill in every page of every rank. */
    madvise(base, mapped_size(segment), MADV_DONTDUMP);
    place_by_readers(segment);
    segment->heap_size = (uint64_t)file.st_size - mapped_size(segment);
    return 0;
}

void segment_close(struct segment *segment)
{
    if (segment->base)
        munmap(segment->base, mapped_size(segment));
    segment->base = NULL;
    descriptor_close(&segment->file);
    descriptor_close(&segment->listener);
}
