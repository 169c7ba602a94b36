#include "tools/launch/input.h"

#include "support/system.h"
#include "tools/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK = 64 << 10 };

struct copy {
    int descriptor; /* -1 once its reader has gone or has had all */
    size_t offset;  /* in `kept` */
};

static bool *reads; /* by rank */
static int reader_count;
static int source = STDIN_FILENO, relay = -1, empty = -1;
static struct copy *copies;
static size_t copy_count;
static char *kept;
static size_t kept_length, kept_capacity;

void input_create(const struct streams *streams, int size)
{
    int ends[2];

    reads = tool_allocate((size_t)size, sizeof *reads);
    reads[0] = !streams->has_readers;
    for (size_t i = 0; i < streams->readers.ranks.count; i++)
        reads[streams->readers.ranks.entries[i]] = true;
    for (int rank = 0; rank < size; rank++)
        reader_count += reads[rank] |= streams->readers.has_all;
    if (reader_count < 2 || !isatty(STDIN_FILENO))
        return;
    if (pipe2(ends, O_CLOEXEC) != 0)
        tool_fail(EXIT_FAILURE, "cannot create a pipe: %s", resource_error(errno));
    source = ends[0];
    relay = ends[1];
}

int input_copy_count(void)
{
    return reader_count > 1 ? reader_count : 0;
}

static void add_copy(int descriptor)
{
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
    copies = tool_extend(copies, copy_count, sizeof *copies);
    copies[copy_count++] = (struct copy){descriptor, 0};
}

/* Unlike /dev/null, an empty pipe exists in every container. */
bool input_open(int rank, int *descriptor)
{
    int ends[2];

    *descriptor = -1;
    if (reads[rank] && reader_count == 1)
        return true;
    if (reads[rank] || empty < 0) {
        if (pipe2(ends, O_CLOEXEC) != 0)
            return false;
        if (reads[rank]) {
            add_copy(ends[1]);
            *descriptor = ends[0];
            return true;
        }
        close(ends[1]);
        empty = ends[0];
    }
    return (*descriptor = fcntl(empty, F_DUPFD_CLOEXEC, 0)) >= 0;
}

/* What all have had is dropped only once it is the greater part, so that each byte moves a bounded number of times. */
static void make_room(void)
{
    size_t least = kept_length;

    for (size_t i = 0; i < copy_count; i++)
        least = copies[i].descriptor >= 0 ? MIN(least, copies[i].offset) : least;
    if (least > kept_length / 2) {
        memmove(kept, kept + least, kept_length -= least);
        for (size_t i = 0; i < copy_count; i++)
            copies[i].offset -= MIN(least, copies[i].offset);
    }
    if (kept_length + CHUNK > kept_capacity) {
        kept_capacity = 2 * (kept_length + CHUNK);
        kept = tool_require(realloc(kept, kept_capacity));
    }
}

static void read_more(void)
{
    make_room();

    ssize_t count = read(source, kept + kept_length, CHUNK);
    if (count > 0)
        kept_length += (size_t)count;
    else if (count == 0 || (errno != EAGAIN && errno != EINTR))
        source = -1;
}

static void write_more(struct copy *copy)
{
    ssize_t count = write(copy->descriptor, kept + copy->offset, kept_length - copy->offset);

    if (count >= 0)
        copy->offset += (size_t)count;
    else if (errno != EAGAIN)
        descriptor_close(&copy->descriptor);
}

/* More is read whenever one reader has had all. Returns false when no reader is left. */
static bool watch(struct pollfd watched[])
{
    bool is_any_open = false, is_any_hungry = false;

    for (size_t i = 0; i < copy_count; i++) {
        bool has_all = copies[i].offset == kept_length;

        if (has_all && source < 0)
            descriptor_close(&copies[i].descriptor);
        is_any_open |= copies[i].descriptor >= 0;
        is_any_hungry |= copies[i].descriptor >= 0 && has_all;
        watched[i] = (struct pollfd){has_all ? -1 : copies[i].descriptor, POLLOUT, 0};
    }
    watched[copy_count] = (struct pollfd){is_any_hungry ? source : -1, POLLIN, 0};
    return is_any_open;
}

static void *copy_input(void *unused)
{
    struct pollfd *watched = tool_allocate(copy_count + 1, sizeof *watched);

    while (watch(watched)) {
        poll(watched, copy_count + 1, -1);
        for (size_t i = 0; i < copy_count; i++)
            if (watched[i].revents)
                write_more(&copies[i]);
        if (watched[copy_count].revents)
            read_more();
    }
    free(watched);
    return unused;
}

static void start_copying(void)
{
    pthread_t thread;
    int error = copy_count > 0 ? thread_start(&thread, copy_input, NULL) : 0;

    if (error)
        tool_fail(EXIT_FAILURE, "cannot start a thread: %s", resource_error(error));
}

void input_relay_terminal(void)
{
    if (relay < 0)
        return;
    close(source);
    source = STDIN_FILENO;
    add_copy(relay);
    start_copying();
}

void input_start(void)
{
    descriptor_close(&relay);
    descriptor_close(&empty);
    start_copying();
}
