/* Standard, synchronous and ready sends, and all persistent ones. A ready send is a standard one. */
#include "lib/p2p/arguments.h"

static ALWAYS_INLINE void start(struct request *request, const struct operation *send, enum send_mode mode)
{
    if (UNLIKELY(send->rank == MPI_PROC_NULL))
        complete_with_no_peer(request);
    else if (mode == SEND_STANDARD && LIKELY(send_in_one_frame(&send->route, &send->cursor)))
        request_complete(request);
    else
        send_start(request, &request->route, &request->cursor, mode);
}

static int start_again(struct request *request)
{
    request->cursor.position = 0;
    struct operation send = {request->comm, request->cursor, request->route, request->peer_rank};

    if (request->mode == SEND_BUFFERED)
        return bsend_start_cancellable(request, &send);
    start(request, &send, request->mode);
    return MPI_SUCCESS;
}

static int cancel_persistent(struct request *request)
{
    return request->mode == SEND_BUFFERED ? cancel_bsend(request) : cancel_send(request);
}

static const struct request_class nonblocking_send = {.cancel = cancel_send};
static const struct request_class persistent_send = {.start = start_again, .cancel = cancel_persistent};

static ALWAYS_INLINE int send_blocking(const void *buffer, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                                       MPI_Comm comm, enum send_mode mode)
{
    struct operation send;

    TRY(check_send(buffer, count, datatype, dest, tag, comm, &send_names, &send));
    if (UNLIKELY(dest == MPI_PROC_NULL) || (mode == SEND_STANDARD && send_in_one_frame(&send.route, &send.cursor)))
        return MPI_SUCCESS;

    /* Only these copies need addresses, so the fast path above keeps the operation in registers. */
    struct route route;
    struct cursor cursor;
    route_set(&route, send.route.peer, send.route.envelope);
    cursor_assign(&cursor, &send.cursor);
    return send_and_wait(&route, &cursor, mode);
}

static ALWAYS_INLINE int send_nonblocking(const void *buffer, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                                          MPI_Comm comm, enum send_mode mode, MPI_Request *handle)
{
    struct operation send;
    struct request *request;

    TRY(check_send(buffer, count, datatype, dest, tag, comm, &send_names, &send));
    TRY(operation_request(&send, &nonblocking_send, handle, &request));
    start(request, &send, mode);
    return MPI_SUCCESS;
}

static int send_init(const void *buffer, MPI_Count count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                     enum send_mode mode, MPI_Request *handle)
{
    struct operation send;
    struct request *request;

    TRY(check_send(buffer, count, datatype, dest, tag, comm, &send_names, &send));
    TRY(operation_request(&send, &persistent_send, handle, &request));
    request->mode = mode;
    request->state = REQUEST_INACTIVE;
    return MPI_SUCCESS;
}

#include "api/p2p/send.inc"
