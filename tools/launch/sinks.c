#include "tools/launch/sinks.h"

#include "support/clock.h"
#include "support/system.h"
#include "tools/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITE_MAX = 64 << 10 };

static void *by_file;
static const struct sink *failed;
static _Atomic uint64_t writing_since;

static int compare_files(const void *a, const void *b)
{
    const struct sink *first = a, *second = b;

    if (first->device != second->device)
        return first->device < second->device ? -1 : 1;
    return (first->inode > second->inode) - (first->inode < second->inode);
}

/* Returns the first sink of the same file, which may be this one. */
static struct sink *enter(struct sink *sink, int descriptor)
{
    struct stat file = {0};

    fstat(descriptor, &file);
    *sink = (struct sink){.descriptor = descriptor, .device = file.st_dev, .inode = file.st_ino};

    struct sink *first = *(struct sink **)tool_require(tsearch(sink, &by_file, compare_files));
    sink->line = first == sink ? tool_allocate(1, sizeof *sink->line) : first->line;
    return first;
}

struct sink *sink_of_stream(int stream)
{
    static struct sink streams[STDERR_FILENO + 1];

    for (int each = STDOUT_FILENO; each <= STDERR_FILENO; each++)
        if (!streams[each].line)
            enter(&streams[each], each);
    return &streams[stream];
}

/* What fails here shows when the file is opened. */
static void make_directories(const char *path)
{
    char *copy = tool_format("%s", path);

    for (char *slash = copy; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(copy, 0777);
        *slash = '/';
    }
    free(copy);
}

struct sink *sink_of_file(const char *path)
{
    sink_of_stream(STDOUT_FILENO);
    make_directories(path);

    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        tool_fail(STATUS_USAGE, "cannot write %s: %s", path, resource_error(errno));

    struct sink *sink = tool_allocate(1, sizeof *sink), *first = enter(sink, descriptor);
    if (first != sink) {
        close(descriptor);
        free(sink);
        return first;
    }
    if (ftruncate(descriptor, 0) != 0 && errno != EINVAL) /* which a pipe or a device gives */
        tool_fail(STATUS_USAGE, "cannot empty %s: %s", path, strerror(errno));
    sink->path = tool_format("%s", path);
    return sink;
}

void sink_write(struct sink *sink, const char *bytes, size_t length)
{
    while (length > 0 && !sink->error) {
        writing_since = clock_now();
        ssize_t count = write(sink->descriptor, bytes, MIN(length, WRITE_MAX));

        if (count >= 0) {
            bytes += count;
            length -= (size_t)count;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = sink->descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            sink->error = errno;
            sink->broken_at = clock_now();
            if (!failed || failed->error == EPIPE)
                failed = sink;
        }
    }
    writing_since = 0;
}

uint64_t sinks_writing_since(void)
{
    return writing_since;
}

int sinks_error(void)
{
    return failed ? failed->error : 0;
}

const char *sinks_failed_name(void)
{
    return failed && failed->path ? failed->path : "the ranks' output";
}
