/* The contract between minimpi and a transport: something that moves frames of bytes, in order, between two processes.
 * A transport knows nothing of tags, communicators, datatypes or windows.
 *
 * Instances. Each open() makes an instance, and every other call names one, or an endpoint or a registration of one. A
 * transport that can have only one at a time answers a second open() with EBUSY.
 *
 * Threads. The library makes one call into a transport at a time, but not always from the same thread. A transport
 * delivers and completes only from inside poll(), and the host may call anything but poll() and close() from there.
 *
 * Failures. Functions that return int give 0, or an errno value after describing the cause through host->explain(). */
#ifndef MINIMPI_TRANSPORT_H
#define MINIMPI_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    MINIMPI_TRANSPORT_VERSION = 2,
    MINIMPI_HEADER_MAX = 56,    /* bytes in a frame's header */
    MINIMPI_PAYLOAD_MIN = 4096, /* every transport takes a payload of at least this size */
    MINIMPI_ADDRESS_MAX = 2048,
    MINIMPI_KEY_MAX = 256,
    MINIMPI_COPY_PIECES = 256,
    MINIMPI_SECRET_SIZE = 16,
};

enum minimpi_result {
    MINIMPI_DONE,   /* finished: the caller may reuse all that it passed */
    MINIMPI_POSTED, /* started: the data stays in use until poll() calls the completion */
    MINIMPI_RETRY,  /* nothing happened, for lack of room: try again after poll() */
    MINIMPI_FAILED, /* copy() and update() only: nothing is under way, and no completion follows */
};

/* A process: its job, and its rank in that job. */
struct minimpi_name {
    uint64_t job;
    uint32_t rank;
    uint32_t tenant; /* zero, unless this process talks to it for another: see `serves_tenants` */
};

/* The caller's own memory, valid until `call` has run. One completion may serve several operations. */
struct minimpi_completion {
    void (*call)(struct minimpi_completion *completion, int error);
};

struct minimpi_frame {
    const void *header;
    uint32_t header_size; /* a multiple of 8, from 8 to MINIMPI_HEADER_MAX */
    uint32_t size;        /* of the payload, at most the port's payload_max */
    /* The payload. If `pack` is set, `data` is only its argument: the transport calls it exactly once to write the
     * whole payload, unless it answers MINIMPI_RETRY. */
    const void *data;
    void (*pack)(void *data, void *payload, size_t size);
    struct minimpi_completion *completion; /* NULL forbids the answer MINIMPI_POSTED */
};

enum minimpi_fit {
    MINIMPI_FIT_FALLBACK, /* sockets, where another transport may do better */
    MINIMPI_FIT_SOCKETS,  /* sockets */
    MINIMPI_FIT_DEVICE,   /* a network device, used directly */
    MINIMPI_FIT_NATIVE,   /* a device that this transport is made for */
};

/* What the library offers to a transport. */
struct minimpi_host {
    struct minimpi_name self;
    uint32_t job_size;
    uint32_t local_size, local_rank; /* among the job's processes on this node */
    const uint32_t *local_ranks;     /* their ranks in the job, ascending */
    /* For a network: how many of those open it, this one's index among them, and the hardware contexts that they may
     * use together. If those are fewer, the device's library is to share them. All zero if there is no plan. */
    uint32_t owners, owner_index, contexts;

    /* Random, and known only to the job. A network delivers nothing from a process that has not shown it. */
    unsigned char secret[MINIMPI_SECRET_SIZE];
    uint64_t registered_max; /* bytes that this process may keep pinned */
    /* Nanoseconds for which a process of this job may give no sign of life before it is lost. Zero means for ever. */
    uint64_t silence_max;
    /* A network fails to open rather than use a device that suits it less. */
    enum minimpi_fit least_fit;
    /* NULL in the process that chooses for the job: it may go on to another provider if one fails. The others get the
     * `provider` of its port, and open no other. If that is empty they try only the best. */
    const char *provider;

