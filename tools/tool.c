#include "tools/tool.h"

#include "support/clock.h"
#include "support/system.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

static int diversion = -1;

void tool_divert(int socket)
{
    diversion = socket;
}

__attribute__((format(printf, 1, 0))) static void print_line(const char *format, va_list arguments)
{
    char text[2048];

    vsnprintf(text, sizeof text, format, arguments);
    if (diversion < 0 || send(diversion, text, strlen(text), MSG_NOSIGNAL) < 0)
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
}

void tool_warn(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void tool_fail(int status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    _Exit(status);
}

void tool_finish(void)
{
    if (fflush(stdout) != 0)
        tool_fail(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
    _Exit(EXIT_SUCCESS);
}

void *tool_require(void *memory)
{
    if (!memory)
        tool_fail(EXIT_FAILURE, "%s", resource_error(ENOMEM));
    return memory;
}

void *tool_allocate(size_t count, size_t size)
{
    return tool_require(calloc(MAX(count, 1), size));
}

void *tool_extend(void *array, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0;

    return is_full ? tool_require(reallocarray(array, MAX(2 * count, 1), size)) : array;
}

char *tool_format(const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return tool_require(length < 0 ? NULL : text);
}

int status_of(int wait_status)
{
    return WIFSIGNALED(wait_status) ? STATUS_SIGNAL + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int milliseconds_until(uint64_t moment)
{
    uint64_t now = clock_now();

    if (moment == NEVER)
        return -1;
    return moment <= now ? 0 : (int)MIN((moment - now) / MILLISECOND + 1, INT_MAX);
}
