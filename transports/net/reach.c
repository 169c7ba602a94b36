/* Peers that do not answer. Silence may pass, so it is reported long before it is fatal. Time is counted in ticks of a
 * timer, and so stands still while this process is stopped. */
#include "support/clock.h"
#include "transports/net/internal.h"

#include <inttypes.h>
#include <stdio.h>

#define TICK SECOND
#define POSTPONEMENT (10 * SECOND)
#define REPORT_TIME (60 * SECOND)

/* For a suspect, and for a process of another job that has never answered. */
#define SHORT_PATIENCE (30 * SECOND)

uint64_t net_report_time(const struct net *net)
{
    return net->host->silence_max ? MIN(net->host->silence_max / 2, REPORT_TIME) : REPORT_TIME;
}

static void set_timer(struct net *net)
{
    net->next_tick = list_is_empty(&net->awaited) ? 0 : clock_now() + TICK;
    net_timer_set(net->timer, net->next_tick);
}

void net_start_counting(struct net_peer *peer)
{
    if (!list_is_empty(&peer->awaited) || peer->is_lost)
        return;
    peer->ticks = 0;
    list_append(&peer->net->awaited, &peer->awaited);
    if (!peer->net->next_tick)
        set_timer(peer->net);
}

void net_stop_awaiting(struct net_peer *peer)
{
    list_detach(&peer->awaited);
    if (peer->net->next_tick && list_is_empty(&peer->net->awaited))
        set_timer(peer->net);
}

void net_await(struct net_peer *peer)
{
    if (!peer->is_reached)
        net_start_counting(peer);
}

bool net_postpone(struct net_peer *peer)
{
    if (peer->is_foreign)
        return false;
    peer->next_attempt = clock_now() + POSTPONEMENT;
    net_start_counting(peer);
    return true;
}

void net_suspect(struct net_peer *peer, const char *cause)
{
    if (!peer->trouble)
        peer->ticks = 0;
    peer->trouble = cause;
    net_start_counting(peer);
}

void net_confirmed(struct net_peer *peer)
{
    if (peer->trouble || peer->is_lost)
        return;
    peer->ticks = 0;
    net_note_silence(peer, 0);
}

void net_reached_first(struct net_peer *peer)
{
    peer->is_reached = true;
    if (!peer->trouble && (!peer->net->probe || peer->is_foreign))
        net_stop_awaiting(peer);
    net_confirmed(peer);
}

/* Such as "rank 0 on node1 has lost rank 1 on node2 over tcp/eth0". */
static void name_pair(const struct net_peer *peer, const char *verb, char *text, size_t size)
{
    const struct minimpi_host *host = peer->net->host;
    char self[128];

    snprintf(self, sizeof self, "%s", host->describe(host->self));
    snprintf(text, size, "%s %s %s over %s", self, verb, host->describe(peer->name), peer->net->port->device);
}

static void give_advice(const struct net_peer *peer, char *text, size_t size)
{
    char limit[100] = "";

    if (peer->net->lock_limit)
        snprintf(limit, sizeof limit, "; a connection also needs room under ulimit -l, which is %" PRIu64 " (KiB)",
                 peer->net->lock_limit >> 10);
    if (peer->is_reached)
        snprintf(text, size, "it has ended, or the network has failed");
    else
        snprintf(text, size, "check that it runs, the routes and firewalls between the two hosts, and %s%s",
                 peer->net->device_variable ? peer->net->device_variable : "the device", limit);
}

void net_lose(struct net_peer *peer, const char *cause)
{
    char pair[400], advice[240], line[1200];

    if (peer->is_lost)
        return;
    peer->is_lost = true;
    net_stop_awaiting(peer);
    name_pair(peer, peer->is_reached ? "has lost" : "cannot reach", pair, sizeof pair);
    give_advice(peer, advice, sizeof advice);
    snprintf(line, sizeof line, "%s: %s; %s", pair, cause, advice);
    peer->net->host->lose(peer->name, line);
}

static void describe_silence(const struct net_peer *peer, uint64_t time, char *text, size_t size)
{
    snprintf(text, size, "no answer in %" PRIu64 " seconds%s%s%s", time / SECOND, peer->doubt ? " (" : "",
             peer->doubt ? peer->doubt : "", peer->doubt ? ")" : "");
}

/* One line stands for all the peers that are silent meanwhile, which may be thousands. */
static void report(struct net_peer *peer, uint64_t time)
{
    const struct minimpi_host *host = peer->net->host;
    char pair[400], silence[480], end[32] = "without limit";

    peer->net->reported = peer;
    name_pair(peer, "is waiting for", pair, sizeof pair);
    describe_silence(peer, time, silence, sizeof silence);
    if (host->silence_max)
        snprintf(end, sizeof end, "for %g in all", (double)host->silence_max / SECOND);
    host->warn("%s: %s; it waits %s (MINIMPI_SILENCE_SECONDS)", pair, silence, end);
}

void net_note_silence(struct net_peer *peer, uint64_t time)
{
    struct net *net = peer->net;
    uint64_t limit = peer->is_foreign ? SHORT_PATIENCE : net->host->silence_max;
    char silence[480], text[560];

    if (limit && time >= limit) {
        describe_silence(peer, time, silence, sizeof silence);
        snprintf(text, sizeof text, "%s%s", silence,
                 peer->is_foreign ? "" : ", which MINIMPI_SILENCE_SECONDS makes fatal");
        net_lose(peer, text);
    } else if (time > 0 && time >= net_report_time(net) && !net->reported && !peer->is_foreign) {
        report(peer, time);
    } else if (time == 0 && net->reported == peer) {
        net->reported = NULL;
        name_pair(peer, "hears", text, sizeof text);
        net->host->warn("%s again", text);
    }
}

/* Returns false if the peer has been heard since the last tick, or owes nothing. */
static bool is_silent(struct net_peer *peer)
{
    bool was_heard = peer->last_heard != peer->expected;

    peer->last_heard = peer->expected;
    if (!peer->is_reached || !peer->net->probe)
        return true;
    if (!was_heard && peer->net->probe(peer))
        return true;
    if (!was_heard && !peer->trouble)
        net_stop_awaiting(peer);
    return false;
}

void net_check_awaited(struct net *net)
{
    if (clock_now() < net->next_tick)
        return;
    set_timer(net);
    LIST_EACH (link, &net->awaited) {
        struct net_peer *peer = CONTAINER_OF(link, struct net_peer, awaited);
        uint64_t time = peer->ticks++ * TICK; /* the first tick may come at once */

        if (peer->trouble) {
            if (time >= SHORT_PATIENCE)
                net_lose(peer, peer->trouble);
        } else if (is_silent(peer)) {
            net_note_silence(peer, time);
        } else {
            net_confirmed(peer);
        }
    }
}
