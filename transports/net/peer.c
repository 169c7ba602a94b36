/* Opening and closing, and the table of peers. */
#include "support/clock.h"
#include "support/descriptor.h"
#include "support/system.h"
#include "transports/net/internal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

static uint64_t epochs; /* of the process, so that they go on growing when a network is opened again */

int net_watch(const struct net *net, int descriptor)
{
    struct epoll_event event = {.events = EPOLLIN};

    return epoll_ctl(net->events, EPOLL_CTL_ADD, descriptor, &event) == 0
               ? 0
               : explain_errno(net->host, "watch a descriptor");
}

int net_timer_open(const struct net *net, int *descriptor)
{
    *descriptor = NEW_DESCRIPTOR(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
    return *descriptor < 0 ? explain_errno(net->host, "create a timer") : net_watch(net, *descriptor);
}

void net_timer_set(int descriptor, uint64_t time)
{
    timerfd_settime(descriptor, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = clock_timespec(time)}, NULL);
}

int net_open(struct net *net, const struct minimpi_host *host, struct minimpi_port *port, size_t endpoint_size)
{
    *net = (struct net){.host = host, .port = port, .peer_size = endpoint_size, .timer = -1, .bursts.reminder = -1};
    list_init(&net->peers);
    list_init(&net->awaited);
    keyed_queue_init(&net->table);
    port->serves_tenants = true;
    port->descriptor = net->events = NEW_DESCRIPTOR(epoll_create1(EPOLL_CLOEXEC));
    if (net->events < 0)
        return explain_errno(net->host, "create an epoll set");
    TRY(net_timer_open(net, &net->timer));
    TRY(net_timer_open(net, &net->bursts.reminder));
    port->reminder_descriptor = net->bursts.reminder;
    return 0;
}

void net_free(struct net_peer *peer)
{
    net_forget_early(peer);
    list_remove(&peer->known);
    free(peer);
}

void net_close(struct net *net)
{
    LIST_EACH (link, &net->peers)
        net_free(CONTAINER_OF(link, struct net_peer, known));
    list_init(&net->awaited);
    keyed_queue_clear(&net->table);
    free(net->aligned_copy);
    descriptor_close(&net->bursts.reminder);
    descriptor_close(&net->timer);
    descriptor_close(&net->events);
}

static struct queue_key key_of(struct minimpi_name name)
{
    return (struct queue_key){name.job + name.tenant * UINT64_C(0x9E3779B97F4A7C15), name.rank};
}

static struct net_peer *find_peer(struct net *net, struct minimpi_name name)
{
    struct keyed_node *node = *keyed_queue_place(&net->table, key_of(name));

    return node ? CONTAINER_OF(node, struct net_peer, node) : NULL;
}

static struct net_peer *create_peer(struct net *net, struct minimpi_name name)
{
    struct net_peer *peer = calloc(1, net->peer_size);

    if (!peer)
        return NULL;
    peer->net = net;
    peer->name = name;
    peer->prefix = (struct net_prefix){.version = NET_WIRE_VERSION,
                                       .source_job = net->host->self.job,
                                       .source_rank = name.tenant ? name.tenant - 1 : net->host->self.rank,
                                       .destination_rank = name.rank,
                                       .epoch = ++epochs};
    peer->is_foreign = name.job != net->host->self.job;
    list_init(&peer->early);
    list_init(&peer->awaited);
    return peer;
}

static void learn_secret(struct net_peer *peer)
{
    memcpy(peer->prefix.secret, peer->net->host->find_secret(peer->name), sizeof peer->prefix.secret);
}

static void add_peer(struct net_peer *peer)
{
    keyed_queue_add(&peer->net->table, key_of(peer->name), &peer->node);
    list_append(&peer->net->peers, &peer->known);
}

int net_connect(void *instance, struct minimpi_name name, void *peer, void **endpoint)
{
    struct net *net = instance;
    struct net_peer *found = find_peer(net, name);

    if (!found) {
        found = create_peer(net, name);
        if (!found)
            return explain_errno(net->host, "allocate an endpoint");
        add_peer(found);
    }
    learn_secret(found);
    found->peer = peer;
    *endpoint = found;
    return 0;
}

bool net_find_address(struct net_peer *peer, void *address, size_t *size)
{
    if (!peer->trouble && peer->net->host->find_address(peer->name, address, size) != 0)
        net_suspect(peer, "the launcher did not give its address");
    return !peer->trouble;
}

struct net_peer *net_sender(struct net *net, struct minimpi_name name)
{
    struct net_peer *peer = find_peer(net, name);

    if (LIKELY(peer))
        return peer;
    peer = require_memory(net->host, create_peer(net, name), net->peer_size, "an endpoint");
    peer->peer = net->host->accept(name, peer);
    if (!peer->peer) {
        free(peer);
        return NULL;
    }
    learn_secret(peer);
    add_peer(peer);
    return peer;
}

void net_disconnect(struct net_peer *peer)
{
    keyed_queue_remove(&peer->net->table, &peer->node);
    peer->is_lost = peer->is_disconnected = true;
    net_stop_awaiting(peer);
}
