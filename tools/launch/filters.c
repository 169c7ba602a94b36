#include "tools/launch/filters.h"

#include "tools/launch/job.h"
#include "tools/tool.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct pipes {
    struct stat *entries;
    size_t count;
};

/* A link in /proc/PID/fd has the mode in which its file is open. */
static void add_written_pipes(struct pipes *pipes, pid_t writer)
{
    struct stat link, file;
    char path[32];

    snprintf(path, sizeof path, "/proc/%d/fd", writer);
    DIR *descriptors = opendir(path);
    if (!descriptors)
        return;
    for (const struct dirent *entry; (entry = readdir(descriptors));) {
        if (fstatat(dirfd(descriptors), entry->d_name, &link, AT_SYMLINK_NOFOLLOW) == 0 && !(link.st_mode & S_IRUSR) &&
            fstatat(dirfd(descriptors), entry->d_name, &file, 0) == 0 && S_ISFIFO(file.st_mode)) {
            pipes->entries = tool_extend(pipes->entries, pipes->count, sizeof file);
            pipes->entries[pipes->count++] = file;
        }
    }
    closedir(descriptors);
}

static bool reads_one_of(const struct pipes *pipes, pid_t reader)
{
    struct stat input;
    char path[32];

    snprintf(path, sizeof path, "/proc/%d/fd/0", reader);
    if (stat(path, &input) != 0)
        return false;
    for (size_t i = 0; i < pipes->count; i++)
        if (pipes->entries[i].st_ino == input.st_ino && pipes->entries[i].st_dev == input.st_dev)
            return true;
    return false;
}

/* Returns whether it found any. */
static bool remove_readers(struct processes *processes, struct pipes *pipes)
{
    size_t kept = 0, count = processes->count;

    for (size_t i = 0; i < count; i++) {
        pid_t id = processes->entries[i].id;

        if (!job_has_member(id) && reads_one_of(pipes, id))
            add_written_pipes(pipes, id);
        else
            processes->entries[kept++] = processes->entries[i];
    }
    processes->count = kept;
    return kept < count;
}

void filters_remove(struct processes *processes)
{
    struct pipes pipes = {0};

    for (size_t i = 0; i < processes->count; i++)
        if (job_has_member(processes->entries[i].id))
            add_written_pipes(&pipes, processes->entries[i].id);
    while (remove_readers(processes, &pipes))
        continue;
    free(pipes.entries);
}
