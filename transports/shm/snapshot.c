/* Gives a forked child its own copy of blocks of the heap, as it has of ordinary memory. The parent makes the copies
 * before the fork, since afterwards it goes on writing, and the child moves them into the blocks' places. */
#include "transports/shm/snapshot.h"
#include "support/capacity.h"
#include "support/message.h"
#include "support/system.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

/* Other ranks may be forking too, so after each step we ask again how much memory is left. */
enum { STEP = 16 << 20 };

/* Any thread may fork, also while another is in MPI. The lock is held from before the fork until after it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct list snapshots = LIST_EMPTY(snapshots);
static sigset_t holder_signals;
static size_t copied; /* since we last asked */

/* A signal handler may fork too, so none runs in the holder. */
static void take_lock(void)
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_mutex_lock(&lock);
    holder_signals = before;
}

static void release_lock(void)
{
    sigset_t before = holder_signals;

    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool copy_data(int file, off_t from, off_t end, char *to)
{
    for (ssize_t count; from < end; from += count, to += count) {
        if (copied >= STEP) {
            if (capacity_left() < (uint64_t)(end - from) + 2 * (uint64_t)STEP)
                return false;
            copied = 0;
        }
        count = pread(file, to, (size_t)MIN(end - from, STEP), from);
        if (count <= 0)
            return false;
        copied += (size_t)count;
    }
    return true;
}

/* The file knows which pages exist, whoever touched them, and unlike mincore() it counts those in swap. */
static bool copy_extent(int file, off_t start, off_t end, char *to)
{
    for (off_t hole = start; hole < end;) {
        off_t data = lseek(file, hole, SEEK_DATA);

        if (data < 0 || data >= end)
            return data >= 0 || errno == ENXIO;
        hole = lseek(file, data, SEEK_HOLE);
        if (hole < 0 || !copy_data(file, data, MIN(hole, end), to + (data - start)))
            return false;
    }
    return true;
}

/* NULL without memory. */
static char *copy_block(const struct snapshot *snapshot)
{
    const struct block *block = snapshot->block;
    char *copy = mmap(NULL, block_size(block), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *to = copy;

    if (copy == MAP_FAILED)
        return NULL;
    for (size_t i = 0; i < block_extent_count(block); to += block->extents[i++].size) {
        off_t start = snapshot->heap_start + (off_t)block->extents[i].offset;

        if (!copy_extent(snapshot->file, start, start + (off_t)block->extents[i].size, to)) {
            munmap(copy, block_size(block));
            return NULL;
        }
    }
    return copy;
}

static void before_fork(void)
{
    int error = errno, cancel_state;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    take_lock();
    copied = 0;
    LIST_EACH (link, &snapshots) {
        struct snapshot *snapshot = CONTAINER_OF(link, struct snapshot, link);

        snapshot->copy = copy_block(snapshot);
        if (!snapshot->copy)
            message_print("fork: there is no memory for a copy of a window of %zu bytes, so the child gets SIGSEGV if "
                          "it touches that%s",
                          block_size(snapshot->block), resource_limits(ENOMEM));
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = error;
}

static void in_parent(void)
{
    LIST_EACH (link, &snapshots) {
        const struct snapshot *snapshot = CONTAINER_OF(link, struct snapshot, link);

        if (snapshot->copy)
            munmap(snapshot->copy, block_size(snapshot->block));
    }
    release_lock();
}

/* A child that only runs another program does not miss a copy, and any other must not use its parent's memory. */
static void in_child(void)
{
    LIST_EACH (link, &snapshots) {
        const struct snapshot *snapshot = CONTAINER_OF(link, struct snapshot, link);
        size_t size = block_size(snapshot->block);

        if (!snapshot->copy ||
            mremap(snapshot->copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, snapshot->address) == MAP_FAILED)
            mprotect(snapshot->address, size, PROT_NONE);
        list_detach(link);
    }
    release_lock();
}

bool snapshot_add(struct snapshot *snapshot, const struct segment *segment, char *address, const struct block *block)
{
    static bool has_handlers;

    if (!has_handlers && pthread_atfork(before_fork, in_parent, in_child) != 0)
        return false;
    has_handlers = true;
    *snapshot = (struct snapshot){
        .address = address, .block = block, .file = segment->file, .heap_start = segment_heap_start(segment)};
    take_lock();
    list_append(&snapshots, &snapshot->link);
    release_lock();
    return true;
}

void snapshot_remove(struct snapshot *snapshot)
{
    take_lock();
    list_remove(&snapshot->link);
    release_lock();
}
