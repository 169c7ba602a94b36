#include "tools/launch/output.h"

#include "support/clock.h"
#include "support/system.h"
#include "tools/launch/decoration.h"
#include "tools/launch/patterns.h"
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
#include <termios.h>
#include <unistd.h>

/* A line is held until it is whole, unless it is a prompt or is longer than HELD_MAX. A prompt is what its writer has
 * left unfinished for a moment, or has been adding to for longer. Once part of a line is out, the others wait for its
 * end, but not for ever: its writer may be waiting for them. A progress bar is redrawn anyway, and soon gives way. */
enum { CHUNK = 64 << 10, HELD_MAX = 1 << 20, DRAINED_MAX = 64 << 20, STDIO_BLOCK = 4096 };
#define PROMPT_DELAY (50 * MILLISECOND)
#define PROMPT_DELAY_MAX (200 * MILLISECOND)
#define PATIENCE (5 * SECOND)
#define PATIENCE_ON_TERMINAL SECOND
#define PATIENCE_OF_PROMPT (700 * MILLISECOND)
#define PATIENCE_WITH_BAR (100 * MILLISECOND)

/* A signal that ends the reader, as Ctrl-C ends tee(1), may take this long to become known here. */
#define FOR_SIGNAL (300 * MILLISECOND)

enum { NO_RANK = -1 };

/* One stream of one rank, on its way to one file. */
struct source {
    int descriptor; /* -1 unless it is being read */
    bool is_open;   /* more may come */
    int rank, stream;
    struct sink *sink;
    struct source *copy; /* gets all that this one reads, or is NULL */
    char *held;
    size_t length, capacity;
    size_t whole;        /* how much of `held` is whole lines */
    bool is_bar;         /* the rest has a carriage return */
    uint64_t rest_since; /* when that began to come */
    uint64_t prompt_at;  /* when it counts as a prompt */
};

static const struct streams *streams;
static struct seat first_seat;
static struct source *sources; /* two for each rank, mpiexec's own, and the copies */
static struct pollfd *watched; /* one for each source that is no copy, then the stop event */
static size_t source_count;
static struct source *own_source;
static bool is_terminal;
static atomic_bool shields_ranks;
static atomic_uint open_count; /* of the ranks' streams */
static int stop_event, notices = -1;
static pthread_t thread;

static void end_open_line(struct open_line *line)
{
    if (line->owner)
        sink_write(line->owner->sink, "\n", 1);
    line->owner = NULL;
}

static struct seat seat_of(const struct source *source)
{
    struct seat seat = first_seat;

    seat.rank = source->rank;
    return seat;
}

/* Progress bars take turns on one line. */
static bool draws_over(const struct source *source, const struct open_line *line)
{
    return line->is_bar && source->is_bar && source->whole == 0 && (line->last == '\r' || source->held[0] == '\r');
}

static void emit(struct source *source, size_t length)
{
    struct open_line *line = source->sink->line;
    struct seat seat = seat_of(source);

    if (line->owner != source && !streams->is_raw && !draws_over(source, line))
        end_open_line(line);
    if (source->rank == NO_RANK)
        sink_write(source->sink, source->held, length);
    else
        decoration_write(source->sink, &seat, source->stream, source->held, length, line->owner ? line->last : '\n');
    if (line->owner != source)
        *line = (struct open_line){.is_long = length >= HELD_MAX, .since = clock_now()};
    else if (line->is_long)
        line->since = clock_now();
    line->last = source->held[length - 1];
    line->owner = line->last == '\n' || streams->is_xml ? NULL : source;
    line->is_bar = line->owner && !line->is_long && (line->is_bar || source->is_bar);
    source->length -= length;
    source->whole = 0;
    source->is_bar &= source->length > 0;
    memmove(source->held, source->held + length, source->length);
}

/* When a source that has become ready may end another's line. */
static uint64_t patience_ends_at(const struct source *source, const struct open_line *line, uint64_t ready_at)
{
    uint64_t moment = line->since + (line->is_bar ? PATIENCE_WITH_BAR : is_terminal ? PATIENCE_ON_TERMINAL : PATIENCE);
    bool is_prompt = ready_at != 0 && ready_at != NEVER && (source->is_bar || source->length < STDIO_BLOCK);

    return is_prompt && !line->is_long ? MIN(moment, source->rest_since + PATIENCE_OF_PROMPT) : moment;
}

/* When `source` will next have something to write: 0 is now. */
static uint64_t due_at(const struct source *source)
{
    const struct open_line *line = source->sink->line;

    if (source->length == 0)
        return NEVER;
    if (line->owner == source || streams->is_raw)
        return 0;

    bool is_ready = source->whole > 0 || source->length >= HELD_MAX || !source->is_open;
    uint64_t ready_at = is_ready ? 0 : source->prompt_at;
    bool must_wait = line->owner && (line->owner->is_open || line->owner->length > 0);
    return must_wait ? MAX(ready_at, patience_ends_at(source, line, ready_at)) : ready_at;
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
    const char *newline = memrchr(bytes, '\n', count), *rest = newline ? newline + 1 : bytes;
    uint64_t now = clock_now();

    if (source->length + count > source->capacity) {
        source->capacity = 2 * (source->length + count);
        source->held = tool_require(realloc(source->held, source->capacity));
    }
    memcpy(source->held + source->length, bytes, count);
    if (newline || source->length == source->whole) {
        source->whole = source->length + (size_t)(rest - bytes);
        source->rest_since = now;
        source->is_bar = false;
    }
    source->is_bar |= memchr(rest, '\r', count - (size_t)(rest - bytes)) != NULL;
    source->length += count;

    /* A full stdio buffer ends mid-line without meaning to. */
    bool is_meant = count % STDIO_BLOCK != 0 || source->is_bar;
    source->prompt_at = is_meant ? MIN(now + PROMPT_DELAY, source->rest_since + PROMPT_DELAY_MAX) : NEVER;
}

