/* Generalised requests: the user completes them, and says what their status is. */
#include "lib/core/status.h"
#include "lib/p2p/request.h"

#include <stdlib.h>

struct callbacks {
    MPI_Grequest_query_function *query;
    MPI_Grequest_free_function *free;
    MPI_Grequest_cancel_function *cancel;
    void *state;
};

static size_t pending;

bool generalized_requests_are_pending(void)
{
    return pending > 0;
}

static int query(struct request *request, MPI_Status *status)
{
    const struct callbacks *callbacks = request->data;
    MPI_Status ignored = {0};
    int error = MPI_SUCCESS;

    status = status ? status : &ignored;
    status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);

    struct call call = call_suspend();
    if (callbacks->query)
        error = callbacks->query(callbacks->state, status);
    call_resume(call);
    return error;
}

static int cancel(struct request *request)
{
    struct callbacks callbacks = *(struct callbacks *)request->data;
    bool is_complete = request->state == REQUEST_COMPLETE;
    struct call call = call_suspend();
    int error = callbacks.cancel ? callbacks.cancel(callbacks.state, is_complete) : MPI_SUCCESS;

    call_resume(call);
    return error;
}

static int destroy(struct request *request)
{
    struct callbacks *callbacks = request->data;
    struct call call = call_suspend();
    int error = callbacks->free && request->state == REQUEST_COMPLETE ? callbacks->free(callbacks->state) : MPI_SUCCESS;

    call_resume(call);
    free(callbacks);
    return error;
}

static const struct request_class generalized = {.cancel = cancel, .query = query, .destroy = destroy};

static int start(struct callbacks given, MPI_Request *handle)
{
    struct callbacks *callbacks = malloc(sizeof *callbacks);
    struct request *request = callbacks ? request_new(&generalized, NULL) : NULL;

    if (!request) {
        free(callbacks);
        return ERROR_NO_MEMORY();
    }
    *callbacks = given;
    request->data = callbacks;
    pending++;
    request_hand_out(request, handle);
    return MPI_SUCCESS;
}

static int complete(MPI_Request handle)
{
    /* The handle still serves for this after MPI_Request_free. */
    struct request *request = pool_find(&request_pool, id_of_handle(handle, OBJECT_REQUEST));

    if (!request || request->class != &generalized) {
        TRY(request_find(handle, "request", &request));
        return ERROR(MPI_ERR_REQUEST, "request is from %s, not from MPI_Grequest_start", call_name(request->call));
    }
    if (request->state != REQUEST_ACTIVE)
        return ERROR(MPI_ERR_REQUEST, "request is complete already");
    pending--;
    request_complete(request);
    return MPI_SUCCESS;
}

#include "api/p2p/generalized.inc"
