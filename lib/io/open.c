/* Opening, closing and deleting files. Whatever goes wrong on one rank, every rank learns of it. */
#include "lib/coll/coll.h"
#include "lib/comm/digest.h"
#include "lib/construct/duplicate.h"
#include "lib/core/errhandler.h"
#include "lib/core/origin.h"
#include "lib/io/agreement.h"
#include "lib/io/exchange.h"
#include "lib/io/io.h"
#include "progress/notice.h"
#include "progress/settings.h"
#include "support/message.h"

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    DIRECTIONS = MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR,
    MODES = DIRECTIONS | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_UNIQUE_OPEN |
            MPI_MODE_SEQUENTIAL | MPI_MODE_APPEND
};

/* What rank 0 has found. */
struct first_open {
    uint64_t path_digest, inode;
    MPI_Offset start; /* of the pointers */
};

static int check_mode(int mode)
{
    const char *fault = NULL;

    if (mode & ~MODES)
        fault = "has bits that are no mode of a file";
    else if (__builtin_popcount((unsigned)mode & DIRECTIONS) != 1)
        fault = "must have exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR";
    else if (mode & MPI_MODE_RDONLY && mode & (MPI_MODE_CREATE | MPI_MODE_EXCL))
        fault = "has MPI_MODE_CREATE or MPI_MODE_EXCL with MPI_MODE_RDONLY";
    else if (mode & MPI_MODE_RDWR && mode & MPI_MODE_SEQUENTIAL)
        fault = "has MPI_MODE_SEQUENTIAL with MPI_MODE_RDWR";
    return fault ? ERROR(MPI_ERR_AMODE, "amode is %d, which %s", mode, fault) : MPI_SUCCESS;
}

/* Lets go of all but what a request's error needs. */
static void dismantle(struct file *file)
{
    file->object.handles = 0;
    if (file->split.request)
        request_free(file->split.request);
    exchange_forget(file);
    aggregators_clear(&file->aggregators);
    file_view_release(&file->view);
    comm_release(file->comm);
    file_release(file);
}

/* The part that needs no other rank. Reports name the file by its communicator, whose errors come back to us. */
static int new_file(struct comm *comm, const char *filename, int mode, MPI_Info info, struct file **result)
{
    struct file *file = *result = object_new(sizeof *file, OBJECT_FILE);
    struct errhandler *errors_return;

    if (!file)
        return ERROR_NO_MEMORY();
    comm_retain(file->comm = comm);
    errhandler_inherit(&file->object, &null_file);
    file->opener = current_call;
    file->mode = mode;
    file->view = file_view_of_bytes();
    TRY(hints_read(&file->hints, info));
    TRY(disk_name(&file->disk, filename));
    TRY(check_mode(mode));
    TRY(errhandler_find(MPI_ERRORS_RETURN, OBJECT_COMM, &errors_return));
    errhandler_attach(&comm->object, errors_return);
    comm->name = strdup(file->disk.label);
    return comm->name ? MPI_SUCCESS : ERROR_NO_MEMORY();
}

static int access_flags(int mode)
{
    return mode & MPI_MODE_RDONLY ? O_RDONLY : mode & MPI_MODE_WRONLY ? O_WRONLY : O_RDWR;
}

/* Only this rank creates, so a directory that the nodes do not share is an error and not several files. */
static int open_first(struct file *file, struct first_open *first)
{
    int mode = file->mode, creation = mode & MPI_MODE_EXCL ? O_CREAT | O_EXCL : O_CREAT;
    mode_t permissions = file->hints.permissions ? (mode_t)file->hints.permissions & ALLPERMS : DEFFILEMODE;

    TRY(disk_open(&file->disk, access_flags(mode) | (mode & MPI_MODE_CREATE ? creation : 0), permissions));
    *first = (struct first_open){digest_string(0, file->disk.path), file->disk.inode, 0};
    return mode & MPI_MODE_APPEND ? disk_get_size(&file->disk, &first->start) : MPI_SUCCESS;
}

/* Not every file system gives a file the same number on all hosts, and a file may have several names. */
static int open_after(struct file *file, const struct first_open *first)
{
    bool has_same_path = digest_string(0, file->disk.path) == first->path_digest;
    int error = disk_open(&file->disk, access_flags(file->mode), 0);

    if (error_class_of(error) == MPI_ERR_NO_SUCH_FILE)
        return ERROR(MPI_ERR_NO_SUCH_FILE, "%s, though rank 0 could: %s", error_cause(error),
                     has_same_path ? "is it on a disk that the nodes do not share?"
                                   : "all ranks must name the same file, or each open its own with MPI_COMM_SELF");
    if (error == MPI_SUCCESS && !has_same_path && file->disk.inode != first->inode)
        return ERROR(MPI_ERR_NOT_SAME,
                     "%s is not the one that rank 0 names; open a file for each rank with MPI_COMM_SELF",
                     file->disk.label);
    return error;
}

