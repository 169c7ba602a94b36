#include "lib/io/disk.h"

#include "progress/lock.h"
#include "support/descriptor.h"
#include "support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Makes a system call without the lock, again if a signal interrupts it. Gives 0 or an errno value. */
#define UNLOCKED(call)                                                                                                 \
    __extension__({                                                                                                    \
        lock_release();                                                                                                \
        int failure_ = TEMP_FAILURE_RETRY(call) < 0 ? errno : 0;                                                       \
        lock_acquire();                                                                                                \
        failure_;                                                                                                      \
    })

static int class_of(int failure)
{
    static const struct {
        int failure, error_class;
    } classes[] = {
        {ENOENT, MPI_ERR_NO_SUCH_FILE}, {EEXIST, MPI_ERR_FILE_EXISTS},    {EACCES, MPI_ERR_ACCESS},
        {EPERM, MPI_ERR_ACCESS},        {EROFS, MPI_ERR_READ_ONLY},       {ENOSPC, MPI_ERR_NO_SPACE},
        {EDQUOT, MPI_ERR_QUOTA},        {ENAMETOOLONG, MPI_ERR_BAD_FILE}, {ENOTDIR, MPI_ERR_BAD_FILE},
        {EISDIR, MPI_ERR_BAD_FILE},     {ELOOP, MPI_ERR_BAD_FILE},        {EBUSY, MPI_ERR_FILE_IN_USE},
        {ETXTBSY, MPI_ERR_FILE_IN_USE}, {ENOMEM, MPI_ERR_NO_MEM},
    };

    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (classes[i].failure == failure)
            return classes[i].error_class;
    return MPI_ERR_IO;
}

static int outcome(const struct disk *disk, const char *action, int failure)
{
    return failure ? ERROR(class_of(failure), "cannot %s %s: %s", action, disk->label, resource_error(failure))
                   : MPI_SUCCESS;
}

/* ROMIO's names for the file systems that POSIX calls reach. */
static const char *without_prefix(const char *filename)
{
    static const char *const prefixes[] = {"ufs:", "nfs:", "xfs:", "lustre:", "gpfs:", "panfs:", "pvfs2:", "beegfs:"};

    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncasecmp(filename, prefixes[i], strlen(prefixes[i])) == 0)
            return filename + strlen(prefixes[i]);
    return filename;
}

/* A name stays relative if the directory cannot be reached from the root, as after a change of user. */
static char *absolute_path(const char *name)
{
    char directory[PATH_MAX], *path;

    if (*name == '/' || !getcwd(directory, sizeof directory) || strlen(directory) + strlen(name) + 1 >= PATH_MAX ||
        UNLOCKED(access(directory, X_OK)) != 0)
        return strdup(name);
    return asprintf(&path, "%s/%s", directory, name) < 0 ? NULL : path;
}

int disk_name(struct disk *disk, const char *filename)
{
    *disk = (struct disk){.descriptor = -1};
    TRY(check_pointer(filename, "filename"));

    const char *name = without_prefix(filename);
    size_t length = strlen(name), hidden = length > SHOWN_NAME ? length - SHOWN_NAME : 0;

    if (length == 0)
        return ERROR(MPI_ERR_BAD_FILE, "filename is \"%s\", which names no file", filename);
    disk->is_close_to_open = strncasecmp(filename, "nfs:", strlen("nfs:")) == 0;
    snprintf(disk->label, sizeof disk->label, "file \"%s%s\"", hidden ? "..." : "", name + hidden);
    disk->path = absolute_path(name);
    disk->name = strdup(filename);
    return disk->path && disk->name ? MPI_SUCCESS : ERROR_NO_MEMORY();
}

void disk_forget(struct disk *disk)
{
    free(disk->name);
    free(disk->path);
}

static void classify(struct disk *disk)
{
    enum { ZFS_MAGIC = 0x2fc12fc1, LUSTRE_MAGIC = 0x0bd00bd0, GPFS_MAGIC = 0x47504653 };
    struct statfs system;

    switch (fstatfs(disk->descriptor, &system) == 0 && !disk->is_close_to_open ? (uint32_t)system.f_type : 0) {
    case EXT4_SUPER_MAGIC:
    case XFS_SUPER_MAGIC:
    case BTRFS_SUPER_MAGIC:
    case F2FS_SUPER_MAGIC:
    case TMPFS_MAGIC:
    case OVERLAYFS_SUPER_MAGIC:
        break;
    case ZFS_MAGIC: /* these are coherent, but have caches or locks of their own */
    case LUSTRE_MAGIC:
    case GPFS_MAGIC:
        disk->may_map = false;
        break;
    default:
        disk->may_map = false;
        disk->is_close_to_open = true;
    }
}

static int open_path(const char *path, int flags, mode_t permissions)
{
    return NEW_DESCRIPTOR(open(path, flags | O_CLOEXEC | O_NOCTTY, permissions));
}

