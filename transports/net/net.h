/* What the networks share. The library and each plugin link their own copy.
 *
 * A network moves packets: a prefix and one or more frames. It must deliver each once, but in any order. */
#ifndef TRANSPORTS_NET_NET_H
#define TRANSPORTS_NET_NET_H

#include "support/clock.h"
#include "support/compiler.h"
#include "support/keyed_queue.h"
#include "support/list.h"
#include "support/variables.h"
#include "transports/common.h"

/* ---- The wire format. Numbers are in the host's byte order; the version does not match in the other. ---- */

/* In place of the version, the second marks a fragment: the next packet goes on where this one ends. */
enum { NET_WIRE_VERSION = 0x6d700003, NET_WIRE_FRAGMENT = NET_WIRE_VERSION | 0x8000 };

struct net_prefix {
    uint32_t version;
    uint32_t sequence;                         /* counts the packets from this source to this destination */
    unsigned char secret[MINIMPI_SECRET_SIZE]; /* of the destination's job, which it thereby names */
    uint64_t source_job;
    uint32_t source_rank, destination_rank;
    uint64_t epoch; /* grows when the source makes a new endpoint, whose sequence starts again */
};

/* Comes before each frame's header and payload, at a multiple of 8 bytes from the start of the packet. */
struct net_record {
    uint32_t header_size, size;
};

/* The most that a packet of one frame has besides the payload. */
enum { NET_HEAD_MAX = sizeof(struct net_prefix) + sizeof(struct net_record) + MINIMPI_HEADER_MAX };

/* ---- Opening, and peers (peer.c) ---- */

/* The first member of a plugin's endpoint. The rest of the endpoint starts as zeros. */
struct net_peer {
    struct keyed_node node;
    struct net *net;
    struct minimpi_name name;
    void *peer;               /* for deliver() */
    struct net_prefix prefix; /* of the next packet to it */
    uint64_t epoch;           /* of the packets from it */
    uint32_t expected;        /* the sequence number of the next one */
    bool is_reached;          /* a packet has passed, in either direction */
    bool is_foreign;          /* of another job */
    bool is_lost;             /* nothing more is given to the provider for it */
    bool is_disconnected;     /* and lost: it is kept only until the provider has returned all that is its */
    struct list early;        /* packets that overtook the expected one, in order */
    void *assembly;           /* the fragments so far, or NULL */
    size_t assembled;
    struct list known;     /* in its network's `peers` */
    struct list awaited;   /* and `awaited` */
    uint64_t burst;        /* the last one with frames for it, */
    uint64_t burst_frames; /* and how many */
    uint64_t ticks;        /* for which it has been awaited */
    uint32_t last_heard;   /* `expected` at the last of those */
    uint64_t next_attempt; /* see net_postpone() */
    const char *doubt;     /* NULL, or what is known of why it does not answer */
    const char *trouble;   /* see net_suspect() */
};

struct net_bursts {
    int reminder;
    uint64_t number;         /* of the current one */
    uint64_t last_send;      /* when it returned */
    uint64_t due;            /* zero unless the reminder is set */
    unsigned wariness, wary; /* how many wary ones there were last time, and are left */
    /* The same timer, on a device. */
    uint64_t unsent_due, unsent_pause;
};

/* One opening of a network, and the first member of the plugin's own. */
struct net {
    const struct minimpi_host *host;
    struct minimpi_port *port;
    struct list peers;
    struct list awaited;         /* peers whose answer has not come, and suspects */
    uint64_t lock_limit;         /* ulimit -l, which a device's connections count against; zero if none applies */
    const char *device_variable; /* by which the user chooses the device, for messages; may be NULL */
    uint64_t dropped;            /* packets that were turned away */
    /* Optional: see net_expect(). Returns whether something that the peer was sent is not known to have arrived. If so
     * it asks for a confirmation, unless it has, and calls net_confirmed() when that comes. */
    bool (*probe)(struct net_peer *peer);

    /* The plugin leaves the rest alone. */
    struct keyed_queue table; /* the peers that are not disconnected */
    size_t peer_size;
    int events, timer;
    uint64_t next_tick;        /* zero while nobody is awaited */
    struct net_peer *reported; /* whose silence the user has been told of */
    struct net_bursts bursts;
    void *aligned_copy; /* of a payload that has arrived misaligned */
    size_t aligned_capacity;
};

/* Call first. It sets port->descriptor to an epoll set which becomes readable when a deadline passes. Add the
 * provider's descriptor to it with net_watch(); if there is none, set port->descriptor to -1. */
