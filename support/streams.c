#include "support/streams.h"

#include "support/clock.h"
#include "support/ending.h"
#include "support/message.h"

#include <poll.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

#define LOCK_PATIENCE (200 * MILLISECOND)
#define WRITE_PATIENCE SECOND
#define LEAST_PATIENCE (20 * MILLISECOND)

enum { READER_MILLISECONDS = 20 };

/* glibc exports its list of streams, but declares it in no header. */
void lock_stream_list(void) __asm__("_IO_list_lock");
void unlock_stream_list(void) __asm__("_IO_list_unlock");
FILE *first_stream(void) __asm__("_IO_iter_begin");
FILE *next_stream(FILE *stream) __asm__("_IO_iter_next");

static bool has_room(FILE *stream)
{
    struct pollfd target = {.fd = fileno_unlocked(stream), .events = POLLOUT};

    return poll(&target, 1, 0) == 1 && target.revents == POLLOUT;
}

/* fflush() would wait until the reader has taken all. */
static void flush_what_fits(FILE *stream)
{
    size_t pending = __fpending(stream);
    size_t written = write_while_read(fileno_unlocked(stream), stream->_IO_write_base, pending, READER_MILLISECONDS);

    memmove(stream->_IO_write_base, stream->_IO_write_base + written, pending - written);
    stream->_IO_write_ptr -= written;
}

void streams_flush_output(void)
{
    struct stat file;

    if (ftrylockfile(stdout) != 0)
        return;
    if (__fpending(stdout) > 0 && has_room(stdout) && fstat(fileno_unlocked(stdout), &file) == 0) {
        if (S_ISREG(file.st_mode) || fwide(stdout, 0) > 0)
            fflush_unlocked(stdout);
        else
            flush_what_fits(stdout);
    }
    funlockfile(stdout);
}

static void lock_list(void *unused)
{
    (void)unused;
    lock_stream_list();
}

static void lock_stream(void *stream)
{
    flockfile(stream);
}

static void flush_stream(void *stream)
{
    fflush_unlocked(stream);
}

/* Each failure halves the time for the next step, so that many stuck streams take little longer than one. */
static bool attempt(void (*step)(void *stream), FILE *stream, uint64_t *patience)
{
    if (ending_attempt(step, stream, *patience))
        return true;
    *patience = MAX(*patience / 2, LEAST_PATIENCE);
    return false;
}

/* A thread that keeps a lock so long is stuck, and so changes nothing behind it. If it is stuck in writing the buffer,
 * writing that again could repeat some of it. */
void streams_flush_all(void)
{
    uint64_t for_lock = LOCK_PATIENCE, for_write = WRITE_PATIENCE;
    bool has_list = ending_attempt(lock_list, NULL, LOCK_PATIENCE);

    for (FILE *stream = first_stream(); stream; stream = next_stream(stream)) {
        if (__fpending(stream) == 0)
            continue;
        bool has_stream = attempt(lock_stream, stream, &for_lock);
        if (has_stream || has_room(stream))
            attempt(flush_stream, stream, &for_write);
        if (has_stream)
            funlockfile(stream);
    }
    if (has_list)
        unlock_stream_list();
}
