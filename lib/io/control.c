/* A file's size, its consistency, and what it was opened with. */
#include "lib/io/agreement.h"

static int get_size(struct file *file, MPI_Offset *size)
{
    if (file->is_atomic && file_has_separate_caches(file))
        disk_refresh(&file->disk);
    return disk_get_size(&file->disk, size);
}

static int check_resize(const struct file *file, MPI_Offset size)
{
    TRY(file_check_direction(file, FILE_WRITE));
    TRY(file_check_seekable(file));
    return size >= 0 ? MPI_SUCCESS : ERROR(MPI_ERR_ARG, "size is %lld", (long long)size);
}

/* Rank 0 does it, after every earlier access and before any later one. */
static int resize(struct file *file, MPI_Offset size, int (*change)(struct disk *disk, MPI_Offset size))
{
    struct agenda agenda = {FILE_STEP_RESIZE, "size", (uint64_t)size, 0};

    TRY(file_agree_coherently(file, check_resize(file, size), &agenda));
    return file_agree_coherently(file, file->comm->rank == 0 ? change(&file->disk, size) : MPI_SUCCESS, &agenda);
}

static int set_atomicity(struct file *file, int flag)
{
    TRY(file_agree_coherently(file, MPI_SUCCESS, &(struct agenda){FILE_STEP_SET_ATOMICITY, "flag", flag != 0, 0}));
    file->is_atomic = flag != 0;
    return MPI_SUCCESS;
}

/* It refreshes even on one node, since the writer may be of another open, or another job. */
static int sync_file(struct file *file)
{
    TRY(file_agree(file, disk_flush(&file->disk), &(struct agenda){.step = FILE_STEP_SYNC}));
    disk_refresh(&file->disk);
    return MPI_SUCCESS;
}

#include "api/io/control.inc"
