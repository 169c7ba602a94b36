/* The life of a request, apart from its completion: Start, Cancel and Request_free. */
#include "lib/p2p/request.h"

#include <stdio.h>

struct pool request_pool = POOL_OF(request_pool, struct request);
struct completions completions;

void (*request_on_growth)(size_t room);

bool request_pool_refill(void)
{
    request_on_growth((size_t)request_pool.busy_slabs * POOL_SLAB_ITEMS);
    return pool_refill(&request_pool);
}

bool request_has_ended(void *request)
{
    return ((struct request *)request)->state != REQUEST_ACTIVE;
}

static bool subscribe_to_request(void *request, unsigned asked, struct queue_key *subject)
{
    (void)asked;
    *subject = subject_at(request);
    return request_announce_end(request, request);
}

const struct condition request_end = {WAIT_REQUEST, request_has_ended, subscribe_to_request};

int request_wait(struct request *request)
{
    condition_wait(&request_end, request);
    return request->error;
}

static void announce_end(struct request *request)
{
    request->on_complete = NULL;
    progress_announce(subject_at(request->subject));
}

bool request_announce_end(struct request *request, const void *subject)
{
    if (request->on_complete && request->on_complete != announce_end)
        return false;
    request->on_complete = announce_end;
    request->subject = subject;
    return true;
}

void requests_stop(void)
{
    struct request *request;

    for (uint32_t index = 0; (request = pool_next(&request_pool, &index));) {
        if (request->has_handle && request->state != REQUEST_ACTIVE) {
            request_free(request);
            continue;
        }
        if (request->type)
            datatype_release(request->type);
        if (request->comm)
            comm_release(request->comm);
    }
    pool_clear(&request_pool);
    completions.unreaped = 0;
}

static int find_for_call(MPI_Request *handle, const char *argument, struct request **request)
{
    TRY(check_pointer(handle, argument));
    return request_find(*handle, argument, request);
}

int request_blame(struct request *request, int error)
{
    struct object *owner = request->class->error_owner ? request->class->error_owner(request) : NULL;

    if (!owner && request->comm)
        owner = &request->comm->object;
    if (owner)
        call_blame(owner);
    return error;
}

/* `state` says what is wrong with it. */
static COLD int reject(struct request *request, const char *argument, const char *state)
{
    return request_blame(request, ERROR(MPI_ERR_REQUEST, "%s, from %s, %s", argument, call_name(request->call), state));
}

static int check_startable(struct request *request, const char *argument)
{
    if (!request->class->start)
        return reject(request, argument, "is not persistent");
    if (request->state != REQUEST_INACTIVE)
        return reject(request, argument, "is still active; complete it first");
    return MPI_SUCCESS;
}

static int start(MPI_Request *handle, const char *argument)
{
    struct request *request;

    TRY(find_for_call(handle, argument, &request));
    TRY(check_startable(request, argument));
    request->state = REQUEST_ACTIVE;
    request->error = MPI_SUCCESS;
    request->is_cancelled = request->is_given_up = false;
    request->home = handle;

    int error = request->class->start(request);
    if (error == MPI_SUCCESS)
        return MPI_SUCCESS;
    if (request->state == REQUEST_ACTIVE)
        request->state = REQUEST_INACTIVE;
    return request_blame(request, error);
}

/* Starts none of them unless all can be started. */
static int start_all(int count, MPI_Request handles[])
{
    TRY(check_count(count, "count"));
    if (count > 0)
        TRY(check_pointer(handles, "array_of_requests"));
    for (int i = 0; i < count; i++) {
        struct request *request = request_lookup(handles[i]);
        char argument[40];

        if (LIKELY(request && request->class->start && request->state == REQUEST_INACTIVE))
            continue;
        snprintf(argument, sizeof argument, "array_of_requests[%d]", i);
        TRY(request_find(handles[i], argument, &request));
        return check_startable(request, argument);
    }
    for (int i = 0; i < count; i++)
        TRY(start(&handles[i], "a request that is in array_of_requests twice"));
    return MPI_SUCCESS;
}

int cancel_nothing(struct request *request)
{
    (void)request;
    return MPI_SUCCESS;
}

static int cancel(MPI_Request *handle)
{
    struct request *request;

    TRY(find_for_call(handle, "request", &request));
    if (!request->class->cancel)
        return reject(request, "request", "cannot be cancelled");
    if (request->state == REQUEST_INACTIVE)
        return reject(request, "request", "is not active");
    return request->class->cancel(request);
}

static void free_abandoned(struct request *request)
{
    request_free(request);
}

static int free_request(MPI_Request *handle)
{
    struct request *request;

    TRY(find_for_call(handle, "request", &request));
    if (request->state == REQUEST_ACTIVE && request->class->forbids_free_while_active)
        return reject(request, "request", "is still active; complete it first");
    *handle = MPI_REQUEST_NULL;
    if (request->state != REQUEST_ACTIVE)
        return request_free(request);
    request->has_handle = false;
    request->on_complete = free_abandoned;
    return MPI_SUCCESS;
}

#include "api/p2p/request.inc"
