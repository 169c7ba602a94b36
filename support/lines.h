/* Reads the files of /proc by lines. fopen() would wait for the lock on stdio's list of streams, which one of the
 * program's threads may hold for ever. */
#ifndef SUPPORT_LINES_H
#define SUPPORT_LINES_H

#include "support/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

/* Shows each line, without its newline, until `is_wanted` returns true, and returns whether it did. A line that is much
 * longer than a path loses its start. */
static inline bool find_line(const char *path, bool (*is_wanted)(char *line, void *argument), void *argument)
{
    char text[PATH_MAX + 256];
    int file = NEW_DESCRIPTOR(open(path, O_RDONLY | O_CLOEXEC));
    bool is_found = false;
    size_t size = 0;
    ssize_t count;

    if (file < 0)
        return false;
    while (!is_found && (count = TEMP_FAILURE_RETRY(read(file, text + size, sizeof text - size))) > 0) {
        char *line = text, *end = text + size + count;

        for (char *newline; !is_found && (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1) {
            *newline = '\0';
            is_found = is_wanted(line, argument);
        }
        size = (size_t)(end - line) % sizeof text;
        memmove(text, line, size);
    }
    close(file);
    return is_found;
}

#endif
