/* The relay: a tenant, a rank that has no network context, reaches the network through an owner on its node.
 *
 * A tenant's address is its owner's, and the owner keeps an endpoint for each pair of a tenant and a remote process. So
 * every pair has its own order, secret and lifetime, and the owner need not know the processes that it relays to.
 *
 * Owners are found at relay sockets: Unix sockets that are named by a number. */
#ifndef TRANSPORTS_CONTEXTS_RELAY_H
#define TRANSPORTS_CONTEXTS_RELAY_H

#include <minimpi/transport.h>

/* An owner cannot refuse a frame, so those who send through it hold back instead: each pair has at most a window and
 * one frame on its way to the owner's network, and as much on its way from there to the tenant. */
enum { RELAY_WINDOW = 512 << 10, RELAY_RECEIPT_STEP = 128 << 10, RELAY_NETWORK_MAX = 1024 };

/* What a frame counts against the window: no less than the memory that it takes while it waits. */
static inline uint32_t relay_weight(size_t size)
{
    return (uint32_t)size + 192;
}

struct relay_traffic {
    uint64_t frames, bytes;
};

/* What an owner tells a tenant. */
struct lease {
    uint32_t owner; /* its rank in the job */
    unsigned char secret[MINIMPI_SECRET_SIZE];
    char network[RELAY_NETWORK_MAX];
    struct minimpi_port port;
};

/* ---- relay_socket.c ---- */

/* Returns a listening socket, or -1 and errno: EADDRINUSE if another rank has that relay socket. */
int relay_socket_open(uint64_t name);
void relay_socket_close(int *relay_socket);

/* Waits until the rank at a relay socket has opened the network, or has closed it. Returns whether it did the first. */
bool relay_socket_has_owner(uint64_t name);

/* ---- owner.c ---- */

/* Returns the host with which to open the network: a copy of `host` that keeps tenants' names from reaching it. */
const struct minimpi_host *owner_prepare(const struct minimpi_host *host);

/* Starts to serve at a relay socket with the network that has been opened. Returns a descriptor that is readable while
 * owner_attend() has work, or -1 after host->explain(). */
int owner_open(int relay_socket, const struct lease *lease, const struct minimpi_transport *network);

/* Admits tenants, and notices those that ring or leave. It is not for use inside poll(). Returns the transport to poll
 * from now on: the network itself until the first tenant comes. */
const struct minimpi_transport *owner_attend(void);

bool owner_has_tenants(void);

struct tenant_account {
    uint32_t rank;
    struct relay_traffic out, in;
    size_t peak; /* the most bytes that waited outside the rings */
};

/* Calls `report` for each tenant that it has had. */
void owner_report(void (*report)(const struct tenant_account *account));

/* After the network has been closed. Safe without owner_open(). */
void owner_close(void);

/* ---- tenant.c ---- */

/* Opens the relay through the owner at a relay socket. Returns NULL after host->explain(). */
const struct minimpi_transport *tenant_open(const struct minimpi_host *host, uint64_t relay_socket,
                                            struct minimpi_port *port, struct lease *lease);

#endif
