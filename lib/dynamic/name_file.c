/* A name counts for as long as its publisher holds a lock on the file, which ends with the process, also on a file
 * server. A file is written once and never reused, so no client of that server can have outdated contents cached.
 *
 * These are POSIX locks, which a forked child does not inherit. A process loses them by closing any descriptor of the
 * file, and cannot see its own: so it never opens a file that is on its list. */
#include "lib/dynamic/name_file.h"

#include "lib/comm/digest.h"
#include "lib/core/error.h"
#include "progress/settings.h"
#include "support/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_LINE "minimpi-name 1\n"

/* The bytes that are locked: by whoever is about to write or replace the file, and once it is complete. */
enum { CLAIMED, PUBLISHED };

enum { PATH_SIZE = SETTING_TEXT_MAX + 32 + NAME_KEY_MAX, CONTENTS_SIZE = sizeof FIRST_LINE + MPI_MAX_PORT_NAME };

static struct own_file {
    struct own_file *next;
    int descriptor;
    char path[PATH_SIZE];
} * own_files;

void name_file_key(const char *service, char key[NAME_KEY_MAX])
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
    enum { SPELLED_MAX = 200 };
    const char *next = service;
    size_t length = 0;

    *key = '\0';
    for (; *next && length < SPELLED_MAX; next++)
        length += (size_t)snprintf(key + length, NAME_KEY_MAX - length, strchr(plain, *next) ? "%c" : "%%%02X",
                                   (unsigned char)*next);
    if (*next)
        snprintf(key + length, NAME_KEY_MAX - length, "+%016" PRIx64, digest_string(0, service));
}

static int fail(const char *action, const char *path)
{
    return ERROR(errno == ENOMEM ? MPI_ERR_NO_MEM : MPI_ERR_OTHER,
                 "cannot %s %s: %s. MINIMPI_NAME_DIR chooses where names are kept", action, path, strerror(errno));
}

/* The directory holds the secrets of ports, and anyone may have made it first. */
static int locate(const char *key, bool creates, char path[PATH_SIZE])
{
    size_t length = (size_t)snprintf(path, PATH_SIZE, "%s/minimpi-names-%u", settings.name_directory, geteuid());
    struct stat directory;

    if (creates && mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
        return fail("create", path);
    if (lstat(path, &directory) != 0) {
        if (errno != ENOENT)
            return fail("use", path);
    } else if (!S_ISDIR(directory.st_mode) || directory.st_uid != geteuid() ||
               directory.st_mode & (S_IRWXG | S_IRWXO)) {
        return ERROR(MPI_ERR_OTHER, "%s is not a directory of this user alone: remove it, or set MINIMPI_NAME_DIR",
                     path);
    }
    snprintf(path + length, PATH_SIZE - length, "/%s", key);
    return MPI_SUCCESS;
}

/* A passing failure must not cost a process its name. A file that another host has removed is stale. */
static bool is_at(int descriptor, const char *path)
{
    struct stat open_file, named_file;

    if (lstat(path, &named_file) != 0 || fstat(descriptor, &open_file) != 0)
        return errno != ENOENT && errno != ESTALE;
    return open_file.st_dev == named_file.st_dev && open_file.st_ino == named_file.st_ino;
}

/* Returns the descriptor with which this process holds the file, or -1. It forgets files that were removed. */
static int find_own(const char *path)
{
    for (struct own_file **link = &own_files, *file; (file = *link); link = &file->next) {
        if (strcmp(file->path, path) != 0)
            continue;
        if (is_at(file->descriptor, path))
            return file->descriptor;
        *link = file->next;
        close(file->descriptor);
        free(file);
        break;
    }
    return -1;
}

static bool lock_byte(int descriptor, off_t byte)
{
    return fcntl(descriptor, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_start = byte, .l_len = 1}) == 0;
}