int net_open(struct net *net, const struct minimpi_host *host, struct minimpi_port *port, size_t endpoint_size);
int net_watch(const struct net *net, int descriptor);

/* A timer in that set. It is readable from a clock_now() value on, until it is set again; zero stops it. */
int net_timer_open(const struct net *net, int *descriptor);
void net_timer_set(int descriptor, uint64_t time);

/* Frees the peers. Safe after a net_open() that failed. */
void net_close(struct net *net);

/* Serves as the transport's connect(). An endpoint is also made when its process sends first, so the address is
 * looked up only at the first send. */
int net_connect(void *instance, struct minimpi_name name, void *peer, void **endpoint);

/* The peer that has sent first, made if need be. NULL if the library does not know the name. Only for poll(). */
struct net_peer *net_sender(struct net *net, struct minimpi_name name);

/* Fetches that address, into MINIMPI_ADDRESS_MAX bytes. Without one the peer becomes a suspect, and stays one. */
bool net_find_address(struct net_peer *peer, void *address, size_t *size);

/* The start of the transport's disconnect(). The name is free for a new endpoint, and this one lasts until net_free().
 */
void net_disconnect(struct net_peer *peer);
void net_free(struct net_peer *peer);

/* ---- Peers that cannot be reached (reach.c, interface.c) ---- */

/* Whether it is a bridge such as docker0, which leads only to the host's own containers and often has the same address
 * on every host. */
bool net_interface_is_inner(const char *name);

/* Call when first trying to send. The peer counts as silent until net_reached(). */
void net_await(struct net_peer *peer);
void net_start_counting(struct net_peer *peer);

/* With a `probe`, call for whatever is sent later too. The peer is then probed in each second in which no packet comes
 * from it, and is silent for as long as that finds something unconfirmed. Other jobs have their control connections. */
static inline void net_expect(struct net_peer *peer)
{
    if (UNLIKELY(list_is_empty(&peer->awaited)) && peer->net->probe && !peer->is_foreign)
        net_start_counting(peer);
}

void net_confirmed(struct net_peer *peer);

/* For an attempt to connect that has blocked and timed out, as when the kernel cannot resolve an address for RoCE. None
 * is to follow for some seconds, and the peer counts as silent. Returns false if it is of another job. */
bool net_postpone(struct net_peer *peer);

static inline bool net_is_postponed(const struct net_peer *peer)
{
    return UNLIKELY(peer->next_attempt) && clock_now() < peer->next_attempt;
}

/* For a connection that broke with nothing on its way. That is no fault if the peer has closed, but then this process
 * is about to close or disconnect too. If it has not after 30 seconds, the peer is lost. `cause` must last. */
void net_suspect(struct net_peer *peer, const char *cause);

/* Says for how long a peer has been silent, or with zero that it is not. That is reported from net_report_time() on,
 * and loses the peer from host->silence_max on. */
void net_note_silence(struct net_peer *peer, uint64_t time);
uint64_t net_report_time(const struct net *net);

void net_reached_first(struct net_peer *peer);
void net_check_awaited(struct net *net);

/* Call when a send has completed that proves a connection. A packet from the peer does so by itself. */
static inline void net_reached(struct net_peer *peer)
{
    if (UNLIKELY(!peer->is_reached))
        net_reached_first(peer);
}

/* Tells the library, once, in a line that names both processes, their hosts, the device and the cause. It returns only
 * for a foreign peer. */
COLD void net_lose(struct net_peer *peer, const char *cause);

/* ---- Several adapters (adapter.c) ---- */

enum { NET_ADAPTERS_MAX = 64 };

struct hardware_device;

/* Whether two of this host's interfaces or IP addresses, as text, are in one subnet. Adapters that are not may be on
 * rails with no way between them. */
bool net_share_subnet(const char *first, const char *second);

/* Of adapters that are as good as each other, the index of the nearest to this rank. Ranks spread over the nearest. */
size_t net_choose_adapter(const struct minimpi_host *host, const struct hardware_device *adapters, size_t count);

/* ---- Bursts (burst.c) ---- */

/* Whether a frame that is sent outside poll() may wait for the next poll(), so that later ones can join its packet. */
bool net_may_wait(struct net_peer *peer, const struct minimpi_frame *frame);

/* Call at the end of each send(). `has_unsent` is as below, and false inside poll(). */
void net_note_send(struct net *net, bool has_unsent);

void net_end_burst(struct net *net);

/* A device's queue fills, and what is left at the sender moves only in a poll(). Call this at the end of each. It has
 * the library poll for as long as there are such packets. */