static int open_on_others(struct file *file, struct first_open *first)
{
    TRY(hints_adopt(file, file->hints));
    TRY(coll_bcast(file->comm, first, sizeof *first, 0));
    file->pointer = first->start;
    if (file->comm->rank == 0)
        *file->shared.pointer = first->start;
    return file_agree(file, file->comm->rank == 0 ? MPI_SUCCESS : open_after(file, first),
                      &(struct agenda){.step = FILE_STEP_OPEN});
}

static int open_together(struct file *file)
{
    struct first_open first = {0};
    int error = file->comm->rank == 0 ? open_first(file, &first) : MPI_SUCCESS;

    TRY(file_agree(file, error, &(struct agenda){.step = FILE_STEP_OPEN}));
    TRY(shared_open(&file->shared, file->comm));
    error = open_on_others(file, &first);
    if (error != MPI_SUCCESS)
        shared_close(&file->shared);
    return error;
}

static int open_on(struct comm *parent, const char *filename, int mode, MPI_Info info, MPI_File *handle)
{
    struct file *file = NULL;
    struct comm *comm = NULL;
    int error = comm_clone(parent, &comm);

    /* A construction does not tell the others of an error that it takes to be fatal. */
    if (error != MPI_SUCCESS && errhandler_target_of(&parent->object).is_fatal)
        error_abort(error);
    if (error == MPI_SUCCESS)
        error = handle ? new_file(comm, filename, mode, info, &file) : check_pointer(handle, "fh");
    if (comm)
        comm_release(comm);
    error = comm_agree(parent, error, &(struct agenda){FILE_STEP_OPEN, "amode", (unsigned)mode, 0});
    assert(error != MPI_SUCCESS || (file && handle));
    if (error == MPI_SUCCESS && (error = open_together(file)) != MPI_SUCCESS)
        disk_close(&file->disk);
    if (error == MPI_SUCCESS)
        *handle = file->object.handle;
    else if (file)
        dismantle(file);
    return error;
}

static int open_file(MPI_Comm comm, const char *filename, int mode, MPI_Info info, MPI_File *handle)
{
    struct comm *parent = NULL;
    int error = comm_find_intra(comm, "comm", &parent);

    if (handle)
        *handle = MPI_FILE_NULL;
    if (error == MPI_SUCCESS)
        error = open_on(parent, filename, mode, info, handle);
    if (error != MPI_SUCCESS) {
        file_note_failed_open(error, !parent || parent->rank == 0);
        call_blame(&null_file);
    }
    return error;
}

/* NFS reports a failed write as late as this. Nobody returns before all have closed, and any deletion is over. */
static int close_together(struct file *file)
{
    struct agenda agenda = {.step = FILE_STEP_CLOSE};
    int error = file_agree(file, disk_close(&file->disk), &agenda);

    if (file->mode & MPI_MODE_DELETE_ON_CLOSE) {
        int deletion = file->comm->rank == 0 ? disk_delete(&file->disk) : MPI_SUCCESS;

        deletion = file_agree(file, error_class_of(deletion) == MPI_ERR_NO_SUCH_FILE ? MPI_SUCCESS : deletion, &agenda);
        error = error != MPI_SUCCESS ? error : deletion;
    }

    int window_error = shared_close(&file->shared);
    return error != MPI_SUCCESS ? error : window_error;
}

/* The file is closed whatever the result. */
static int close_file(struct file *file, MPI_File *handle)
{
    int error = close_together(file);

    if (error != MPI_SUCCESS)
        call_blame(&file->object);
    dismantle(file);
    *handle = MPI_FILE_NULL;
    return error;
}

static int delete_file(const char *filename)
{
    struct disk disk;
    int error = disk_name(&disk, filename);

    if (error == MPI_SUCCESS)
        error = disk_delete(&disk);
    disk_forget(&disk);
    return error;
}

/* Its window cannot be freed without the other ranks, so that stays, as one of the program's would. */
static void abandon(struct file *file)
{
    struct notice notice = {.text = ""};

    if (file->comm->rank == 0 && settings.report != REPORT_NONE) {
        call_locate(file->opener, &notice.place);
        snprintf(notice.text, sizeof notice.text, "%.600s from %s was never closed", file->disk.label,
                 call_name(file->opener));
        notice_keep(&notice);
    }
    file_complain(file, disk_close(&file->disk));
    dismantle(file);
}

void files_stop(void)
{
    const struct id_table *table = &object_tables[OBJECT_FILE];

    workers_stop();
    for (uint32_t index = 0; index < table->size; index++) {
        struct file *file = id_table_at(table, index);

        if (file && file->object.handles > 0)
            abandon(file);
    }
}

#include "api/io/open.inc"
