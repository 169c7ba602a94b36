/* The TCP transport. Each endpoint has one connection, which either side dials when it first sends. Three greetings
 * (support/greeting.h) prove the secret of the listener's job, and after them the stream is a series of records. */
#ifndef TRANSPORTS_TCP_TCP_H
#define TRANSPORTS_TCP_TCP_H

#include "support/internet.h"
#include "transports/net/net.h"

#include <sys/epoll.h>

/* ---- The wire format. Numbers are in the host's byte order; the greeting's version does not match in the other. ----
 */

enum { TCP_WIRE_VERSION = 1, TCP_PAYLOAD_MAX = 512 << 10, TCP_ADDRESS_IPS = 8 };

/* What a port publishes, as far as its `count` goes. The best addresses come first. */
struct tcp_address {
    uint64_t host; /* see host_identity() */
    uint32_t version;
    uint16_t port, count;
    unsigned char ips[TCP_ADDRESS_IPS][IP_SIZE];
};

/* Follows the dialler's greeting, whose proof covers it. */
struct introduction {
    uint64_t source_job;
    uint32_t source_rank, destination_rank;
};

/* The frame's header and payload follow, and zeros up to a multiple of 8 bytes. A record with no header is a receipt.
 */
struct tcp_record {
    uint16_t header_size, wants_receipt;
    uint32_t size;
};

struct tcp_head {
    struct tcp_record record;
    uint64_t header[MINIMPI_HEADER_MAX / 8];
};

/* ---- State ---- */

/* A socket that is not yet a connection, or that listens. */
struct handshake {
    int socket; /* -1 while it has none */
    void (*ready)(struct handshake *handshake);
};

/* The frame that has arrived in part. */
struct tcp_input {
    struct tcp_head head;
    size_t head_size;       /* how much of that has come, while there is no `payload` */
    unsigned char *payload; /* where the rest goes */
    bool is_placed;         /* that is the library's memory, not ours */
    size_t received;        /* of the payload and its padding */
};

/* What the socket has not taken yet: bytes of our own, and then perhaps the caller's and their padding. */
struct tcp_output {
    unsigned char *bytes;
    size_t start, end, capacity;
    struct iovec loan;
    size_t padding;
    struct minimpi_completion *completion; /* of the loan */
    bool is_full;                          /* the socket is watched for room */
    size_t unconfirmed;                    /* weight sent since the last record that asked for a receipt */
    unsigned receipts_due, receipts_owed;  /* from the peer, and to it */
};

enum connection_state { UNCONNECTED, CONNECTED, ENDED };

struct tcp_endpoint {
    struct net_peer base;
    enum connection_state state;
    int socket; /* while it is connected */
    int error;  /* of a send, which has shut the socket down */
    bool has_sent;
    bool is_busy; /* see readiness.c */
    uint32_t events, last_sleep;
    struct dial *dial; /* until it is connected */
    struct list link;  /* in its transport's `held` or `abandoned`, or else zeros */
    struct tcp_input input;
    struct tcp_output output;
};

enum { LOBBY_GROUPS = 16, OWN_INTERFACES_MAX = 64, BUSY_MAX = 8, READY_MAX = 2 * BUSY_MAX };

struct readiness {
    struct tcp_endpoint *busy[BUSY_MAX]; /* the oldest first */
    size_t busy_count;
    uint32_t sleeps;
    bool is_armed;
};

struct guest_group {
    struct list guests; /* the oldest first */
    unsigned count;
    unsigned char idler[IP_SIZE]; /* the address of the last that said nothing while descriptors were short, */
    uint64_t idler_until;         /* and for how long that counts against it */
};

struct listener {
    struct handshake handshake;
    struct guest_group groups[LOBBY_GROUPS]; /* by the address that they come from */
    unsigned guests, guests_max;
    uint64_t rests_until; /* zero unless it does */
    bool has_complained;
};

struct tcp {
    struct net net;
    struct keepalive keepalive;
    int handshakes; /* an epoll set, within the port's */
    int timer;
    uint64_t timer_due; /* or NEVER */
    uint64_t next_look; /* for silent hosts, or NEVER */
    struct readiness readiness;
    struct listener listener;
    struct list dials;
    struct list held;      /* endpoints whose output waits for the next poll */
    struct list abandoned; /* disconnected ones, whose loan the next poll completes */
    bool is_polling;
    uint64_t *inbox; /* serves all connections; NULL until the first has input */

