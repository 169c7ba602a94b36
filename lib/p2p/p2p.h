/* Sends and receives for the library's own use. Arguments are not checked, and there is no MPI_PROC_NULL here.
 * A message is what remains of its cursor. */
#ifndef LIB_P2P_P2P_H
#define LIB_P2P_P2P_H

#include "lib/p2p/request.h"

enum send_mode {
    SEND_STANDARD,
    SEND_SYNCHRONOUS,
    SEND_BUFFERED, /* like a standard send, but the data may move while it is on its way: see send_move() */
};

static inline struct route route_to(const struct comm *comm, enum plane plane, int rank, int tag)
{
    return (struct route){comm_peer(comm, rank), {comm_context_at(comm, rank) + plane, comm->rank, tag}};
}

static inline struct envelope pattern_from(const struct comm *comm, enum plane plane, int rank, int tag)
{
    return (struct envelope){comm->context + plane, rank, tag};
}

/* Sends a whole small message at once, with no request, or does nothing and returns false. */
bool send_at_once(const struct route *route, const struct cursor *cursor);

/* These two start an operation on an active request, which may complete before they return. The caller keeps the
 * cursor's datatype alive until it does. A message longer than the receive gives MPI_ERR_TRUNCATE in the request. */
void send_start(struct request *request, const struct route *route, const struct cursor *cursor, enum send_mode mode);
void receive_start(struct request *request, struct envelope pattern, const struct cursor *cursor);

/* These two block, and return an error code. `status` may be MPI_STATUS_IGNORE. */
int send_and_wait(const struct route *route, const struct cursor *cursor, enum send_mode mode);
int receive_and_wait(const struct envelope *pattern, const struct cursor *cursor, MPI_Status *status);

/* Delivers what is in a communicator's or session's attached buffer, and detaches it. `*buffer` may be NULL. */
void bsend_buffer_close(struct bsend_buffer **buffer);

extern INTERNAL const struct comm_observer p2p_comm_observer;

/* For the runtime: before any frame arrives, and after the last. */
void p2p_start(void);
void p2p_stop(void);

/* Before the final report: puts the messages that a probe has matched and nobody has received back in the queue,
 * and takes out what is there only because of a loss. */
void p2p_prepare_report(void);

/* Whether no matched message is still on its way here, and nothing waits to be sent. */
bool p2p_is_settled(void);

/* Whether, besides, every message has left this process. */
bool p2p_has_delivered(void);

#endif
