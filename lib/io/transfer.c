/* A transfer is a series of portions: one, or as many as a conversion needs. */
#include "lib/io/transfer.h"

#include "lib/io/agreement.h"
#include "lib/io/exchange.h"
#include "lib/io/independent.h"

#include <stdlib.h>

/* The portion is empty when nothing is left. */
static int begin_portion(struct file_transfer *transfer, struct portion *portion)
{
    struct conversion *conversion = &transfer->conversion;
    size_t size = MIN(cursor_remaining(&transfer->rest.place), conversion->capacity);

    *portion = transfer->rest;
    if (!conversion->representation)
        return MPI_SUCCESS;
    if (size > 0 && !conversion->stage && !(conversion->stage = malloc(conversion->capacity)))
        return ERROR_NO_MEMORY();
    if (size > 0 && transfer->direction == FILE_WRITE)
        TRY(conversion_advance(conversion, &transfer->rest.memory, &size));
    portion->place.size = portion->place.position + size;
    portion->memory = cursor_of_bytes(conversion->stage, size);
    return MPI_SUCCESS;
}

/* An element that a portion has cut is read again with the next. */
static int end_portion(struct file_transfer *transfer, const struct portion *portion)
{
    struct portion *rest = &transfer->rest;
    size_t moved = portion->place.position - rest->place.position;

    if (!transfer->conversion.representation)
        rest->memory.position += moved;
    else if (moved > 0 && transfer->direction == FILE_READ)
        TRY(conversion_advance(&transfer->conversion, &rest->memory, &moved));
    rest->place.position += moved;
    if (cursor_remaining(&portion->place) > 0)
        rest->place.size = rest->place.position; /* the file has ended */
    return MPI_SUCCESS;
}

static int run_alone(struct file_transfer *transfer)
{
    while (cursor_remaining(&transfer->rest.place)) {
        struct portion portion;

        TRY(begin_portion(transfer, &portion));
        TRY(independent_move(&transfer->file->disk, transfer->direction, &portion));
        TRY(end_portion(transfer, &portion));
    }
    return MPI_SUCCESS;
}

static int run_under_lock(struct file_transfer *transfer)
{
    struct file *file = transfer->file;

    if (!file_has_separate_caches(file))
        return run_alone(transfer);
    disk_refresh(&file->disk);
    TRY(run_alone(transfer));
    return disk_flush(&file->disk);
}

static int run_atomically(struct file_transfer *transfer)
{
    TRY(shared_lock(&transfer->file->shared, transfer->direction));
    int error = run_under_lock(transfer), unlock_error = shared_unlock(&transfer->file->shared);

    return error != MPI_SUCCESS ? error : unlock_error;
}

/* Until no rank has anything left. An aggregator reads what other ranks have written, and writes what they will read.
 */
static int run_together(struct file_transfer *transfer, int error)
{
    for (;;) {
        struct agenda agenda = {.step = (enum file_step)transfer->direction};
        struct portion portion = {0};

        if (error == MPI_SUCCESS)
            error = exchange_prepare(transfer->file);
        if (error == MPI_SUCCESS)
            error = begin_portion(transfer, &portion);
        agenda.largest = cursor_remaining(&portion.place) > 0;
        TRY(file_agree_coherently(transfer->file, error, &agenda));
        if (!agenda.largest)
            return MPI_SUCCESS;
        error = exchange_move(transfer->file, transfer->direction, &portion);
        if (error == MPI_SUCCESS)
            error = end_portion(transfer, &portion);
    }
}

int transfer_run(struct file_transfer *transfer, int error)
{
    struct file *file = transfer->file;

    if (transfer->may_interleave && exchange_may_pay(file, transfer->direction))
        return run_together(transfer, error);
    if (error == MPI_SUCCESS && cursor_remaining(&transfer->rest.place))
        error = file->is_atomic ? run_atomically(transfer) : run_alone(transfer);
    if (transfer->participation == COLLECTIVE)
        return file_agree(file, error, &(struct agenda){.step = (enum file_step)transfer->direction});
    return transfer->direction == FILE_WRITE ? file_complain(file, error) : error;
}

void transfer_close(struct file_transfer *transfer)
{
    conversion_close(&transfer->conversion);
    if (transfer->type)
        datatype_release(transfer->type);
}
