#include "support/message.h"

#include "support/clock.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static int own_rank = -1;
static void (*fatal_handler)(int status);

void message_set_rank(int rank)
{
    own_rank = rank;
}

int message_rank(void)
{
    return own_rank;
}

void message_on_fatal(void (*end_job)(int status))
{
    fatal_handler = end_job;
}

void make_printable(char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == '\x7f')
            *text = '?';
}

/* A pipe that has room takes PIPE_BUF bytes without blocking. One without a reader would raise SIGPIPE. */
size_t write_while_read(int descriptor, const char *bytes, size_t size, int milliseconds)
{
    struct pollfd target = {.fd = descriptor, .events = POLLOUT};
    uint64_t patience = (uint64_t)milliseconds * MILLISECOND, deadline = clock_now() + patience;
    size_t written = 0;

    while (written < size) {
        uint64_t now = clock_now();
        struct timespec left = clock_timespec(deadline - MIN(now, deadline));
        ssize_t count = ppoll(&target, 1, &left, NULL);

        if (count > 0)
            count = target.revents == POLLOUT ? write(descriptor, bytes + written, MIN(size - written, PIPE_BUF)) : 0;
        if (count > 0) {
            written += (size_t)count;
            deadline = clock_now() + patience;
        } else if (count == 0 || (errno != EINTR && errno != EAGAIN)) {
            break;
        }
    }
    return written;
}

void message_write(const char *text, size_t size)
{
    enum { READER_MILLISECONDS = 2000 };
    static atomic_bool is_stuck; /* a report of many lines waits only once */

    is_stuck = write_while_read(STDERR_FILENO, text, size, is_stuck ? 0 : READER_MILLISECONDS) < size;
}

void page_flush(struct page *page)
{
    if (page->socket == 0)
        message_write(page->text, page->size);
    else if (page->size > 0 && send(page->socket, page->text, page->size, MSG_NOSIGNAL) < 0)
        page->socket = -1; /* a reader that has stopped costs only one time limit */
    page->size = 0;
}

void page_add(struct page *page, const char *format, ...)
{
    char line[sizeof page->text];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    make_printable(line);

    size_t length = strlen(line);
    line[length++] = '\n';
    if (page->size + length > sizeof page->text)
        page_flush(page);
    memcpy(page->text + page->size, line, length);
    page->size += length;
}

__attribute__((format(printf, 1, 0))) static void print_line(const char *format, va_list arguments)
{
    char line[2048];
    int saved_errno = errno;
    size_t length = own_rank < 0 ? (size_t)snprintf(line, sizeof line, "minimpi: ")
                                 : (size_t)snprintf(line, sizeof line, "minimpi: rank %d: ", own_rank);

    vsnprintf(line + length, sizeof line - length, format, arguments);
    make_printable(line);
    length = strlen(line);
    line[length++] = '\n';
    message_write(line, length);
    errno = saved_errno;
}

void message_print(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void message_fatal(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    if (fatal_handler)
        fatal_handler(1);
    _exit(1);
}