void net_note_unsent(struct net *net, bool has_unsent);

/* Call at the end of each poll(), when the frames that waited have been offered to the provider. */
static inline void net_end_poll(struct net *net)
{
    net_end_burst(net);
    if (UNLIKELY(!list_is_empty(&net->awaited)))
        net_check_awaited(net);
}

/* ---- Packets (packet.c). Memory for one is aligned to 8 bytes. ---- */

/* Writes the prefix, and returns its size. The packet has then taken its place in the order, so it must be sent... */
static inline size_t net_begin_packet(struct net_peer *peer, void *packet)
{
    *(struct net_prefix *)packet = peer->prefix;
    peer->prefix.sequence++;
    return sizeof peer->prefix;
}

/* ... or taken back, before another is begun. A frame whose `pack` has been called cannot be taken back. */
static inline void net_cancel_packet(struct net_peer *peer)
{
    peer->prefix.sequence--;
}

/* The size that a packet of `used` bytes has after net_add_frame(). */
static inline size_t net_size_with(size_t used, const struct minimpi_frame *frame)
{
    return round_up(used, 8) + sizeof(struct net_record) + frame->header_size + frame->size;
}

/* Each appends to a packet of `used` bytes and returns its new size. net_add_head() leaves out the payload, which the
 * caller sends from where it is, as the end of the packet. */
size_t net_add_frame(void *packet, size_t used, const struct minimpi_frame *frame);
size_t net_add_head(void *packet, size_t used, const struct minimpi_frame *frame);

/* Cuts a packet that has been begun last, when its first `size` bytes are to be sent on their own. The second function
 * follows once they have been copied. It begins a packet for the rest in their place, and returns its offset. */
static inline void net_mark_fragment(void *packet)
{
    ((struct net_prefix *)packet)->version = NET_WIRE_FRAGMENT;
}

static inline size_t net_begin_rest(struct net_peer *peer, void *packet, size_t size)
{
    net_begin_packet(peer, (char *)packet + size - sizeof(struct net_prefix));
    return size - sizeof(struct net_prefix);
}

/* Takes whatever arrived, at any alignment. It delivers the frames, with those of packets that were waiting for this
 * one, and returns how many; or it keeps a copy of a packet that is early; or it drops what is malformed, repeated or
 * from a stranger. Call it only from poll(). The second form is for a packet whose last payload lies apart, which
 * is not aligned for delivery: its frame must have had a completion. */
unsigned net_receive(struct net *net, const void *packet, size_t size);
unsigned net_receive_split(struct net *net, const void *head, size_t head_size, const void *payload, size_t size);

/* ---- Send buffers (buffer.c): a fixed number in one mapping, touched only as far as they are used. ---- */

struct net_buffer {
    uint64_t context[8]; /* the provider's, while it sends; large enough for a struct fi_context2 */
    struct list link;    /* this and the next three are the plugin's while it has the buffer */
    struct net_peer *peer;
    struct minimpi_completion *completion;
    size_t size;
    _Alignas(CACHE_LINE) unsigned char bytes[];
};

struct net_buffers {
    char *memory; /* all that a device needs to have registered */
    size_t memory_size;
    size_t stride, untouched, taken;
    struct list free;
};

/* `capacity` is that of each buffer's `bytes`. Closing is safe on zeros. */
int net_buffers_open(const struct net *net, struct net_buffers *buffers, size_t count, size_t capacity);
void net_buffers_close(struct net_buffers *buffers);

/* NULL when all are in use: answer MINIMPI_RETRY. */
struct net_buffer *net_buffer_take(struct net_buffers *buffers);
void net_buffer_give(struct net_buffers *buffers, struct net_buffer *buffer);

/* ---- Being a guest (guest.c) ---- */

/* Takes the steps that load and open a provider, until one fails, on a thread of their own. They may set variables
 * through support/variables.h. Those and the provider's signal handlers are gone afterwards, and the threads that it
 * starts take no signal that is meant for the application. */
int net_start_provider(struct net *net, int (*const steps[])(struct net *net), size_t count);

/* dlsym() into a pointer of any type, a function's too. Returns whether there is such a symbol. */
bool net_find_symbol(void *library, const char *name, void *place);

/* variables_publish() as a step, or as part of one. */
int net_publish_variables(struct net *net);

/* Whether to offer `memory` even where the device needs the target's help, as over TCP. It is true only in the plugins
 * that are linked for the tests. */
extern const bool net_is_rma_forced;

#endif
