/* Peers: the processes that this one can talk to, itself included. A peer is (job, rank). */
#ifndef PROGRESS_PEER_H
#define PROGRESS_PEER_H

#include "support/compiler.h"
#include "support/list.h"

#include <minimpi/transport.h>

/* A peer's address is its identity in this process, and stays valid while the runtime is up. Peers start as untouched
 * zeros: the members below mean nothing before peer_connect(). */
struct peer {
    enum minimpi_result (*send)(void *endpoint, const struct minimpi_frame *frame); /* NULL unless the way is clear */
    void *endpoint;
    const struct minimpi_transport *transport; /* NULL until connected */
    uint32_t payload_max, payload_step;        /* see struct minimpi_port */
    struct list backlog;                       /* struct outgoing, which must leave in this order */
    struct list bulk;                          /* struct outgoing, served when the backlog is empty */
    struct list blocked;                       /* link: among the peers with a backlog or bulk */
    struct list awaited;                       /* link: among the peers that may need waking */
    bool is_awaited_urgently;                  /* the last frame that asked for an answer was one of channel_await() */
    bool is_lost;                              /* see job.h; valid at any time */

    /* Only if either of the two is a tenant: see meter.c. */
    struct {
        void *endpoint;       /* the network's */
        uint32_t unconfirmed; /* the weight of our frames for which it has given no receipt */
        uint32_t taken;       /* that of its frames for which we have given none */
    } meter;

    /* The point-to-point protocol's state for this pair. */
    struct {
        struct request *receive;    /* where the rest of the eager message that is arriving goes: here, */
        struct unexpected *message; /* or here */
        uint32_t missing;           /* bytes of it */
        uint32_t rendezvous_sends;  /* our rendezvous sends to it that are not finished */
        bool is_throttling;         /* it has asked us to send only envelopes */
        bool is_throttled;          /* we have asked the same of it */
        bool has_sent_unexpected;
        struct peer *next_throttled;
    } p2p;
};

struct job {
    uint64_t id;
    uint32_t size;
    struct peer *peers; /* by rank */
    struct job *next;
};

extern INTERNAL struct job *own_job;
extern INTERNAL struct peer *own_peer;

struct job *peer_job(const struct peer *peer);

/* The name means the same in every process. */
struct minimpi_name peer_name(const struct peer *peer);

/* Returns NULL for a process of an unknown job. */
struct peer *peer_find(struct minimpi_name name);

/* Whether it runs on this node. This does not connect to it. */
bool peer_is_local(const struct peer *peer);

/* A peer that cannot be reached ends the job. */
void peer_connect_slowly(struct peer *peer);

static inline void peer_connect(struct peer *peer)
{
    if (UNLIKELY(!peer->transport))
        peer_connect_slowly(peer);
}

/* A hint that a connected peer is polling now, so that it would answer a frame at once. */
static inline bool peer_is_attending(const struct peer *peer)
{
    return peer->transport->is_attending && peer->transport->is_attending(peer->endpoint);
}

/* Zeroed, untouched, page-aligned memory that local peers can map once it is registered. A forked child shares it
 * unless it `is_copied_on_fork`. NULL if it fails; errno is then EFBIG if the limit on the size of files is the cause.
 */
void *peer_memory_allocate(size_t size, bool is_copied_on_fork);

/* Returns false, and does nothing, for an address that did not come from peer_memory_allocate(). */
bool peer_memory_release(void *address);

/* Maps such memory of a local peer by its key, even if frames to that peer go through the network. */
bool peer_memory_map(struct peer *peer, const void *key, size_t key_size, size_t size, struct minimpi_remote *remote);
void peer_memory_unmap(struct peer *peer, struct minimpi_remote *remote);

/* ---- For this layer only ---- */

struct path;

bool peers_open(const struct minimpi_host *host);
void peers_close(void);
void *peer_accept(struct minimpi_name name, void *endpoint);

/* Gives a peer its transport, which is the path's or a placeholder for it, or changes it. What is queued stays. */
void peer_use(struct peer *peer, const struct path *path, const struct minimpi_transport *transport, void *endpoint);

#endif