    /* Fetches the address that a process gave in its port, into MINIMPI_ADDRESS_MAX bytes. It may ask the launcher. */
    int (*find_address)(struct minimpi_name name, void *address, size_t *address_size);
    /* The secret to show to a process: `secret`, unless it is of another job. Valid until the next call. */
    const unsigned char *(*find_secret)(struct minimpi_name name);
    /* Announces the endpoint of a process that sent first. Returns the `peer` that deliver() takes, or NULL if the name
     * is unknown. connect() is not called for that process afterwards. */
    void *(*accept)(struct minimpi_name name, void *endpoint);
    /* Hands over a frame. Header and payload are valid only during the call. They are aligned to 8 bytes, except for
     * the payload of a frame that was sent with a completion. */
    void (*deliver)(void *peer, const void *header, size_t header_size, const void *payload, size_t size);
    /* Optional. Where the payload of a frame with this header belongs, or NULL. A transport may receive it there, and
     * then passes that address to deliver(). The memory is its to write until then, or until disconnect(). */
    void *(*place)(void *peer, const void *header, size_t header_size, size_t size);
    /* Says why the current call is about to fail. */
    void (*explain)(const char *format, ...);
    /* Such as "rank 3 on node17", for messages. Valid until the next call. */
    const char *(*describe)(struct minimpi_name name);
    /* Says that a process cannot be reached. If it is of this job, that prints the cause and ends the job. Otherwise
     * the call returns, and disconnect() follows; until then send() may answer anything but MINIMPI_POSTED. */
    void (*lose)(struct minimpi_name name, const char *cause);
    /* Prints a line for the user, about something that the job survives. */
    void (*warn)(const char *format, ...);
    /* For a failure that no call can return: prints the cause and ends the job. It does not return. */
    void (*fail)(const char *format, ...);
};

/* Where a process's application is, as far as frames are concerned. */
enum minimpi_attendance {
    MINIMPI_AWAY,    /* outside the library */
    MINIMPI_POLLING, /* waiting, and taking frames as they come */
    MINIMPI_ASLEEP,  /* waiting, and woken by the next frame */
};

/* When wake() wakes a peer's engine, which takes the core from a process that computes. */
enum minimpi_urgency {
    MINIMPI_IF_STUCK, /* if the peer is away, and has taken no frame for long */
    MINIMPI_IF_AWAY,
    MINIMPI_ALWAYS,
};

/* What open() and join() fill in. */
struct minimpi_port {
    void *instance; /* the transport's own, which the library passes back */
    uint32_t payload_max;
    uint32_t payload_step; /* from this size on, a frame of its own lets the peer start early and is worth its cost */
    /* How well the device that open() found suits this transport, when the library chooses among several. */
    enum minimpi_fit fit;
    char device[64];   /* its name, for reports */
    char provider[32]; /* where a transport has several that cannot talk to each other: the one that it has opened */
    /* Whether it can stand in for tenants: other ranks of the job that have no context, and give out this port's
     * address as theirs. A name whose `tenant` is 1 + such a rank has an endpoint of its own, whose frames come from
     * and go to that rank. The transport passes names on whole, reads host->deliver anew each time, has no wake(), and
     * calls find_address() when it first sends to an endpoint, not before. For a tenant, connect() comes before the
     * first send() even after accept(), and only then are the address and the secret known. */
    bool serves_tenants;
    /* Whether a device makes the copies of `memory`, with no work by either processor. The library then gives it the
     * smallest accesses too, and the largest whole. */
    bool has_rdma;
    uint32_t atomic_sizes;  /* the sum of those that such a device can update(), out of 4 and 8 */
    uint64_t registrations; /* kept up to date: how many regions have been registered with the device, ever, */
    uint64_t registered, registered_peak; /* and the bytes that are pinned, now and at most */
    /* Either may be -1. Without the first the library polls, with growing pauses. Without the second its engine watches
     * the first whenever the application is away. */
    int descriptor;        /* becomes readable after arm() when poll() has work, or a send that said retry may work */
    int urgent_descriptor; /* a datagram socket that becomes readable when a peer calls wake(); the library reads it */
    /* -1 unless open() sets it. Becomes readable, without arm(), when frames must not wait any longer for a poll(),
     * which then follows even if the application is away and makes it unreadable. `descriptor` becomes readable with
     * it. */
    int reminder_descriptor;
    /* NULL, or a word in which the library keeps its enum minimpi_attendance, with atomic stores, for peers to see. */
    uint32_t *attendance;
    size_t address_size;
    unsigned char address[MINIMPI_ADDRESS_MAX]; /* what other processes need to reach this one */
};

/* A region of a peer's memory, as attach() opened it. */
struct minimpi_remote {
    void *mapped;      /* the region in this address space if load and store reach it, or NULL */
    uint64_t state[3]; /* the transport's own */
};

struct minimpi_span {
    uint64_t offset, size;
};

/* A copy between local pieces and pieces of a remote region, with the same number of bytes on both sides. The two lists
 * are read only during the call. */
struct minimpi_copy {
    bool write; /* to the remote region; otherwise from it */
    const struct iovec *local;
    size_t local_count; /* at most MINIMPI_COPY_PIECES, like remote_count */
    const struct minimpi_span *remote;
    size_t remote_count;
    struct minimpi_completion *completion;
};

enum minimpi_operation { MINIMPI_ADD, MINIMPI_AND, MINIMPI_OR, MINIMPI_XOR, MINIMPI_SWAP, MINIMPI_COMPARE_SWAP };

