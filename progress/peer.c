#include "progress/peer.h"

#include "progress/jobs/job.h"
#include "progress/jobs/link.h"
#include "progress/path.h"
#include "progress/settings.h"
#include "progress/start.h"
#include "support/message.h"
#include "transports/node.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

struct job *own_job;
struct peer *own_peer, *peers_afar;

static const struct minimpi_host *host;

bool peers_open(const struct minimpi_host *new_host)
{
    static struct job job;

    host = new_host;
    job = (struct job){.size = host->job_size};
    job.peers = mmap(NULL, job.size * sizeof *job.peers, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (job.peers == MAP_FAILED) {
        progress_explain("out of memory for the table of %u ranks", job.size);
        return false;
    }
    /* Only the pages of peers that are used come to exist, and they should be small ones. */
    madvise(job.peers, job.size * sizeof *job.peers, MADV_NOHUGEPAGE);
    own_job = &job;
    own_peer = &job.peers[host->self.rank];
    return true;
}

void peers_close(void)
{
    if (own_job)
        munmap(own_job->peers, own_job->size * sizeof *own_job->peers);
    own_job = NULL;
    own_peer = peers_afar = NULL;
}

struct job *peer_job(const struct peer *peer)
{
    struct job *job = own_job;

    while ((uintptr_t)peer - (uintptr_t)job->peers >= job->size * sizeof *peer)
        job = job->next;
    return job;
}

struct minimpi_name peer_name(const struct peer *peer)
{
    const struct job *job = peer_job(peer);

    return (struct minimpi_name){.job = job->id, .rank = (uint32_t)(peer - job->peers)};
}

struct peer *peer_find(struct minimpi_name name)
{
    for (const struct job *job = own_job; job; job = job->next)
        if (job->id == name.job)
            return name.rank < job->size ? &job->peers[name.rank] : NULL;
    return NULL;
}

bool peer_is_local(const struct peer *peer)
{
    if (peer_is_foreign(peer))
        return link_is_local(peer);

    uint32_t rank = peer_name(peer).rank;
    return bsearch(&rank, host->local_ranks, host->local_size, sizeof rank, compare_uint32) != NULL;
}

bool own_peer_is_drained(void)
{
    struct node_frame_count count = node_transport.count_frames(host->local_rank);

    return count.sent == count.delivered;
}

/* Both sides come to the same answer, so a pair's frames never take two ways. */
static const struct path *path_to(const struct peer *peer)
{
    return peer == own_peer || (settings.shm && peer_is_local(peer)) ? &paths.local : &paths.network;
}

void peer_use(struct peer *peer, const struct path *path, const struct minimpi_transport *transport, void *endpoint)
{
    if (!peer->transport) {
        list_init(&peer->backlog);
        list_init(&peer->bulk);
        list_init(&peer->blocked);
        list_init(&peer->awaited);
        if (path == &paths.network && !peer_is_foreign(peer)) {
            peer->next_afar = peers_afar;
            peers_afar = peer;
        }
    }
    if (!transport->wake)
        list_detach(&peer->awaited);
    if (!peer->transport || peer->send)
        peer->send = transport->send;
    peer->transport = transport;
    peer->endpoint = endpoint;
    peer->is_over_network = path == &paths.network;
    peer->payload_max = path->port.payload_max;
    peer->payload_step = path->port.payload_step;
}

static void adopt(struct peer *peer, void *endpoint)
{
    const struct path *path = path_to(peer);

    peer_use(peer, path, path->transport, endpoint);
}

/* A process of another job is connected before it may send, so one that is not has been given up. */
void *peer_accept(struct minimpi_name name, void *endpoint)
{
    struct peer *peer = name.job == own_job->id ? peer_find(name) : NULL;

    if (peer)
        adopt(peer, endpoint);
    return peer;
}

void peer_connect_slowly(struct peer *peer)
{
    struct minimpi_name name = peer_name(peer);
    void *endpoint;

    if (peer_is_foreign(peer)) {
        link_connect(peer);
        return;
    }
    if (path_to(peer)->transport->connect(path_to(peer)->port.instance, name, peer, &endpoint) != 0)
        message_fatal("cannot reach rank %u: %s", name.rank, progress_problem());
    adopt(peer, endpoint);
}

const struct minimpi_port *peer_port(const struct peer *peer)
{
    return peer->is_over_network ? &paths.network.port : &paths.local.port;
}

/* A key that has gone to another job must not outlive its transfer. */
size_t peer_register(const struct peer *peer, void *address, size_t size, unsigned rights, void *key,
                     void **registration)
{
    if (peer->is_over_network && peer_is_foreign(peer))
        rights &= ~(unsigned)MINIMPI_MAY_CACHE;
    return peer->transport->memory->register_region(peer_port(peer)->instance, address, size, rights, key,
                                                    registration);
}

void *peer_memory_allocate(size_t size, bool is_copied_on_fork)
{
    void *address = node_transport.allocate(size);

    if (!address || !is_copied_on_fork || node_transport.copy_on_fork(address))
        return address;
    peer_memory_release(address);
    errno = ENOMEM;
    return NULL;
}

bool peer_memory_release(void *address)
{
    return node_transport.release(address);
}

/* NULL if there is none. */
static void *local_endpoint(struct peer *peer)
{
    void *endpoint;

    if (peer_is_foreign(peer))
        return peer_is_local(peer) ? peer->endpoint : NULL;
    if (path_to(peer) != &paths.local)
        return node_transport.base.connect(paths.local.port.instance, peer_name(peer), peer, &endpoint) == 0 ? endpoint
                                                                                                             : NULL;
    peer_connect(peer);
    return peer->endpoint;
}

bool peer_memory_map(struct peer *peer, const void *key, size_t key_size, size_t size, struct minimpi_remote *remote)
{
    void *endpoint = local_endpoint(peer);

    *remote = (struct minimpi_remote){0};
    if (endpoint && node_transport.base.memory->attach(endpoint, key, key_size, size, remote) && !remote->mapped)
        node_transport.base.memory->detach(endpoint, remote);
    return remote->mapped != NULL;
}

void peer_memory_unmap(struct peer *peer, struct minimpi_remote *remote)
{
    if (remote->mapped)
        node_transport.base.memory->detach(local_endpoint(peer), remote);
}
