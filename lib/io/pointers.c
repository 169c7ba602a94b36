/* Moving and asking for the two file pointers. */
#include "lib/comm/digest.h"
#include "lib/io/agreement.h"

static int check_whence(int whence)
{
    if (whence != MPI_SEEK_SET && whence != MPI_SEEK_CUR && whence != MPI_SEEK_END)
        return ERROR(MPI_ERR_ARG, "whence is %d, which is not MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END", whence);
    return MPI_SUCCESS;
}

static int move_pointer(const struct file *file, MPI_Offset *pointer, MPI_Offset offset, int whence)
{
    MPI_Offset origin = whence == MPI_SEEK_CUR ? *pointer : 0, position;

    if (whence == MPI_SEEK_END)
        TRY(file_view_end(file, &origin));
    if (__builtin_add_overflow(origin, offset, &position) || position < 0)
        return ERROR(MPI_ERR_ARG, "offset is %lld, which from position %lld leads out of the view of %s",
                     (long long)offset, (long long)origin, file->disk.label);
    *pointer = position;
    return MPI_SUCCESS;
}

static int seek(struct file *file, MPI_Offset offset, int whence)
{
    TRY(file_check_seekable(file));
    TRY(check_whence(whence));
    return move_pointer(file, &file->pointer, offset, whence);
}

static int seek_shared(MPI_File handle, MPI_Offset offset, int whence)
{
    struct agenda agenda = {FILE_STEP_SEEK, "offset and whence", digest_number((uint64_t)whence, (uint64_t)offset), 0};
    struct file *file;

    TRY(file_find_for(handle, COLLECTIVE, "fh", &file));
    file_finish_collectives(file);

    int error = file_check_seekable(file);
    TRY(file_agree_coherently(file, error != MPI_SUCCESS ? error : check_whence(whence), &agenda));
    if (file->comm->rank == 0)
        error = move_pointer(file, file->shared.pointer, offset, whence);
    return file_agree(file, error, &agenda);
}

static int get_position(struct file *file, MPI_Offset *offset)
{
    TRY(file_check_seekable(file));
    TRY(check_pointer(offset, "offset"));
    *offset = file->pointer;
    return MPI_SUCCESS;
}

#include "api/io/pointers.inc"