/* The new descriptor takes the number of the old one, which other threads may be using. Asking for the file's identity
 * also has the client fetch its size again. */
static bool reopen(const struct disk *disk, int flags)
{
    int descriptor = open_path(disk->path, flags, 0);
    struct statx status;
    bool is_reopened = descriptor >= 0 &&
                       statx(descriptor, "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &status) == 0 &&
                       makedev(status.stx_dev_major, status.stx_dev_minor) == disk->device &&
                       status.stx_ino == disk->inode && dup3(descriptor, disk->descriptor, O_CLOEXEC) >= 0;

    descriptor_close(&descriptor);
    return is_reopened;
}

/* NFS remembers that a name was absent until the directory is opened again, even if another host has created it. */
static void refresh_directory(char *path)
{
    char *slash = strrchr(path, '/');

    if (!slash)
        return;
    *slash = '\0';

    int directory = open_path(path, O_RDONLY | O_DIRECTORY, 0);
    descriptor_close(&directory);
    *slash = '/';
}

/* Runs without the lock. Returns -1 with errno, as a system call does. */
static int open_and_inspect(struct disk *disk, int flags, mode_t permissions)
{
    struct stat status;

    disk->descriptor = open_path(disk->path, flags, permissions);
    if (disk->descriptor < 0 && errno == ENOENT) {
        refresh_directory(disk->path);
        disk->descriptor = open_path(disk->path, flags, permissions);
    }
    if (disk->descriptor < 0)
        return -1;

    int failure = fstat(disk->descriptor, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? EISDIR : 0;
    if (failure) {
        descriptor_close(&disk->descriptor);
        errno = failure;
        return -1;
    }
    disk->flags = flags & O_ACCMODE;
    disk->device = status.st_dev;
    disk->inode = status.st_ino;
    disk->block_size = status.st_blksize;
    disk->may_map = S_ISREG(status.st_mode);
    classify(disk);
    if (disk->may_map && disk->flags == O_WRONLY)
        disk->may_map = reopen(disk, O_RDWR);
    return 0;
}

int disk_open(struct disk *disk, int flags, mode_t permissions)
{
    return outcome(disk, "open", UNLOCKED(open_and_inspect(disk, flags, permissions)));
}

/* Linux frees the descriptor whatever the result, so this must not be repeated. */
int disk_close(struct disk *disk)
{
    int descriptor = disk->descriptor;

    if (descriptor < 0)
        return MPI_SUCCESS;
    disk->descriptor = -1;
    lock_release();
    int failure = close(descriptor) != 0 && errno != EINTR ? errno : 0;
    lock_acquire();
    return outcome(disk, "close", failure);
}

int disk_delete(const struct disk *disk)
{
    return outcome(disk, "delete", UNLOCKED(unlink(disk->path)));
}

/* Unlike fstat(), this asks an NFS server, and knows the size of a device. */
int disk_get_size(const struct disk *disk, MPI_Offset *size)
{
    return outcome(disk, "get the size of", UNLOCKED(*size = lseek(disk->descriptor, 0, SEEK_END)));
}

int disk_truncate(struct disk *disk, MPI_Offset size)
{
    MPI_Offset before;

    /* Programs empty their output before they write it, and that may be /dev/null. */
    TRY(disk_get_size(disk, &before));
    if (size == before)
        return MPI_SUCCESS;
    disk->is_dirty = true;
    return outcome(disk, "resize", UNLOCKED(ftruncate(disk->descriptor, size)));
}

static int extend_with_zeros(struct disk *disk, MPI_Offset size)
{
    enum { ZEROS = 1 << 20 };
    MPI_Offset end;

    TRY(disk_get_size(disk, &end));
    void *zeros = calloc(1, ZEROS);
    if (!zeros)
        return ERROR_NO_MEMORY();

    struct disk_visit visit = disk_enter(disk, FILE_WRITE);
    while (end < size && !visit.failure)
        end += (MPI_Offset)disk_move(&visit, zeros, (size_t)MIN(size - end, ZEROS), (uint64_t)end);
    free(zeros);
    return disk_leave(&visit);
}

/* posix_fallocate() would stand in for the call by reading and writing inside the file. */
int disk_preallocate(struct disk *disk, MPI_Offset size)
{
    int failure = size > 0 ? UNLOCKED(fallocate(disk->descriptor, 0, 0, size)) : 0;

    disk->is_dirty = true;
    return failure == EOPNOTSUPP ? extend_with_zeros(disk, size) : outcome(disk, "preallocate", failure);
}

int disk_flush(struct disk *disk)
{
    if (!disk->is_dirty)
        return MPI_SUCCESS;
    disk->is_dirty = false;

    int failure = UNLOCKED(fdatasync(disk->descriptor));
    if (failure == EINVAL) /* as from /dev/null, which has nothing to sync */
        return MPI_SUCCESS;
    if (failure)
        disk->is_dirty = true;
    return outcome(disk, "sync", failure);
}

/* Cached pages are dropped besides: a client that compares times misses a write within the same tick, and a file that
 * has lost its name cannot be opened again. */
void disk_refresh(const struct disk *disk)
{
    if (!disk->is_close_to_open)
        return;
    lock_release();
    reopen(disk, disk->flags);
    posix_fadvise(disk->descriptor, 0, 0, POSIX_FADV_DONTNEED);
    lock_acquire();
}

struct disk_visit disk_enter(struct disk *disk, enum file_direction direction)
{
    lock_release();
    return (struct disk_visit){.disk = disk, .direction = direction};
}

size_t disk_move(struct disk_visit *visit, void *bytes, size_t size, uint64_t offset)
{
    size_t done = 0;

    while (done < size && !visit->failure) {
        char *next = (char *)bytes + done;
        off_t at = (off_t)(offset + done);
        ssize_t moved = visit->direction == FILE_WRITE ? pwrite(visit->disk->descriptor, next, size - done, at)
                                                       : pread(visit->disk->descriptor, next, size - done, at);

        if (moved > 0) {
            done += (size_t)moved;
        } else if (moved == 0 && visit->direction == FILE_READ) {
            break;
        } else if (moved == 0 || errno != EINTR) {
            visit->failure = moved == 0 ? EIO : errno;
            visit->failed_offset = offset + done;
        }
    }
    return done;
}

/* Whether the runs ascend, and so many share each page that its fault costs less than their system calls. */
static bool are_crowded(const struct iovec runs[], size_t count)
{
    enum { FEWEST_RUNS = 32, BYTES_PER_RUN = 512 };

    if (count < FEWEST_RUNS)
        return false;
    for (size_t i = 1; i < count; i++)
        if ((uintptr_t)runs[i].iov_base < (uintptr_t)runs[i - 1].iov_base + runs[i - 1].iov_len)
            return false;
    return (uintptr_t)runs[count - 1].iov_base - (uintptr_t)runs[0].iov_base <= count * BYTES_PER_RUN;
}

static void shift_runs(struct iovec runs[], size_t count, uintptr_t distance)
{
    for (size_t i = 0; i < count; i++)
        runs[i].iov_base = (void *)((uintptr_t)runs[i].iov_base + distance);
}

/* Stores runs that lie inside the file through a mapping, which touches no byte between them. The kernel does the copy,
 * so that a full disk is a short count and not a SIGBUS. Returns whether all were stored. */
static bool store_runs(const struct disk *disk, struct iovec packed, struct iovec runs[], size_t count)
{
    uintptr_t start = (uintptr_t)runs[0].iov_base & -(uintptr_t)sysconf(_SC_PAGESIZE);
    size_t span = (uintptr_t)runs[count - 1].iov_base + runs[count - 1].iov_len - start;
    void *mapping = mmap(NULL, span, PROT_READ | PROT_WRITE, MAP_SHARED, disk->descriptor, (off_t)start);

    if (mapping == MAP_FAILED)
        return false;
    shift_runs(runs, count, (uintptr_t)mapping - start);

    ssize_t stored = process_vm_readv(getpid(), runs, count, &packed, 1, 0);
    shift_runs(runs, count, start - (uintptr_t)mapping);
    munmap(mapping, span);
    return stored == (ssize_t)packed.iov_len;
}

/* The last run goes first, by a system call, and so makes the file long enough. Returns 0 unless all were written. */
static size_t write_crowded_runs(struct disk_visit *visit, char *bytes, struct iovec runs[], size_t count)
{
    struct iovec last = runs[count - 1], others = {bytes, 0};

    for (size_t i = 0; i < count - 1; i++)
        others.iov_len += runs[i].iov_len;
    disk_move(visit, bytes + others.iov_len, last.iov_len, (uintptr_t)last.iov_base);
    return !visit->failure && store_runs(visit->disk, others, runs, count - 1) ? others.iov_len + last.iov_len : 0;
}

size_t disk_move_runs(struct disk_visit *visit, char *bytes, struct iovec runs[], size_t count)
{
    size_t done = 0;

    if (visit->direction == FILE_WRITE && visit->disk->may_map && are_crowded(runs, count) &&
        (done = write_crowded_runs(visit, bytes, runs, count)) > 0)
        return done;
    for (const struct iovec *run = runs; run < runs + count; run++) {
        size_t moved = disk_move(visit, bytes + done, run->iov_len, (uintptr_t)run->iov_base);

        done += moved;
        if (moved < run->iov_len)
            break;
    }
    return done;
}

int disk_leave(const struct disk_visit *visit)
{
    lock_acquire();
    visit->disk->is_dirty |= visit->direction == FILE_WRITE;
    if (!visit->failure)
        return MPI_SUCCESS;
    return ERROR(class_of(visit->failure), "cannot %s %s at byte %llu: %s",
                 visit->direction == FILE_WRITE ? "write" : "read", visit->disk->label,
                 (unsigned long long)visit->failed_offset, resource_error(visit->failure));
}
