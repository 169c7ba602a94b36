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
    bool is_over_network;                      /* otherwise it is reached through the node's transport */
    bool is_lost;                              /* see job.h; valid at any time */
    struct peer *next_afar;                    /* see `peers_afar` */
    uint64_t frames_sent, frames_taken;        /* see wait_table.h */

    /* Room for what others keep for this pair, which only they look into. It lies here to save them a load. */
    uint64_t meter_state[2];    /* see meter.c */
    uint64_t protocol_state[5]; /* of the point-to-point protocol */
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

/* Whether every frame that has left for this process itself has been delivered. */
bool own_peer_is_drained(void);

/* A hint that a connected peer is polling now, so that it would answer a frame at once. */
static inline bool peer_is_attending(const struct peer *peer)
{
    return peer->transport->is_attending && peer->transport->is_attending(peer->endpoint);
}

/* That of the transport which reaches a connected peer. */
const struct minimpi_port *peer_port(const struct peer *peer);

/* The contract's register_region(), by the transport of a connected peer, which must have `memory`. */
size_t peer_register(const struct peer *peer, void *address, size_t size, unsigned rights, void *key,
                     void **registration);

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

/* The processes of this job that have been reached through the network. */
extern INTERNAL struct peer *peers_afar;

bool peers_open(const struct minimpi_host *host);
void peers_close(void);
void *peer_accept(struct minimpi_name name, void *endpoint);

/* Gives a peer its transport, which is the path's or a placeholder for it, or changes it. What is queued stays. */
void peer_use(struct peer *peer, const struct path *path, const struct minimpi_transport *transport, void *endpoint);

#endif
