/* The libfabric transport: what its files share. One reliable-datagram endpoint and one completion queue serve all
 * peers. Packets are untagged messages, which arrive in a few posted buffers. */
#ifndef TRANSPORTS_OFI_STATE_H
#define TRANSPORTS_OFI_STATE_H

#include "transports/net/net.h"

#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>

/* The oldest interface that has all we use. Later libraries keep its behaviour. */
#define OFI_VERSION FI_VERSION(1, 9)

enum { SOCKET_PAYLOAD_MAX = 512 << 10, DEVICE_PAYLOAD_MAX = 64 << 10 };

/* How a sleeper learns of a provider's work. Some hand out a descriptor that never becomes readable. */
enum waking {
    WAKES_NEVER,
    WAKES_BY_QUEUE, /* the completion queue's descriptor, after fi_trywait() */
    WAKES_BY_SET,   /* a wait set's, after fi_wait(): its fi_trywait() does nothing */
};

/* What fi_getinfo() does not say about a provider. */
struct provider {
    const char *name;
    enum minimpi_fit fit;
    enum waking waking;
    bool has_rdma; /* reads and writes finish without the target's processor */
};

struct endpoint {
    struct net_peer base;
    fi_addr_t address;
    bool has_address;
    unsigned buffers;        /* that its packets occupy, */
    unsigned large_buffers;  /* and how many of those are large */
    unsigned transfers;      /* copies that have not finished */
    unsigned receipts;       /* that it owes */
    size_t unconfirmed;      /* bytes sent from buffers since the last packet that asked for a receipt */
    struct net_buffer *held; /* a packet for it that waits, or NULL */
};

/* Memory that the domain knows. All zeros if it does not. */
struct registration {
    struct fid_mr *region;
    void *descriptor;
    const void *address;
    size_t size;
};

struct buffers {
    struct net_buffers pool;
    struct registration registration;
    size_t capacity;
    size_t limit; /* on those in use; it is raised for as long as the provider keeps some for a disconnected peer */
};

struct ofi {
    const struct provider *provider;
    struct fi_info *info;
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_wait *wait_set;
    struct fid_cq *queue;
    struct fid_av *addresses;
    struct fid_ep *endpoint;
    bool is_polling, has_rma;
    bool registers_local;               /* every buffer of every operation must be registered */
    struct buffers small, large, inbox; /* the first two are for sending */
};

extern INTERNAL struct ofi ofi;

/* ---- library.c ---- */

/* The functions that libfabric exports. The rest of its interface is inline. */
struct libfabric {
    __typeof__(fi_version) *version;
    __typeof__(fi_getinfo) *getinfo;
    __typeof__(fi_dupinfo) *dupinfo;
    __typeof__(fi_freeinfo) *freeinfo;
    __typeof__(fi_fabric) *fabric;
    __typeof__(fi_strerror) *strerror;
};

extern INTERNAL struct libfabric libfabric;

int library_load(void);

/* Turns the result of a call during open() into 0, or into an errno value that has been explained. */
int library_check(long result, const char *call);

/* ---- provider.c ---- */

/* Sets ofi.provider, ofi.info, ofi.has_rma, and the port's fit and device. */
int provider_choose(void);

/* ---- address.c ---- */

int address_publish(void);
bool address_resolve_first(struct endpoint *endpoint);

/* Puts a peer into the address vector at the first use. After false, the job is closing or the peer is lost. */
static inline bool address_resolve(struct endpoint *endpoint)
{
    return LIKELY(!endpoint->base.is_lost) && (LIKELY(endpoint->has_address) || address_resolve_first(endpoint));
}

/* Frees an endpoint, and its address, if it is disconnected and the provider has nothing of it left. */
void endpoint_free_if_unused(struct endpoint *endpoint);

/* ---- send.c ---- */

void sends_open(void);
enum minimpi_result send_frame(void *destination, const struct minimpi_frame *frame);
void send_finish(struct net_buffer *buffer);
COLD void send_fail(struct net_buffer *buffer, int error);

/* For a peer that is disconnected. */
void sends_abandon(struct endpoint *endpoint);

/* Offers the provider the packets that wait. Returns how many it took. */
unsigned sends_resume(void);

/* ---- poll.c ---- */

int queue_open(void);
int queue_start(void);
void queue_close(void);
unsigned queue_poll(void);
bool queue_arm(void);
void queue_disarm(void);

/* Wakes a sleeper after a short pause. */
void retry_soon(void);

/* Whether the provider took an operation for a peer. If it had no room, a sleeper is woken soon to try again. Any other
 * error loses the peer. */
bool was_accepted(ssize_t result, struct endpoint *endpoint);

/* ---- memory.c ---- */

extern INTERNAL const struct minimpi_memory ofi_memory;

/* Returns 0, or a negative libfabric error: -FI_ENOSPC if the region does not fit the budget. */
int registration_open(const void *address, size_t size, uint64_t access, struct registration *registration);
void registration_close(struct registration *registration);

/* ---- copy.c ---- */

/* What attach() keeps in a remote region's state. */
enum { REMOTE_KEY, REMOTE_BASE };

enum minimpi_result copy_start(void *endpoint, const struct minimpi_remote *remote, const struct minimpi_copy *copy);
void copy_finish_segment(void *context);
/* Ignores a context that is not that of a running segment. */
void copy_fail_segment(void *context, int error);
unsigned copies_resume(void);
void copies_close(void);

#endif