/* An atomic update of an unsigned integer in a remote region. Its address there is a multiple of its size. */
struct minimpi_update {
    enum minimpi_operation operation;
    uint32_t size; /* one of the port's atomic_sizes */
    uint64_t offset;
    uint64_t operand, compare; /* the second only for MINIMPI_COMPARE_SWAP */
    uint64_t *old;             /* has the value before the update once that has finished */
    struct minimpi_completion *completion;
};

/* What a region is registered for. It is writable only if peers may write or update it. */
enum minimpi_rights {
    MINIMPI_MAY_READ = 1,
    MINIMPI_MAY_WRITE = 2,
    MINIMPI_MAY_UPDATE = 4,
    /* The transport may keep the region registered after deregister_region(), for the next time. If it does, it must
     * notice when the process unmaps that memory or discards its pages. */
    MINIMPI_MAY_CACHE = 8,
};

/* Access to a peer's memory without its help. Whatever fails here but an update, the library does with frames instead.
 *
 * copy() and update() never wait for the peer. Any number may be under way, and they finish in any order. Their region
 * stays attached until they have, unless its endpoint is disconnected. After MINIMPI_RETRY the descriptor behaves as
 * after a send's. */
struct minimpi_memory {
    /* Describes a region in a key of at most MINIMPI_KEY_MAX bytes, which serves all peers until deregister_region().
     * `rights` is a set of enum minimpi_rights. Returns the key's size, or 0 if the region cannot be registered. */
    size_t (*register_region)(void *instance, void *address, size_t size, unsigned rights, void *key,
                              void **registration);
    void (*deregister_region)(void *registration);

    /* Opens `size` bytes by the key that the peer made. Returns false if this process cannot reach them. */
    bool (*attach)(void *endpoint, const void *key, size_t key_size, size_t size, struct minimpi_remote *remote);
    void (*detach)(void *endpoint, struct minimpi_remote *remote);

    /* A finished write is in the peer's memory before any frame, copy or update that starts afterwards arrives. A read
     * takes each aligned word of 4 bytes at one moment. */
    enum minimpi_result (*copy)(void *endpoint, const struct minimpi_remote *remote, const struct minimpi_copy *copy);

    /* Needed if the port has atomic_sizes. Updates through one instance's key are atomic among themselves, but not with
     * what processors do. So the library also connects to this process and its node's others, to update their regions.
     */
    enum minimpi_result (*update)(void *endpoint, const struct minimpi_remote *remote,
                                  const struct minimpi_update *update);
};

struct minimpi_transport {
    uint32_t version; /* MINIMPI_TRANSPORT_VERSION */
    const char *name;

    /* `host` and `port` stay valid until close(). The port starts as zeros, but for its descriptors, which are -1. If
     * this fails there is no instance, and no close(). */
    int (*open)(const struct minimpi_host *host, struct minimpi_port *port);
    /* Optional. Called by all the job's processes on a node once each has opened, with the address of the first. */
    int (*join)(void *instance, const void *address, size_t address_size);
    /* Called only when all of the job's processes have stopped sending, and have polled until they knew that. */
    void (*close)(void *instance);

    /* Makes the endpoint for a process, without waiting for it. Frames from it are delivered with `peer`. */
    int (*connect)(void *instance, struct minimpi_name name, void *peer, void **endpoint);

    /* Frees the endpoint of a process of another job, which has ended or is given up, and drops what has not left.
     * Nothing is delivered with its `peer` any more, and poll() calls the completions that are due, perhaps with an
     * error. Regions that are still attached are detached later, with a NULL endpoint, and until then those that are
     * mapped stay so. Never called from inside poll(). */
    void (*disconnect)(void *endpoint);

    /* Frames to one endpoint are delivered once each, in the order in which they were accepted. */
    enum minimpi_result (*send)(void *endpoint, const struct minimpi_frame *frame);
    /* Delivers frames and calls completions, a bounded number of each, without blocking. Returns how many. */
    unsigned (*poll)(void *instance);

    /* Prepares to sleep on the port's descriptor. Returns false if there is work already. Until disarm(), which follows
     * either way, other calls may be made, arm() among them, and the descriptor must still become readable. */
    bool (*arm)(void *instance);
    void (*disarm)(void *instance);

    /* Optional. Makes sure that the peer takes the frames sent so far even if its application is busy elsewhere, by way
     * of its urgent_descriptor. Returns false if it has left the peer alone for now, and must be called again. */
    bool (*wake)(void *endpoint, enum minimpi_urgency urgency);
    /* Optional. Whether the peer is polling at this moment: a hint that a frame would be answered at once. */
    bool (*is_attending)(void *endpoint);

    const struct minimpi_memory *memory; /* NULL if there are only frames */
};

/* A plugin is a shared library that exports its transport under this name. It is never unloaded. */
extern __attribute__((visibility("default"))) const struct minimpi_transport minimpi_transport_plugin;

#ifdef __cplusplus
}
#endif

#endif
