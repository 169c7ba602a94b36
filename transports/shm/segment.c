/* The node's segment. The first local rank makes it, and hands its descriptor to the others over a Unix socket. */
#include "support/local_socket.h"
#include "support/system.h"
#include "transports/shm/shm.h"
#include "transports/shm/state.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE_ALIGNMENT = 64 << 10, HEAP_RANKS_MAX = 1 << 14, HAND_OVER_TRIES = 100000, LAUNCHER_HEAD_START_SECONDS = 2 };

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

static size_t board_offset(void)
{
    return pools_offset() + (size_t)shm.host->local_size * POOL_SIZE;
}

static size_t mapped_size(void)
{
    return board_offset() + round_up(shm.host->local_size * shm_board_share(shm.host->local_size), PAGE_ALIGNMENT);
}

void *segment_board(void)
{
    return shm.base + board_offset();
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

/* A memfd counts against the file size limit, and passing that raises SIGXFSZ. Under any limit there are no heaps. */
static int create(void)
{
    off_t size = (off_t)mapped_size();
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    getrlimit(RLIMIT_FSIZE, &limit);
    if (limit.rlim_cur == RLIM_INFINITY && shm.host->local_size <= HEAP_RANKS_MAX) {
        size = segment_heap_offset(shm.host->local_size, 0);
    } else if (limit.rlim_cur < mapped_size()) {
        shm.host->explain("shared memory needs a file size limit of %zu KiB, but ulimit -f is %llu",
                          mapped_size() / 1024, (unsigned long long)limit.rlim_cur / 1024);
        return EFBIG;
    }
    shm.segment = memfd_create("minimpi", MFD_CLOEXEC);
    if (shm.segment < 0 || ftruncate(shm.segment, size) != 0)
        return shm_explain("create shared memory");
    return 0;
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
        int connection = accept4(shm.listener, NULL, NULL, SOCK_CLOEXEC), error = 0;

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
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return shm_explain("open a Unix socket");
    int error = receive_segment(connection, address.token);
    close(connection);
    return error;
}

int segment_join(const void *address, size_t address_size)
{
    int error = shm.host->local_rank == 0 ? hand_out() : fetch(address, address_size);
    struct rlimit limit;
    struct stat file;

    /* Most likely the other rank has died. The launcher is to name that as the reason, not this error. */
    if (error == ECONNREFUSED || error == ECONNRESET || error == EPIPE)
        sleep(LAUNCHER_HEAD_START_SECONDS);
    if (error)
        return error;
    void *base = mmap(NULL, mapped_size(), PROT_READ | PROT_WRITE, MAP_SHARED, shm.segment, 0);
    if (base == MAP_FAILED)
        return shm_explain("map shared memory");
    shm.base = base;
    /* A core dump would fill in every page of every rank. */
    madvise(base, mapped_size(), MADV_DONTDUMP);
    shm.has_heaps = fstat(shm.segment, &file) == 0 && (size_t)file.st_size > mapped_size() &&
                    getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
    return 0;
}

void segment_close(void)
{
    if (shm.base)
        munmap(shm.base, mapped_size());
    shm.base = NULL;
    shm.has_heaps = false;
    descriptor_close(&shm.segment);
    descriptor_close(&shm.listener);
}
