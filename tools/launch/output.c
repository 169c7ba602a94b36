#include "tools/launch/output.h"

#include "support/clock.h"
#include "support/system.h"
#include "tools/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

/* A line is held until it is whole, unless it is a prompt or is longer than HELD_MAX. Once part of a line is out, the
 * others wait for its end, but not for ever: it may be a progress bar, or its writer may be waiting for them. */
enum { CHUNK = 64 << 10, HELD_MAX = 1 << 20, DRAINED_MAX = 64 << 20, STDIO_BLOCK = 4096 };
#define PROMPT_DELAY (50 * MILLISECOND)
#define PATIENCE (5 * SECOND)
#define PATIENCE_ON_TERMINAL SECOND

/* A signal that ends the reader, as Ctrl-C ends tee(1), may take this long to become known here. */
#define FOR_SIGNAL (300 * MILLISECOND)

enum { NO_RANK = -1 };

/* A file that output goes to. */
struct sink {
    const struct source *open_line; /* whose line is partly written, or NULL */
    bool is_long;                   /* and it is no prompt, so that each further part renews the patience */
    uint64_t patience_ends_at;
};

/* One stream of one rank. */
struct source {
    int descriptor; /* -1 once it has ended */
    int rank, stream;
    struct sink *sink;
    char *held;
    size_t length, capacity;
    size_t whole;       /* how much of `held` is whole lines */
    uint64_t prompt_at; /* when the rest counts as a prompt */
};

static struct source *sources;
static struct pollfd *watched; /* one for each source, then the stop event */
static size_t source_count;
static struct sink sinks[2];
static bool tags, streams_share_file, is_terminal;
static int write_errors[STDERR_FILENO + 1];
static uint64_t broken_at; /* of the latest failed write */
static atomic_bool shields_ranks;
static _Atomic uint64_t writing_since; /* 0 between writes */
static int stop_event, notices = -1;
static pthread_t thread;

static void write_all(int stream, const char *bytes, size_t length)
{
    while (length > 0 && !write_errors[stream]) {
        writing_since = clock_now();
        ssize_t count = write(stream, bytes, MIN(length, CHUNK));

        if (count >= 0) {
            bytes += count;
            length -= (size_t)count;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = stream, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            write_errors[stream] = errno;
            broken_at = clock_now();
        }
    }
    writing_since = 0;
}

static void write_tagged(const struct source *source, size_t length, bool at_line_start)
{
    static char batch[CHUNK];
    enum { TAG_MAX = 16 };
    size_t used = 0;

    for (size_t i = 0; i < length; i++) {
        if (at_line_start)
            used += (size_t)snprintf(batch + used, TAG_MAX, "[%d] ", source->rank);
        batch[used++] = source->held[i];
        at_line_start = source->held[i] == '\n';
        if (used + TAG_MAX >= sizeof batch || i + 1 == length) {
            write_all(source->stream, batch, used);
            used = 0;
        }
    }
}

static void end_open_line(struct sink *sink)
{
    if (sink->open_line)
        write_all(sink->open_line->stream, "\n", 1);
    sink->open_line = NULL;
}

static void emit(struct source *source, size_t length)
{
    struct sink *sink = source->sink;

    if (sink->open_line != source)
        end_open_line(sink);
    if (tags && source->rank != NO_RANK)
        write_tagged(source, length, !sink->open_line);
    else
        write_all(source->stream, source->held, length);
    if (!sink->open_line)
        sink->is_long = length >= HELD_MAX;
    if (!sink->open_line || sink->is_long)
        sink->patience_ends_at = clock_now() + (is_terminal ? PATIENCE_ON_TERMINAL : PATIENCE);
    sink->open_line = source->held[length - 1] == '\n' ? NULL : source;
    source->length -= length;
    source->whole = 0;
    memmove(source->held, source->held + length, source->length);
}

/* When `source` will next have something to write: 0 is now. */
static uint64_t due_at(const struct source *source)
{
    const struct source *owner = source->sink->open_line;

    if (source->length == 0)
        return NEVER;
    if (owner == source)
        return 0;

    bool is_ready = source->whole > 0 || source->length >= HELD_MAX || source->descriptor < 0;
    uint64_t ready_at = is_ready ? 0 : source->prompt_at;
    bool must_wait = owner && (owner->descriptor >= 0 || owner->length > 0);
    return must_wait ? MAX(ready_at, source->sink->patience_ends_at) : ready_at;
}

/* Writes all that is due, and returns when more will be. */
static uint64_t emit_due(void)
{
    for (;;) {
        uint64_t now = clock_now(), next = NEVER;
        bool wrote = false;

        for (struct source *source = sources; source < sources + source_count; source++) {
            uint64_t due = due_at(source);

            next = MIN(next, due);
            if (due <= now) {
                emit(source, source->whole ? source->whole : source->length);
                wrote = true;
            }
        }
        if (!wrote)
            return next;
    }
}

static void hold(struct source *source, const char *bytes, size_t count)
{
    if (source->length + count > source->capacity) {
        source->capacity = 2 * (source->length + count);
        source->held = tool_require(realloc(source->held, source->capacity));
    }
    memcpy(source->held + source->length, bytes, count);

    const char *newline = memrchr(bytes, '\n', count);
    if (newline)
        source->whole = source->length + (size_t)(newline + 1 - bytes);
    source->length += count;

    /* Only rank 0 can read an answer, and a full stdio buffer ends mid-line without meaning to. */
    source->prompt_at = source->rank == 0 && count % STDIO_BLOCK != 0 ? clock_now() + PROMPT_DELAY : NEVER;
}

