/* Receives. */
#include "lib/core/status.h"
#include "lib/p2p/arguments.h"

static ALWAYS_INLINE void start(struct request *request)
{
    if (UNLIKELY(request->peer_rank == MPI_PROC_NULL))
        complete_with_no_peer(request);
    else
        receive_post(request);
}

static int start_again(struct request *request)
{
    request->cursor.position = 0;
    start(request);
    return MPI_SUCCESS;
}

int cancel_receive(struct request *request)
{
    cancel_if_given_up(request);
    if (!request->is_posted)
        return MPI_SUCCESS;
    match_unpost(request);
    request->is_cancelled = true;
    request->bytes = 0;
    request_complete(request);
    return MPI_SUCCESS;
}

static const struct request_class nonblocking_receive = {.cancel = cancel_receive};
static const struct request_class persistent_receive = {.start = start_again, .cancel = cancel_receive};

static ALWAYS_INLINE int receive_blocking(void *buffer, MPI_Count count, MPI_Datatype datatype, int source, int tag,
                                          MPI_Comm comm, MPI_Status *status)
{
    struct operation receive;

    TRY(check_receive(buffer, count, datatype, source, tag, comm, &receive_names, &receive));
    if (LIKELY(source != MPI_PROC_NULL))
        return receive_and_wait(&receive.route.envelope, &receive.cursor, status);
    status_set(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    return MPI_SUCCESS;
}

static ALWAYS_INLINE int receive_nonblocking(void *buffer, MPI_Count count, MPI_Datatype datatype, int source, int tag,
                                             MPI_Comm comm, MPI_Request *handle)
{
    struct operation receive;
    struct request *request;

    TRY(check_receive(buffer, count, datatype, source, tag, comm, &receive_names, &receive));
    TRY(operation_request(&receive, &nonblocking_receive, handle, &request));
    start(request);
    return MPI_SUCCESS;
}

static int receive_init(void *buffer, MPI_Count count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                        MPI_Request *handle)
{
    struct operation receive;
    struct request *request;

    TRY(check_receive(buffer, count, datatype, source, tag, comm, &receive_names, &receive));
    TRY(operation_request(&receive, &persistent_receive, handle, &request));
    request->state = REQUEST_INACTIVE;
    return MPI_SUCCESS;
}

#include "api/p2p/receive.inc"
