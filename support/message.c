#include "support/message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int own_rank = -1;
static void (*fatal_handler)(int status);

void message_set_rank(int rank)
{
    own_rank = rank;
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
    while (write(STDERR_FILENO, line, length) < 0 && errno == EINTR)
        continue;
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
