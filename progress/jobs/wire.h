/* Doors and wires: sockets between processes that share no launcher. A wire carries whole messages in order, over a
 * Unix socket within a host and over TCP between hosts, and ends when the process at its other end does.
 *
 * Nothing here blocks. All is called with the lock held, and the callbacks run under the rules for frame handlers,
 * never from inside one of these functions; the engine runs them if the application is away. A function that fails
 * leaves the cause in progress_problem(). */
#ifndef PROGRESS_JOBS_WIRE_H
#define PROGRESS_JOBS_WIRE_H

#include <minimpi/transport.h>

enum {
    DOOR_INTERFACES_MAX = 8,
    WIRE_VERSION = 1,          /* of all that passes between jobs: greetings, messages, cards and frames */
    WIRE_PATIENCE_SECONDS = 10 /* another host that is silent for so long counts as dead */
};

/* All that is needed to come in. It holds no pointer and no padding, and means the same in every process. */
struct door_address {
    uint64_t host;  /* equal where processes reach each other's Unix sockets */
    uint64_t token; /* names the Unix socket */
    unsigned char key[MINIMPI_SECRET_SIZE];
    uint32_t port, interface_count;                    /* of TCP; zero if the host has no network */
    unsigned char interfaces[DOOR_INTERFACES_MAX][16]; /* IPv6 addresses, or IPv4 ones mapped to them */
};

struct door;
struct wire;

struct wire_handlers {
    /* `data` is aligned to 8 bytes, and valid during the call. `descriptor` is -1, or the handler's to close. */
    void (*message)(void *owner, const void *data, size_t size, int descriptor);
    /* Follows the last message, or a dial that failed. The owner still has to close the wire. */
    void (*end)(void *owner, const char *cause);
};

/* `arrive` gets each wire that has shown the key, and must attend or close it. Returns NULL on failure. */
struct door *door_open(void (*arrive)(void *owner, struct wire *wire), void *owner, struct door_address *address);

/* Wires that have arrived stay open. */
void door_close(struct door *door);

bool door_is_local(const struct door_address *address);

/* Messages may be sent at once. Returns NULL if this process lacks the resources; other failures call `end`. */
struct wire *wire_dial(const struct door_address *address, const struct wire_handlers *handlers, void *owner);
void wire_attend(struct wire *wire, const struct wire_handlers *handlers, void *owner);

/* Keeps a copy of what cannot leave at once. `descriptor` is -1, or on a local wire one to pass along; it stays the
 * caller's. A failure calls `end`. */
void wire_send(struct wire *wire, const void *data, size_t size, int descriptor);

/* No callback follows, and what has not left yet is dropped. It may be called from one, of this wire or another. */
void wire_close(struct wire *wire);

#endif