static void source_close(struct source *source)
{
    if (source->descriptor >= 0 && source != own_source && --open_count == 0)
        futex_wake(&open_count);
    descriptor_close(&source->descriptor);
    for (; source; source = source->copy)
        source->is_open = false;
}

/* Returns whether anything came. When the output is broken the source is closed, so that the rank finds out. */
static bool source_read(struct source *source)
{
    static char chunk[CHUNK];
    bool is_cut_off = source->sink->error && !shields_ranks && clock_now() > source->sink->broken_at + FOR_SIGNAL;
    ssize_t count = is_cut_off ? 0 : read(source->descriptor, chunk, sizeof chunk);

    for (struct source *each = source; count > 0 && each; each = each->copy)
        hold(each, chunk, (size_t)count);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        source_close(source);
    return count > 0;
}

/* The writers are dead by now, so all that they wrote is there to be read. The bound is for one that got away. */
static void drain(void)
{
    for (struct source *source = sources; source < sources + source_count; source++) {
        while (source->descriptor >= 0 && source->length < DRAINED_MAX && source_read(source))
            continue;
        source_close(source);
        emit_due();
    }
}

static void *copy_output(void *unused)
{
    size_t count = (size_t)(own_source + 1 - sources);
    struct pollfd *stop = &watched[count];

    *stop = (struct pollfd){.fd = stop_event, .events = POLLIN};
    while (!stop->revents) {
        uint64_t next = emit_due();

        for (size_t i = 0; i < count; i++)
            watched[i] = (struct pollfd){sources[i].length < HELD_MAX ? sources[i].descriptor : -1, POLLIN, 0};
        poll(watched, count + 1, milliseconds_until(next));
        for (size_t i = 0; i < count; i++)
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

/* Returns the end to write to, or -1. */
static int source_open(struct source *source)
{
    bool is_seen = is_terminal && source->stream == STDOUT_FILENO && !source->sink->path;
    int ends[2];

    if (!(is_seen && open_terminal(ends)) && pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    for (source->descriptor = ends[0]; source; source = source->copy)
        source->is_open = true;
    return ends[1];
}

int output_open(int rank, int stream)
{
    open_count++;
    return source_open(&sources[2 * (rank - first_seat.rank) + stream - STDOUT_FILENO]);
}

static struct source *add_source(int rank, int stream)
{
    sources[source_count] = (struct source){.descriptor = -1, .rank = rank, .stream = stream};
    sources[source_count].sink = sink_of_stream(streams->is_xml && rank != NO_RANK ? STDOUT_FILENO : stream);
    return &sources[source_count++];
}

static void send_to_file(struct source *source)
{
    const char *pattern = streams->files[source->stream == STDERR_FILENO && !streams->is_xml];
    struct seat seat = seat_of(source);

    if (!pattern || (source->stream == STDERR_FILENO && streams->merges))
        return;
    if (streams->files_are_copies)
        source = source->copy = add_source(source->rank, source->stream);

    char *path = pattern_fill(pattern, &seat);
    source->sink = sink_of_file(path);
    free(path);
}

/* Of the XML document. */
static void write_root(const char *tag)
{
    if (streams->is_xml)
        sink_write(sources[0].sink, tag, strlen(tag));
}

void output_create(const struct streams *wanted, const struct seat *first, int ranks)
{
    size_t most = (wanted->files_are_copies ? 4 : 2) * (size_t)ranks + 1;

    streams = wanted;
    first_seat = *first;
    sources = tool_allocate(most, sizeof *sources);
    watched = tool_allocate(most + 1, sizeof *watched);
    is_terminal = isatty(STDOUT_FILENO);
    for (int i = 0; i < 2 * ranks; i++)
        add_source(first->rank + i / 2, STDOUT_FILENO + i % 2);
    own_source = add_source(NO_RANK, STDERR_FILENO);
    for (struct source *source = sources; source < own_source; source++)
        send_to_file(source);
    decoration_choose(streams);
    write_root("<mpirun>\n");
    stop_event = eventfd(0, EFD_CLOEXEC);
    if (stop_event < 0)
        tool_fail(EXIT_FAILURE, "cannot create an eventfd: %s", resource_error(errno));
}

void output_start(void)
{
    notices = source_open(own_source);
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
    return sinks_writing_since() != 0;
}

void output_await_writers(uint64_t patience)
{
    uint64_t deadline = clock_now() + patience;

    for (unsigned count; (count = open_count) > 0 && clock_now() < deadline;)
        futex_wait(&open_count, count, deadline);
}

/* Returns false if one write has lasted all through `patience`. */
static bool join_thread(uint64_t patience)
{
    struct timespec now;

    if (patience == NEVER)
        return pthread_join(thread, NULL) == 0;
    for (uint64_t began = clock_now();;) {
        uint64_t write_began = sinks_writing_since();

        if (write_began && clock_now() >= MAX(write_began, began) + patience)
            return false;
        clock_gettime(CLOCK_REALTIME, &now);
        now.tv_sec++;
        if (pthread_timedjoin_np(thread, NULL, &now) == 0)
            return true;
    }
}

int output_finish(int next_stream, uint64_t patience)
{
    eventfd_write(stop_event, 1);
    if (!join_thread(patience))
        return ETIMEDOUT;
    write_root("</mpirun>\n");
    if (next_stream)
        end_open_line(sink_of_stream(next_stream)->line);
    return sinks_error();
}
