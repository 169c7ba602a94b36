/* Other jobs: how their processes become peers, how long they are remembered, and what happens when they end.
 * Functions that return bool leave the cause of a failure in progress_problem(). */
#ifndef PROGRESS_JOBS_JOB_H
#define PROGRESS_JOBS_JOB_H

#include "progress/jobs/control_connection.h"
#include "progress/peer.h"

enum { CONTACT_NETWORK_MAX = 64 };

/* What makes a process a peer of one in another job. It holds no pointer and no padding. */
struct contact_address {
    uint64_t job;
    uint32_t rank, job_size;
    struct listener_address listener;
    uint32_t uses_shm, user;
    char network[CONTACT_NETWORK_MAX]; /* the name of the one that it has loaded or is set to; empty if any will do */
};

/* Makes this process's contact address. From the first call on, whoever has that can reach it. */
bool contact_make(struct contact_address *contact);

/* Makes peers of the processes with these contact addresses, which may be of any jobs, this one too, and holds each. It
 * loads a network if one of them needs it, so only an application thread may call it. They must be given this process's
 * likewise, before or after: frames wait until they have. On failure nothing is held. */
bool contacts_meet(const struct contact_address *contacts, size_t count, struct peer **peers);

/* A peer of another job stays valid only while something holds it, or during a handler that is given it. */
void peer_hold_foreign(struct peer *peer);
void peer_release_foreign(struct peer *peer);

static inline bool peer_is_foreign(const struct peer *peer)
{
    return (uintptr_t)peer - (uintptr_t)own_job->peers >= own_job->size * sizeof *peer;
}

static inline void peer_hold(struct peer *peer)
{
    if (UNLIKELY(peer_is_foreign(peer)))
        peer_hold_foreign(peer);
}

static inline void peer_release(struct peer *peer)
{
    if (UNLIKELY(peer_is_foreign(peer)))
        peer_release_foreign(peer);
}

/* Connects to a peer and waits until the way to it is open, so that its memory can be attached, or until it is lost.
 * Only a peer of another job can make it wait. */
void peer_await(struct peer *peer);

/* Whether any peer of another job is held, or any that is not could still send. */
bool jobs_are_connected(void);

/* A peer of another job is lost, for good, when it has ended or cannot be reached; `peer->is_lost` says so. By then its
 * last frames have been delivered. What is sent to it from then on, or was queued, is accepted and dropped: an
 * outgoing runs to its end. Completions are called, perhaps with an error. */
struct loss_watcher {
    struct list link;
    /* Called under the rules for frame handlers, after one or more peers of the job have been lost. */
    void (*notice)(struct job *job);
};

/* Lasts until the runtime goes down. Does nothing if the watcher is registered already. */
void jobs_watch_losses(struct loss_watcher *watcher);

/* Such as "rank 1 of a connected job has ended". Valid until the next call. */
const char *peer_describe_loss(const struct peer *peer);

/* Whether a lost peer ended without MPI_Finalize. */
bool peer_has_failed(const struct peer *peer);

/* Waits until other jobs have all that was sent to them. */
void jobs_leave(void);
void jobs_close(void);

#endif
