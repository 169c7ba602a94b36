/* What the point-to-point calls share: the checks of their arguments, and the making of a request from them. */
#ifndef LIB_P2P_ARGUMENTS_H
#define LIB_P2P_ARGUMENTS_H

#include "lib/p2p/protocol.h"

/* What a call's parameters are called. */
struct argument_names {
    struct buffer_names data;
    const char *rank, *tag;
};

extern INTERNAL const struct argument_names send_names, receive_names;

/* A send or a receive whose arguments have passed. With MPI_PROC_NULL only `comm` and `rank` mean anything. */
struct operation {
    struct comm *comm;
    struct cursor cursor;
    struct route route;
    int rank;
};

COLD int reject_rank(const struct comm *comm, int rank, const char *argument);
COLD int reject_tag(int tag, const char *argument, bool is_receive);

static inline bool is_rank(const struct comm *comm, int rank)
{
    return (unsigned)rank < (unsigned)comm->remote_size;
}

/* An empty message needs no datatype: programs written for MPICH rely on that. */
static inline MPI_Datatype datatype_for(MPI_Count count, MPI_Datatype datatype)
{
    return UNLIKELY(datatype == MPI_DATATYPE_NULL) && count == 0 ? MPI_BYTE : datatype;
}

static ALWAYS_INLINE int check_pattern(int source, int tag, MPI_Comm handle, const struct argument_names *names,
                                       struct operation *operation)
{
    TRY(comm_find(handle, "comm", &operation->comm));
    if (UNLIKELY(!is_rank(operation->comm, source)) && source != MPI_ANY_SOURCE && source != MPI_PROC_NULL)
        return error_nonzero(reject_rank(operation->comm, source, names->rank));
    if (UNLIKELY(tag < 0) && tag != MPI_ANY_TAG)
        return error_nonzero(reject_tag(tag, names->tag, true));
    operation->rank = source;
    route_set(&operation->route, NULL, pattern_from(operation->comm, PLANE_P2P, source, tag));
    return MPI_SUCCESS;
}

static ALWAYS_INLINE int check_receive(void *buffer, MPI_Count count, MPI_Datatype datatype, int source, int tag,
                                       MPI_Comm comm, const struct argument_names *names, struct operation *operation)
{
    TRY(check_pattern(source, tag, comm, names, operation));
    return cursor_open(buffer, count, datatype_for(count, datatype), &names->data, &operation->cursor);
}

static ALWAYS_INLINE int check_send(const void *buffer, MPI_Count count, MPI_Datatype datatype, int dest, int tag,
                                    MPI_Comm handle, const struct argument_names *names, struct operation *operation)
{
    TRY(comm_find(handle, "comm", &operation->comm));
    if (UNLIKELY(tag < 0))
        return error_nonzero(reject_tag(tag, names->tag, false));
    if (LIKELY(is_rank(operation->comm, dest))) {
        struct route route = route_to(operation->comm, PLANE_P2P, dest, tag);

        route_set(&operation->route, route.peer, route.envelope);
    } else if (dest == MPI_PROC_NULL) {
        route_set(&operation->route, NULL, (struct envelope){.tag = tag});
    } else {
        return error_nonzero(reject_rank(operation->comm, dest, names->rank));
    }
    operation->rank = dest;
    return cursor_open(buffer, count, datatype_for(count, datatype), &names->data, &operation->cursor);
}

/* Makes the user's request for an operation, which keeps its communicator and datatype alive. */
static ALWAYS_INLINE int operation_request(const struct operation *operation, const struct request_class *class,
                                           MPI_Request *handle, struct request **result)
{
    TRY(check_pointer(handle, "request"));
    struct request *request = *result = request_new(class, operation->comm);

    if (UNLIKELY(!request))
        return ERROR_NO_MEMORY();
    request->type = operation->cursor.type;
    cursor_retain(&operation->cursor);
    cursor_assign(&request->cursor, &operation->cursor);
    route_set(&request->route, operation->route.peer, operation->route.envelope);
    request->peer_rank = operation->rank;
    request_hand_out(request, handle);
    return MPI_SUCCESS;
}

static inline void complete_with_no_peer(struct request *request)
{
    request->source = MPI_PROC_NULL;
    request_complete(request);
}

/* For a class's `cancel`: cancels a receive that has not been matched. */
int cancel_receive(struct request *request);

/* Starts a buffered send for `user`, an active request that keeps the datatype alive. With `may_linger` it gives the
 * receiver a moment to save the copy. If this fails, nothing is sent. */
int bsend_start(struct request *user, const struct operation *send, bool may_linger);

/* The same for a request with a handle, which cancel_bsend() may then be given. */
static inline int bsend_start_cancellable(struct request *user, const struct operation *send)
{
    user->data = NULL;
    return bsend_start(user, send, false);
}

/* For a class's `cancel`. A message in the buffer can be cancelled although its request is complete. */
int cancel_bsend(struct request *user);

#endif