/* Leaves `*descriptor` as an empty file at `path` that this process has claimed, or as -1 if another one has. */
static int claim(const char *path, int *descriptor)
{
    int error = MPI_SUCCESS;

    for (bool is_taken = false; error == MPI_SUCCESS && !is_taken; close(*descriptor), *descriptor = -1) {
        *descriptor = NEW_DESCRIPTOR(open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR));
        if (*descriptor < 0)
            return fail("create", path);
        if (!lock_byte(*descriptor, CLAIMED)) {
            is_taken = errno == EAGAIN || errno == EACCES;
            error = is_taken ? MPI_SUCCESS : fail("lock", path);
        } else if (is_at(*descriptor, path)) {
            if (lseek(*descriptor, 0, SEEK_END) == 0)
                return MPI_SUCCESS;
            if (unlink(path) != 0 && errno != ENOENT)
                error = fail("replace", path);
        }
    }
    return error;
}

/* Taking a lock also sends what was written to a file server. */
static int fill(const struct own_file *file, const char *port)
{
    if (dprintf(file->descriptor, FIRST_LINE "%s\n", port) > 0 && lock_byte(file->descriptor, PUBLISHED))
        return MPI_SUCCESS;

    int error = fail("write", file->path);
    unlink(file->path);
    close(file->descriptor);
    return error;
}

int name_file_create(const char *key, const char *port, bool *is_taken)
{
    struct own_file *file = malloc(sizeof *file);

    if (!file)
        return ERROR_NO_MEMORY();
    *file = (struct own_file){.descriptor = -1};

    int error = locate(key, true, file->path);
    if (error == MPI_SUCCESS && find_own(file->path) < 0)
        error = claim(file->path, &file->descriptor);
    *is_taken = file->descriptor < 0;
    if (error == MPI_SUCCESS && !*is_taken)
        error = fill(file, port);
    if (error != MPI_SUCCESS || *is_taken) {
        free(file);
        return error;
    }
    file->next = own_files;
    own_files = file;
    return MPI_SUCCESS;
}

static int read_port(int descriptor, const char *path, char port[MPI_MAX_PORT_NAME])
{
    char contents[CONTENTS_SIZE];
    ssize_t size = pread(descriptor, contents, sizeof contents - 1, 0);
    size_t start = strlen(FIRST_LINE);

    if (size < 0)
        return fail("read", path);
    if ((size_t)size <= start || strncmp(contents, FIRST_LINE, start) != 0 || contents[size - 1] != '\n')
        return ERROR(MPI_ERR_NAME, "%s is damaged, or was written by another version of minimpi", path);
    contents[size - 1] = '\0';
    memcpy(port, contents + start, (size_t)size - start);
    return MPI_SUCCESS;
}

int name_file_read(const char *key, char port[MPI_MAX_PORT_NAME])
{
    struct flock holder = {.l_type = F_RDLCK, .l_start = PUBLISHED, .l_len = 1};
    char path[PATH_SIZE];

    *port = '\0';
    TRY(locate(key, false, path));
    int descriptor = find_own(path);
    if (descriptor >= 0)
        return read_port(descriptor, path, port);

    descriptor = NEW_DESCRIPTOR(open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    if (descriptor < 0)
        return errno == ENOENT ? MPI_SUCCESS : fail("open", path);
    int error = fcntl(descriptor, F_GETLK, &holder) == 0 ? MPI_SUCCESS : fail("test the lock on", path);
    if (error == MPI_SUCCESS && holder.l_type != F_UNLCK)
        error = read_port(descriptor, path, port);
    close(descriptor);
    return error;
}

int name_file_remove(const char *key)
{
    char path[PATH_SIZE];

    TRY(locate(key, false, path));
    if (unlink(path) != 0 && errno != ENOENT)
        return fail("remove", path);
    (void)find_own(path);
    return MPI_SUCCESS;
}

void name_files_remove_own(void (*removed)(const char *key))
{
    while (own_files) {
        struct own_file *file = own_files;

        own_files = file->next;
        if (is_at(file->descriptor, file->path))
            unlink(file->path);
        close(file->descriptor);
        removed(strrchr(file->path, '/') + 1);
        free(file);
    }
}
