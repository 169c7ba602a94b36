/* What the loss of a process of another job means for communicators.
 *
 * A process that has left in good order may have done all that was asked of it, so only an operation that still needs
 * it fails. A member that has died breaks the communicator, and so does a collective that needs one that has left.
 * Survivors then drop out of step, so on a broken communicator nothing waits for anyone any more. */
#ifndef LIB_P2P_LOSS_H
#define LIB_P2P_LOSS_H

#include "lib/p2p/request.h"

extern INTERNAL struct list troubled_comms; /* those that are broken or have a lost member */

/* Asked first, so that nothing else is paid for until there is a loss. */
static inline bool losses_matter(void)
{
    return UNLIKELY(!list_is_empty(&troubled_comms));
}

/* For a communicator that has got its groups, and one that is being destroyed. */
void loss_track(struct comm *comm);
void loss_forget(struct comm *comm);

/* These break a communicator here, and soon on all its members. What waits on it fails in the next poll. */
void comm_break(struct comm *comm);
void context_break(uint32_t context);

/* These three give MPI_ERR_PROC_ABORTED, in the name of `call`. The last gives MPI_SUCCESS unless the communicator that
 * has this context is broken. */
COLD int loss_error_of_peer(const char *call, const struct peer *peer);
COLD int loss_error_of_comm(const char *call, const struct comm *comm);
COLD int loss_check_context(const char *call, uint32_t context);

/* Whether no more messages will come that fit a pattern. */
COLD bool receive_is_hopeless(struct envelope pattern);

/* A request asks one of these three before it waits: a receive before it is posted, a send before it leaves the
 * backlog, and a matched one for the rest of its message. If the wait would be in vain, they give it the error and
 * return true, and the caller ends it. */
COLD bool receive_gives_up(struct request *request);
COLD bool send_gives_up(struct request *request);

static inline bool transfer_gives_up(struct request *request, const struct peer *peer)
{
    if (LIKELY(!peer->is_lost))
        return false;
    request->error = loss_error_of_peer(call_name(request->call), peer);
    return true;
}

/* For a send to another job that the network has failed with this errno. */
COLD void loss_note_failed_send(struct request *request, int error);

/* Has the next poll fail what waits in vain. Every loss and break does this. */
void loss_review_soon(void);

/* `review` is called as part of that, until the runtime goes down. */
void loss_set_window_review(void (*review)(void));

/* Drops the messages that losses have left behind on communicators that are gone. */
void loss_drop_strays(void);

void loss_start(void);
void loss_stop(void);

#endif
