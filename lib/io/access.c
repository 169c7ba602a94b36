/* The calls that read and write. Each checks its arguments and moves its pointer at once, and then runs its transfer,
 * itself or on a background thread. */
#include "lib/core/status.h"
#include "lib/io/agreement.h"
#include "lib/io/transfer.h"

#include <assert.h>
#include <stdlib.h>

struct access_arguments {
    MPI_File handle;
    enum file_direction direction;
    enum participation participation;
    enum positioning positioning;
    MPI_Offset offset;
    const void *buffer;
    MPI_Count count;
    MPI_Datatype datatype;
};

#define ARGUMENTS(direction, participation, positioning, offset)                                                       \
    (&(struct access_arguments){fh, FILE_##direction, participation, positioning, offset, buf, count, datatype})

/* ---- Preparing a transfer ---- */

/* Gives the bytes that the data has in the file. */
static int open_memory(const struct access_arguments *arguments, struct file_transfer *transfer, struct cursor *memory,
                       size_t *size)
{
    static const struct buffer_names names = {"buf", "count", "datatype"};
    const struct file *file = transfer->file;

    TRY(file_check_direction(file, arguments->direction));
    if (arguments->positioning != SHARED_POINTER)
        TRY(file_check_seekable(file));
    TRY(cursor_open(arguments->buffer, arguments->count, arguments->datatype, &names, memory));
    TRY(datatype_find(arguments->datatype, names.datatype, &transfer->type));
    datatype_retain(transfer->type);
    *size = memory->size;
    if (file->view.representation->kind != REPRESENTATION_NATIVE && *size > 0) {
        transfer->conversion = (struct conversion){file->view.representation, arguments->direction,
                                                   (void *)arguments->buffer, transfer->type, .stage = NULL};
        TRY(conversion_open(&transfer->conversion, arguments->count, size));
    }
    if (*size % (size_t)file->view.etype_size != 0)
        return ERROR(MPI_ERR_TYPE, "the data has %zu bytes in %s, which do not make whole etypes of %lld", *size,
                     file->disk.label, (long long)file->view.etype_size);
    return MPI_SUCCESS;
}

/* An ordered access takes part whatever its error. */
static int take_offset(const struct access_arguments *arguments, struct file *file, MPI_Offset etypes, int error,
                       MPI_Offset *offset)
{
    if (arguments->positioning == SHARED_POINTER && arguments->participation == COLLECTIVE) {
        enum file_step step = arguments->direction == FILE_WRITE ? FILE_STEP_ORDER_WRITES : FILE_STEP_ORDER_READS;

        file_finish_collectives(file);
        TRY(file_agree(file, error, &(struct agenda){.step = step}));
        return shared_advance_in_order(&file->shared, etypes, offset);
    }
    TRY(error);
    if (arguments->positioning == SHARED_POINTER)
        return shared_advance(&file->shared, etypes, offset);
    *offset = arguments->positioning == EXPLICIT_OFFSET ? arguments->offset : file->pointer;
    return MPI_SUCCESS;
}

/* A program that has not noticed a failed MPI_File_set_view now writes to the wrong place. */
static void complain_of_view(struct file *file, enum participation participation)
{
    file->has_complained |= participation == COLLECTIVE && file->comm->rank != 0;
    if (!file->has_complained)
        file_complain(file,
                      ERROR(error_class_of(file->view_error), "the old view holds, after MPI_File_set_view failed: %s",
                            error_cause(file->view_error)));
}

/* `error` is what the caller has found wrong. The caller closes the transfer either way. */
static int prepare(const struct access_arguments *arguments, struct file *file, int error,
                   struct file_transfer *transfer)
{
    struct cursor memory = {0};
    MPI_Offset offset = 0;
    size_t size = 0;

    *transfer = (struct file_transfer){file, arguments->direction, arguments->participation,
                                       .may_interleave = arguments->participation == COLLECTIVE &&
                                                         arguments->positioning != SHARED_POINTER};
    if (error == MPI_SUCCESS)
        error = open_memory(arguments, transfer, &memory, &size);

    MPI_Offset etypes = (MPI_Offset)size / file->view.etype_size;
    TRY(take_offset(arguments, file, etypes, error, &offset));
    TRY(file_view_place(file, arguments->direction, offset, size, &transfer->rest));
    transfer->rest.memory = memory;
    if (arguments->positioning == INDIVIDUAL_POINTER && cursor_remaining(&transfer->rest.place))
        file->pointer = offset + etypes;
    if (file->view_error != MPI_SUCCESS && arguments->direction == FILE_WRITE)
        complain_of_view(file, arguments->participation);
    return MPI_SUCCESS;
}

/* ---- Blocking ---- */

static int access_blocking(const struct access_arguments *arguments, MPI_Status *status)
{
    struct file_transfer transfer;
    struct file *file;

    status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    TRY(file_find_for(arguments->handle, arguments->participation, "fh", &file));
    int error = prepare(arguments, file, MPI_SUCCESS, &transfer);
    MPI_Offset pointer = file->pointer;
    size_t end = transfer.rest.place.size;

    if (arguments->participation == COLLECTIVE)
        file_finish_collectives(file);
    error = transfer_run(&transfer, error);
    if (error == MPI_SUCCESS)
        status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, transfer.rest.memory.position);
    /* A read that meets the end of the file leaves the pointer there, unless another thread has moved it on. */
    if (error == MPI_SUCCESS && arguments->positioning == INDIVIDUAL_POINTER && file->pointer == pointer)
        file->pointer -= (MPI_Offset)(end - transfer.rest.place.position) / file->view.etype_size;
    transfer_close(&transfer);
    return error;
}

/* ---- Nonblocking ---- */

struct operation {
    struct work work;
    struct file_transfer transfer;
    struct call call;
    int error;
    struct request *request; /* NULL if the call has failed here, and goes on only to tell the others */
};

/* A file's independent accesses run in turn, as its writes do in the kernel. Files share a queue only if there are
 * many.
 */
static struct work_queue *independent_queue(const struct file *file)
{
    static struct work_queue queues[16];

    return &queues[(uint32_t)id_of_handle(file->object.handle, OBJECT_FILE) % COUNT_OF(queues)];
}

static int release_file(struct request *request)
{
    file_release(request->data);
    return MPI_SUCCESS;
}

static struct object *file_of(struct request *request)
{
    return request->data;
}

static const struct request_class operation_class = {
    .cancel = cancel_nothing, .destroy = release_file, .error_owner = file_of, .is_background = true};

static void run_operation(struct work *work)
{
    struct operation *operation = CONTAINER_OF(work, struct operation, work);
    struct file_transfer *transfer = &operation->transfer;
    struct request *request = operation->request;

    current_call = operation->call;
    transfer->conversion.is_background = true;
    int error = transfer_run(transfer, operation->error);

    transfer->file->operation_count--;
    transfer_close(transfer);
    if (request) {
        request->error = error;
        request->bytes = error == MPI_SUCCESS ? transfer->rest.memory.position : 0;
        request_complete(request);
    }
    free(operation);
}

/* For a call that cannot go to the background: the others still have to hear of it. */
static int fail_at_once(const struct access_arguments *arguments, struct file *file, int error)
{
    struct file_transfer transfer;

    error = prepare(arguments, file, error, &transfer);
    if (arguments->participation == COLLECTIVE)
        file_finish_collectives(file);
    return transfer_run(&transfer, error);
}

/* A rank with an error gets no request. */
static int start(const struct access_arguments *arguments, struct file *file, int error, struct request **started)
{
    struct operation *operation = malloc(sizeof *operation);
    struct request *request = operation ? request_new(&operation_class, NULL) : NULL;

    if (!request) {
        free(operation);
        return error_nonzero(fail_at_once(arguments, file, ERROR_NO_MEMORY()));
    }
    request->data = file;
    file->object.references++;
    error = prepare(arguments, file, error, &operation->transfer);
    if (error != MPI_SUCCESS) {
        request_free(request);
        request = NULL;
    }
    *started = request;
    operation->work.run = run_operation;
    operation->call = current_call;
    operation->error = error;
    operation->request = request;
    file->operation_count++;
    if (arguments->participation == COLLECTIVE)
        work_submit(&file->collectives, &operation->work);
    else if (error == MPI_SUCCESS)
        work_submit(independent_queue(file), &operation->work);
    else
        run_operation(&operation->work);
    return error;
}

static int access_nonblocking(const struct access_arguments *arguments, MPI_Request *handle)
{
    struct request *request;
    struct file *file;

    if (handle)
        *handle = MPI_REQUEST_NULL;
    TRY(file_find_for(arguments->handle, arguments->participation, "fh", &file));
    TRY(start(arguments, file, check_pointer(handle, "request"), &request));
    assert(handle);
    request_hand_out(request, handle);
    return MPI_SUCCESS;
}

/* ---- Split ---- */

static int begin_split(const struct access_arguments *arguments)
{
    struct request *request;
    struct file *file;
    int error = MPI_SUCCESS;

    TRY(file_find_for(arguments->handle, COLLECTIVE, "fh", &file));
    if (file->split.request)
        error = ERROR(MPI_ERR_IO, "the %s on %s has not been ended", call_name(file->split.request->call),
                      file->disk.label);
    TRY(start(arguments, file, error, &request));
    file->split = (struct split){request, arguments->direction, arguments->positioning};
    return MPI_SUCCESS;
}

static int end_split(MPI_File handle, enum file_direction direction, enum positioning positioning, MPI_Status *status)
{
    struct file *file;

    status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    TRY(file_find_for(handle, COLLECTIVE, "fh", &file));
    struct split split = file->split;

    if (!split.request)
        return ERROR(MPI_ERR_IO, "no split collective has been begun on %s", file->disk.label);
    if (split.direction != direction || split.positioning != positioning)
        return ERROR(MPI_ERR_IO, "this is not the end of the %s on %s", call_name(split.request->call),
                     file->disk.label);
    file->split.request = NULL;

    int error = request_wait(split.request);
    status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, split.request->bytes);
    request_free(split.request);
    return error;
}

#include "api/io/access.inc"