    /* address.c */
    struct interface interfaces[OWN_INTERFACES_MAX];
    size_t interface_count;
    unsigned char dead_end[IP_SIZE], detour[IP_SIZE]; /* the last address that failed, and what worked instead */
};

static inline struct tcp *tcp_of(const struct tcp_endpoint *endpoint)
{
    return CONTAINER_OF(endpoint->base.net, struct tcp, net);
}

/* ---- tcp.c ---- */

/* Has the poll that follows this time review dials, guests and connections. Each then asks again. */
void tcp_review_at(struct tcp *tcp, uint64_t time);

/* Watches a socket for input. False with errno on failure; the handshake has the socket either way. */
bool handshake_start(struct tcp *tcp, struct handshake *handshake, int socket);

/* Gives the socket back, or -1. */
int handshake_stop(struct tcp *tcp, struct handshake *handshake);
void handshake_close(struct tcp *tcp, struct handshake *handshake);

/* Ends the job if there is no memory. */
void *tcp_reallocate(const struct tcp *tcp, void *memory, size_t size);

/* ---- address.c ---- */

/* Chooses the interfaces, and fills in the port's address and device. */
int address_publish(struct tcp *tcp, uint32_t port);

/* The ports that the user allows: 0 to 0 if any will do. */
int address_port_range(const struct tcp *tcp, uint32_t *low, uint32_t *high);

enum { ROUTES_MAX = TCP_ADDRESS_IPS + 1 };

/* Lists the ways to a peer's address, the most promising first. Returns how many. */
size_t address_routes(const struct tcp *tcp, const struct tcp_address *address, unsigned char ips[ROUTES_MAX][IP_SIZE]);

/* ---- listener.c ---- */

int listener_start(struct tcp *tcp, uint32_t *port);
void listener_review(struct tcp *tcp, uint64_t now);
void listener_stop(struct tcp *tcp);

/* Closes a connection that has proved nothing yet. Returns false if there is none. */
bool listener_dismiss_guest(struct tcp *tcp);

/* ---- dialling.c ---- */

void dialling_begin(struct tcp_endpoint *endpoint, const struct tcp_address *address);
void dialling_review(struct tcp *tcp, uint64_t now);
void dialling_end(struct tcp_endpoint *endpoint);

/* Whether the endpoint's own dial is to succeed, rather than the one that has just come from its peer. */
bool dialling_prevails(const struct tcp_endpoint *endpoint);

/* ---- connection.c ---- */

void connections_open(struct tcp *tcp);

/* Makes a socket that has proved the secret the endpoint's connection. Call it only from poll(). */
void connection_start(struct tcp_endpoint *endpoint, int socket);

/* For a connection that has ended or makes no sense. `cause` must last. */
void connection_fail(struct tcp_endpoint *endpoint, const char *cause);

/* Gives back all but the completion of a loan, and the endpoint itself. */
void connection_close(struct tcp_endpoint *endpoint);

/* Looks for hosts that have fallen silent, if it is time to. */
void connections_review(struct tcp *tcp, uint64_t now);

/* ---- readiness.c ---- */

/* For a connection that starts (false with errno on failure), whose `output.is_full` changes, and that ends. */
bool readiness_watch(struct tcp_endpoint *endpoint);
void readiness_update(struct tcp_endpoint *endpoint);
void readiness_forget(struct tcp_endpoint *endpoint);

/* Returns how many events there are. Each points to an endpoint, to `handshakes`, or for a timer to nothing. */
int readiness_find(struct tcp *tcp, struct epoll_event events[READY_MAX]);

/* Has the port's descriptor show all connections, for as long as `is_armed` stays set. */
bool readiness_arm(struct readiness *readiness);

/* ---- input.c and output.c. Those that return a count are for poll(), and give 0 only if nothing has moved. ---- */

unsigned input_read(struct tcp_endpoint *endpoint);
void input_drop(struct tcp_input *input);

enum minimpi_result output_send(struct tcp_endpoint *endpoint, const struct minimpi_frame *frame);
unsigned output_resume(struct tcp_endpoint *endpoint);
unsigned outputs_release(struct tcp *tcp);
void output_owe_receipt(struct tcp_endpoint *endpoint);
void output_drop(struct tcp_endpoint *endpoint);

#endif
