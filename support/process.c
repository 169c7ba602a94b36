#include "support/process.h"

#include "support/system.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static void read_status(pid_t process, char status[SHORT_FILE_MAX])
{
    char path[32];

    snprintf(path, sizeof path, "/proc/%d/status", process);
    read_short_file(path, status, SHORT_FILE_MAX);
}

bool process_is_stopped(pid_t process)
{
    char status[SHORT_FILE_MAX];

    read_status(process, status);
    return strcasestr(status, "\nState:\tT");
}

bool process_is_held(pid_t process)
{
    char status[SHORT_FILE_MAX];

    read_status(process, status);
    return strstr(status, "\nState:\tT") || (strstr(status, "\nTracerPid:") && !strstr(status, "\nTracerPid:\t0\n"));
}

/* Linux takes a process's memory from it before it closes the descriptors. */
bool process_is_dying(pid_t process)
{
    char status[SHORT_FILE_MAX];

    read_status(process, status);
    return strstr(status, "\nThreads:") && !strstr(status, "\nVmSize:");
}

pid_t process_parent(pid_t process)
{
    char folder[32];

    snprintf(folder, sizeof folder, "/proc/%d", process);
    return (pid_t)read_number(folder, "status", "PPid:", 0);
}

bool process_descends_from(pid_t process, pid_t ancestor)
{
    while (process > 0 && process != ancestor)
        process = process_parent(process);
    return process > 0;
}

pid_t process_at_other_end(int socket)
{
    struct ucred other;
    socklen_t length = sizeof other;

    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &other, &length) == 0 ? other.pid : 0;
}

/* `*cause` keeps the most telling reason for a failure. */
static bool is_program(const char *path, int *cause)
{
    struct stat file;

    if (stat(path, &file) != 0)
        return false;
    if (S_ISREG(file.st_mode) && access(path, X_OK) == 0)
        return true;
    *cause = S_ISDIR(file.st_mode) ? EISDIR : EACCES;
    return false;
}

/* The directory is the first `length` bytes of `directory`. */
static bool is_program_in(const char *directory, size_t length, const char *name, char path[PATH_MAX], int *cause)
{
    char given[PATH_MAX];

    if (snprintf(given, sizeof given, "%.*s", (int)length, directory) >= PATH_MAX ||
        !realpath(length > 0 ? given : ".", path))
        return false;
    length = strlen(path);
    name += strncmp(name, "./", 2) == 0 ? 2 : 0;
    return (size_t)snprintf(path + length, PATH_MAX - length, "/%s", name) < PATH_MAX - length &&
           is_program(path, cause);
}

int process_find_program(const char *name, const char *search_path, const char *directory, char path[PATH_MAX])
{
    int cause = ENOENT;

    if (*name == '/')
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && is_program(path, &cause) ? 0 : cause;
    for (const char *next = search_path ? search_path : DEFAULT_SEARCH_PATH; !strchr(name, '/'); next++) {
        size_t length = strcspn(next, ":");

        if (is_program_in(next, length, name, path, &cause))
            return 0;
        next += length;
        if (!*next)
            break;
    }
    if (directory && is_program_in(directory, strlen(directory), name, path, &cause))
        return 0;
    return is_program_in("", 0, name, path, &cause) ? 0 : cause;
}
