#include "lib/io/agreement.h"

#include "lib/coll/coll.h"

#include <stdio.h>

static const struct {
    const char *name;
    bool loses_data; /* if it fails */
} steps[FILE_STEPS] = {
    [FILE_STEP_READ] = {"a collective read", false},
    [FILE_STEP_WRITE] = {"a collective write", true},
    [FILE_STEP_ORDER_READS] = {"an ordered read", false},
    [FILE_STEP_ORDER_WRITES] = {"an ordered write", true},
    [FILE_STEP_OPEN] = {"MPI_File_open", false},
    [FILE_STEP_CLOSE] = {"MPI_File_close", true},
    [FILE_STEP_SYNC] = {"MPI_File_sync", true},
    [FILE_STEP_RESIZE] = {"MPI_File_set_size or MPI_File_preallocate", true},
    [FILE_STEP_SET_VIEW] = {"MPI_File_set_view", false},
    [FILE_STEP_SET_INFO] = {"MPI_File_set_info", false},
    [FILE_STEP_SET_ATOMICITY] = {"MPI_File_set_atomicity", false},
    [FILE_STEP_SEEK] = {"MPI_File_seek_shared", false},
};

/* Each becomes the largest of the ranks' values. With that of its complement, this shows whether all are the same. */
struct ballot {
    int from_first_failure; /* how many ranks there are from that one on */
    int step[2], low[2], high[2];
    int largest;
};

static bool is_unanimous(const int votes[2])
{
    return votes[0] == ~votes[1];
}

/* They would go on to wait for each other, so this ends the job as a deadlock does. */
static COLD _Noreturn void abort_for_steps(const struct comm *comm, enum file_step own, const struct ballot *ballot)
{
    unsigned other = (unsigned)(ballot->step[0] == (int)own ? ~ballot->step[1] : ballot->step[0]);

    error_abort(ERROR(MPI_ERR_NOT_SAME, "another rank is in %s instead; all must make the same collective calls on %s",
                      other < FILE_STEPS ? steps[other].name : "another collective call", comm_describe(comm)));
}

static COLD int share_error(struct comm *comm, int error, int culprit)
{
    struct {
        int error_class;
        char cause[MPI_MAX_ERROR_STRING];
    } failure = {error_class_of(error), ""};

    if (comm->rank == culprit)
        snprintf(failure.cause, sizeof failure.cause, "%s", error_cause(error));

    int own_failure = coll_bcast(comm, &failure, sizeof failure, culprit);
    if (error != MPI_SUCCESS || own_failure != MPI_SUCCESS)
        return error != MPI_SUCCESS ? error : own_failure;
    return ERROR(failure.error_class, "on rank %d, %s", culprit, failure.cause);
}

/* `*culprit` is set to the rank that speaks for all, if there is an error and they have heard of it. */
static int agree(struct comm *comm, int error, struct agenda *agenda, int *culprit)
{
    int step = (int)agenda->step, low = (int)agenda->value, high = (int)(agenda->value >> 32);
    struct ballot ballot = {
        error ? comm->size - comm->rank : 0, {step, ~step}, {low, ~low}, {high, ~high}, agenda->largest};

    TRY(coll_allreduce(comm, MPI_IN_PLACE, (int *)&ballot, sizeof ballot / sizeof(int), MPI_MAX));
    if (!is_unanimous(ballot.step))
        abort_for_steps(comm, agenda->step, &ballot);
    agenda->largest = ballot.largest;
    *culprit = (comm->size - ballot.from_first_failure) % comm->size;
    if (ballot.from_first_failure)
        return share_error(comm, error, *culprit);
    if (!is_unanimous(ballot.low) || !is_unanimous(ballot.high))
        return ERROR(MPI_ERR_NOT_SAME, "%s must be the same on all ranks of %s", agenda->arguments,
                     comm_describe(comm));
    return error;
}

int comm_agree(struct comm *comm, int error, struct agenda *agenda)
{
    int culprit, common = agree(comm, error, agenda, &culprit);

    return error != MPI_SUCCESS ? error : common;
}

int file_agree(struct file *file, int error, struct agenda *agenda)
{
    int culprit = file->comm->rank;

    error = agree(file->comm, error, agenda, &culprit);
    if (error == MPI_SUCCESS || !steps[agenda->step].loses_data)
        return error;
    file->has_complained |= culprit != file->comm->rank;
    return file_complain(file, error);
}

int file_agree_coherently(struct file *file, int error, struct agenda *agenda)
{
    if (!file_has_separate_caches(file))
        return file_agree(file, error, agenda);
    TRY(file_agree(file, error != MPI_SUCCESS ? error : disk_flush(&file->disk), agenda));
    disk_refresh(&file->disk);
    return MPI_SUCCESS;
}
