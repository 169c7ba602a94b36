/* Listeners and control connections: sockets between processes that share no launcher. A connection carries whole
 * messages in order, over a Unix socket within a host and over TCP between hosts, and ends when the process at its
 * other end does.
 *
 * Nothing here blocks. All is called with the lock held, and the callbacks run under the rules for frame handlers,
 * never from inside one of these functions; the engine runs them if the application is away. A function that fails
 * leaves the cause in progress_problem(). */
#ifndef PROGRESS_JOBS_CONTROL_CONNECTION_H
#define PROGRESS_JOBS_CONTROL_CONNECTION_H

#include <minimpi/transport.h>

enum {
    LISTENER_INTERFACES_MAX = 8,
    CONTROL_PATIENCE_SECONDS = 10 /* another host that is silent for so long counts as dead */
};

/* All that is needed to come in. It holds no pointer and no padding, and means the same in every process. */
struct listener_address {
    uint64_t host;  /* equal where processes reach each other's Unix sockets */
    uint64_t token; /* names the Unix socket */
    unsigned char key[MINIMPI_SECRET_SIZE];
    uint32_t tcp_port, interface_count;                    /* zero if the host has no network */
    unsigned char interfaces[LISTENER_INTERFACES_MAX][16]; /* IPv6 addresses, or IPv4 ones mapped to them */
};

struct listener;
struct control_connection;

struct control_handlers {
    /* `data` is aligned to 8 bytes, and valid during the call. `descriptor` is -1, or the handler's to close. */
    void (*message)(void *owner, const void *data, size_t size, int descriptor);
    /* Follows the last message, or a dial that failed. The owner still has to close the connection. */
    void (*end)(void *owner, const char *cause);
};

/* `arrive` gets each connection that has shown the key, and must attend or close it. Returns NULL on failure. */
struct listener *listener_open(void (*arrive)(void *owner, struct control_connection *connection), void *owner,
                               struct listener_address *address);

/* Control connections that have arrived stay open. */
void listener_close(struct listener *listener);

bool listener_is_local(const struct listener_address *address);

/* Messages may be sent at once. Returns NULL if this process lacks the resources; other failures call `end`. */
struct control_connection *control_connection_dial(const struct listener_address *address,
                                                   const struct control_handlers *handlers, void *owner);
void control_connection_attend(struct control_connection *connection, const struct control_handlers *handlers,
                               void *owner);

/* Keeps a copy of what cannot leave at once. `descriptor` is -1, or on a local connection one to pass along; it stays
 * the caller's. A failure calls `end`. */
void control_connection_send(struct control_connection *connection, const void *data, size_t size, int descriptor);

/* No callback follows, and what has not left yet is dropped. It may be called from any callback. */
void control_connection_close(struct control_connection *connection);

/* These close what their owners have left open, and call nobody. They come before watches_close(). */
void listeners_close(void);
void control_connections_close(void);

#endif
