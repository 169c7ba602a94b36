/* Finding a file, what its mode allows, and the lines that keep a lost file from going unnoticed. */
#include "lib/io/file.h"

#include "lib/core/errhandler.h"
#include "lib/core/error_class.h"
#include "lib/pmi/launcher.h"
#include "support/message.h"

#include <stdio.h>
#include <stdlib.h>

static struct {
    char cause[MPI_MAX_ERROR_STRING]; /* empty before the first */
    bool is_first_rank, has_complained;
} failed_open = {.is_first_rank = true};

static void print_error(int error, const char *label)
{
    const char *cause = error_cause(error);
    bool lacks_label = label && !strstr(cause, label);

    message_print("%s: %s%s%s (%s)", call_name(current_call), lacks_label ? label : "", lacks_label ? ": " : "", cause,
                  standard_class(error_class_of(error))->name);
}

int file_complain(struct file *file, int error)
{
    if (error != MPI_SUCCESS && !file->has_complained && errhandler_is_default_for_files(&file->object)) {
        file->has_complained = true;
        print_error(error, file->disk.label);
    }
    return error;
}

void file_note_failed_open(int error, bool is_first_rank)
{
    snprintf(failed_open.cause, sizeof failed_open.cause, "%s", error_cause(error));
    failed_open.is_first_rank = is_first_rank;
    failed_open.has_complained = false;
}

static COLD int reject(MPI_File handle, enum participation participation, const char *argument)
{
    int error =
        handle == MPI_FILE_NULL && *failed_open.cause
            ? ERROR(MPI_ERR_FILE, "%s is MPI_FILE_NULL, after MPI_File_open failed: %s", argument, failed_open.cause)
            : object_reject(handle, OBJECT_FILE, argument);
    bool is_spokesman = participation == INDEPENDENT || failed_open.is_first_rank;

    if (is_spokesman && !failed_open.has_complained && errhandler_is_default_for_files(&null_file))
        print_error(error, NULL);
    failed_open.has_complained = true;
    call_blame(&null_file);
    return error;
}

int file_find_for(MPI_File handle, enum participation participation, const char *argument, struct file **file)
{
    *file = object_find(handle, OBJECT_FILE);
    return LIKELY(*file) ? MPI_SUCCESS : error_nonzero(reject(handle, participation, argument));
}

int file_find_idle(MPI_File handle, const char *argument, struct file **file)
{
    TRY(file_find_for(handle, COLLECTIVE, argument, file));
    work_await(&(*file)->operation_count);
    return MPI_SUCCESS;
}

void file_finish_collectives(struct file *file)
{
    work_await(&file->collectives.workers);
}

void file_release(struct file *file)
{
    if (--file->object.references > 0)
        return;
    errhandler_release(file->object.errhandler);
    object_unregister(&file->object);
    disk_forget(&file->disk);
    free(file);
}

int file_check_direction(const struct file *file, enum file_direction direction)
{
    if (direction == FILE_WRITE && file->mode & MPI_MODE_RDONLY)
        return ERROR(MPI_ERR_READ_ONLY, "%s was opened with MPI_MODE_RDONLY", file->disk.label);
    if (direction == FILE_READ && file->mode & MPI_MODE_WRONLY)
        return ERROR(MPI_ERR_ACCESS, "%s was opened with MPI_MODE_WRONLY", file->disk.label);
    return MPI_SUCCESS;
}

int file_check_seekable(const struct file *file)
{
    if (file->mode & MPI_MODE_SEQUENTIAL)
        return ERROR(MPI_ERR_UNSUPPORTED_OPERATION,
                     "%s was opened with MPI_MODE_SEQUENTIAL, which allows only the shared and ordered accesses",
                     file->disk.label);
    return MPI_SUCCESS;
}

bool file_spans_nodes(const struct file *file)
{
    return file->comm->size > 1 && (launcher_spans_nodes || file->comm->group->has_foreign);
}