/* Returns whether anything came. When the output is broken the source is closed, so that the rank finds out. */
static bool source_read(struct source *source)
{
    static char chunk[CHUNK];
    bool is_cut_off = write_errors[source->stream] && !shields_ranks && clock_now() > broken_at + FOR_SIGNAL;
    ssize_t count = is_cut_off ? 0 : read(source->descriptor, chunk, sizeof chunk);

    if (count > 0)
        hold(source, chunk, (size_t)count);
    else if (count == 0 || (errno != EAGAIN && errno != EINTR))
        descriptor_close(&source->descriptor);
    return count > 0;
}

/* The writers are dead by now, so all that they wrote is there to be read. The bound is for one that got away. */
static void drain(void)
{
    for (struct source *source = sources; source < sources + source_count; source++) {
        while (source->descriptor >= 0 && source->length < DRAINED_MAX && source_read(source))
            continue;
        descriptor_close(&source->descriptor);
        emit_due();
    }
}

static void *copy_output(void *unused)
{
    struct pollfd *stop = &watched[source_count];

    *stop = (struct pollfd){.fd = stop_event, .events = POLLIN};
    while (!stop->revents) {
        uint64_t next = emit_due();

        for (size_t i = 0; i < source_count; i++)
            watched[i] = (struct pollfd){sources[i].length < HELD_MAX ? sources[i].descriptor : -1, POLLIN, 0};
        poll(watched, source_count + 1, milliseconds_until(next));
        for (size_t i = 0; i < source_count; i++)
            if (watched[i].revents)
                source_read(&sources[i]);
    }
    drain();
    return unused;
}

/* A rank whose output is a terminal writes each line at once, as the user at mpiexec's terminal expects. */
static bool open_terminal(int ends[2])
{
    struct termios modes;
    struct winsize size;

    ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (ends[0] < 0)
        return false;
    ends[1] = unlockpt(ends[0]) == 0 ? ioctl(ends[0], TIOCGPTPEER, O_WRONLY | O_NOCTTY | O_CLOEXEC) : -1;
    if (ends[1] < 0) {
        close(ends[0]);
        return false;
    }
    if (tcgetattr(ends[1], &modes) == 0) {
        modes.c_oflag &= ~(tcflag_t)OPOST;
        tcsetattr(ends[1], TCSANOW, &modes);
    }
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        ioctl(ends[1], TIOCSWINSZ, &size);
    return true;
}

int output_open(int rank, int stream)
{
    int ends[2];

    if (!(stream == STDOUT_FILENO && is_terminal && open_terminal(ends)) && pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    sources[source_count++] = (struct source){.descriptor = ends[0],
                                              .rank = rank,
                                              .stream = stream,
                                              .sink = &sinks[stream == STDERR_FILENO && !streams_share_file]};
    return ends[1];
}

void output_create(int ranks, bool tags_lines)
{
    struct stat out, error;

    sources = tool_allocate(2 * (size_t)ranks + 1, sizeof *sources);
    watched = tool_allocate(2 * (size_t)ranks + 2, sizeof *watched);
    tags = tags_lines;
    is_terminal = isatty(STDOUT_FILENO);
    streams_share_file = fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &error) == 0 &&
                         out.st_dev == error.st_dev && out.st_ino == error.st_ino;
    stop_event = eventfd(0, EFD_CLOEXEC);
    if (stop_event < 0)
        tool_fail(EXIT_FAILURE, "cannot create an eventfd: %s", resource_error(errno));
}

void output_start(void)
{
    notices = output_open(NO_RANK, STDERR_FILENO);
    if (notices < 0)
        tool_fail(EXIT_FAILURE, "cannot create a pipe: %s", resource_error(errno));
    fcntl(notices, F_SETFL, O_NONBLOCK);

    int error = pthread_create(&thread, NULL, copy_output, NULL);
    if (error)
        tool_fail(EXIT_FAILURE, "cannot start a thread: %s", resource_error(error));
}

void output_notice(const char *format, ...)
{
    char text[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(notices, "%s: %s\n", program_invocation_short_name, text);
}

void output_shield_ranks(void)
{
    shields_ranks = true;
}

bool output_is_held_up(void)
{
    return writing_since != 0;
}

/* Returns false if one write has lasted all through `patience`. */
static bool join_thread(uint64_t patience)
{
    struct timespec now;

    if (patience == NEVER)
        return pthread_join(thread, NULL) == 0;
    for (uint64_t began = clock_now();;) {
        uint64_t write_began = writing_since;

        if (write_began && clock_now() >= MAX(write_began, began) + patience)
            return false;
        clock_gettime(CLOCK_REALTIME, &now);
        now.tv_sec++;
        if (pthread_timedjoin_np(thread, NULL, &now) == 0)
            return true;
    }
}

int output_finish(bool more_follows, uint64_t patience)
{
    eventfd_write(stop_event, 1);
    if (!join_thread(patience))
        return ETIMEDOUT;
    if (more_follows)
        end_open_line(&sinks[!streams_share_file]);
    return write_errors[STDOUT_FILENO] ? write_errors[STDOUT_FILENO] : write_errors[STDERR_FILENO];
}
