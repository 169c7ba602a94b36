/* The one request type. A class says what is particular to a kind of operation.
 *
 * A request with a handle comes from request_new() and belongs to the user until a Wait or Test call or
 * MPI_Request_free. One without, from request_new_internal(), belongs to the code that made it. */
#ifndef LIB_P2P_REQUEST_H
#define LIB_P2P_REQUEST_H

#include "lib/comm/comm.h"
#include "lib/core/call.h"
#include "lib/core/wait_kind.h"
#include "lib/datatype/cursor.h"
#include "progress/channel.h"
#include "progress/progress.h"
#include "support/keyed_queue.h"
#include "support/pool.h"

struct request;

/* Every member may be NULL. Those that return int give an error code. */
struct request_class {
    /* Makes the request persistent. MPI_Start has marked it active. */
    int (*start)(struct request *request);
    /* Without it MPI_Cancel is an error. */
    int (*cancel)(struct request *request);
    /* Fills the status of a complete request, in place of the request's own. May call the user. */
    int (*query)(struct request *request, MPI_Status *status);
    /* Releases what the request holds, just before it is freed. */
    int (*destroy)(struct request *request);
    /* Whose error handler hears of a failure, if not the communicator's. */
    struct object *(*error_owner)(struct request *request);
    bool forbids_free_while_active;
    bool is_partitioned, is_flush; /* for reports; a flush is that of an attached buffer */
    bool is_background;            /* likewise: a background thread carries it out */
};

enum request_state { REQUEST_INACTIVE, REQUEST_ACTIVE, REQUEST_COMPLETE };

struct envelope {
    uint32_t context;
    int32_t source, tag;
};

/* Where a message goes. */
struct route {
    struct peer *peer;
    struct envelope envelope;
};

/* Like cursor_assign(). */
static inline void route_set(struct route *route, struct peer *peer, struct envelope envelope)
{
    route->peer = peer;
    route->envelope.context = envelope.context;
    route->envelope.source = envelope.source;
    route->envelope.tag = envelope.tag;
}

struct request {
    struct pool_item item;
    const struct request_class *class;
    uint8_t state; /* enum request_state */
    bool has_handle;
    bool is_cancelled;
    bool is_posted;   /* a receive that no message has matched yet */
    bool is_given_up; /* it has completed, unmatched, with an error that MPI_Cancel takes back */
    uint8_t mode;     /* a send's enum send_mode */
    int error;
    int source, tag; /* the status */
    int peer_rank;   /* the user's dest or source, or MPI_UNDEFINED; for reports */
    size_t bytes;
    /* Called when it completes, under the rules for frame handlers. It may free the request. */
    void (*on_complete)(struct request *request);
    union {
        void *owner;       /* without a handle: for on_complete */
        MPI_Request *home; /* with one: where the user was last seen to keep it */
    };
    struct comm *comm;   /* a reference; may be NULL */
    struct call call;    /* that made it */
    void *data;          /* for classes outside point-to-point */
    const void *subject; /* see request_announce_end() */

    /* A send or a receive. */
    struct datatype *type; /* a reference; may be NULL */
    struct cursor cursor;
    struct route route; /* a receive has the pattern that it asks for, and no peer */
    union {
        struct {
            struct keyed_node node;
            uint64_t order;
            struct request *next; /* among those that a loss has made hopeless */
        } posted;
        struct {
            struct outgoing outgoing;
            struct rendezvous *rendezvous; /* of an active send; NULL while it is in its peer's backlog */
        };
    };
};

extern INTERNAL struct pool request_pool;

/* Called when the pool needs another slab, with how many requests the others have room for. That may be a leak. */
extern INTERNAL void (*request_on_growth)(size_t room);

/* Each function runs under the rules for frame handlers, and also for the library's own requests. */
struct p2p_observer {
    /* A receive has matched a message, and none of the data has been stored yet. */
    void (*matched)(struct request *request, struct envelope envelope, size_t size);
    /* A probe has taken a message out of the queue. */
    void (*claimed)(MPI_Message handle, struct envelope envelope);
    /* The user learns that a request is complete. */
    void (*reaped)(struct request *request);
};

enum p2p_observer_seat { P2P_OBSERVER_CHECK, P2P_OBSERVER_PROFILE, P2P_OBSERVER_SEATS };

/* NULL takes one away. Any of its functions may be NULL. */
void p2p_observe(enum p2p_observer_seat seat, const struct p2p_observer *observer);

extern INTERNAL bool p2p_is_observed;
COLD void p2p_show_match(struct request *request, struct envelope envelope, size_t size);
COLD void p2p_show_claim(MPI_Message handle, struct envelope envelope);
COLD void p2p_show_reaping(struct request *request);

enum { COMPLETION_LOG = 1024 };

/* What lets MPI_Waitany find a complete request without searching a long array. */
struct completions {
    size_t unreaped;     /* complete requests that have a handle */
    unsigned first, end; /* of `homes`, which is a ring that forgets its oldest entries */
    /* Never followed unless they point into an array that the user has just passed. */
    MPI_Request *homes[COMPLETION_LOG];
};

extern INTERNAL struct completions completions;

/* Makes the pool ready to give a request, or returns false. */
bool request_pool_refill(void);

/* Makes an active request with no handle, class or communicator, in memory of the caller's. */
static inline void request_init(struct request *request)
{
    request->class = NULL;
    request->state = REQUEST_ACTIVE;
    request->has_handle = request->is_cancelled = request->is_posted = request->is_given_up = false;
    request->error = MPI_SUCCESS;
    request->source = MPI_ANY_SOURCE;
    request->tag = MPI_ANY_TAG;
    request->bytes = 0;
    request->on_complete = NULL;
    request->owner = NULL;
    request->comm = NULL;
    request->call.function = current_call.function;
    request->call.site = current_call.site;
    request->type = NULL;
    request->peer_rank = MPI_UNDEFINED;
}

/* The same from the pool, or NULL without memory. */
static inline struct request *request_new_internal(void)
{
    if (UNLIKELY(!request_pool.current->free) && !request_pool_refill())
        return NULL;
    struct request *request = pool_take(&request_pool);

    request_init(request);
    return request;
}

/* Returns an active request with a handle and an empty status, or NULL without memory. */
static inline struct request *request_new(const struct request_class *class, struct comm *comm)
{
    struct request *request = request_new_internal();

    if (UNLIKELY(!request))
        return NULL;
    request->class = class;
    request->has_handle = true;
    request->comm = comm;
    if (comm)
        comm_retain(comm);
    return request;
}

static inline void request_release(struct request *request)
{
    request->has_handle = false;
    if (UNLIKELY(request->type))
        datatype_release(request->type);
    if (LIKELY(request->comm))
        comm_release(request->comm);
    pool_give(&request_pool, &request->item);
}

/* Frees a request that is not active, or was never started. Returns the error of its class's destroy(). */
static inline int request_free(struct request *request)
{
    int error = MPI_SUCCESS;

    completions.unreaped -= request->has_handle && request->state == REQUEST_COMPLETE;
    request->has_handle = false;
    if (request->class && request->class->destroy)
        error = request->class->destroy(request);
    request_release(request);
    return error;
}

/* Marks an active request complete, with its `error` and status as they stand. */
static inline void request_complete(struct request *request)
{
    request->state = REQUEST_COMPLETE;
    if (request->has_handle) {
        completions.unreaped++;
        completions.homes[completions.end++ % COMPLETION_LOG] = request->home;
    }
    if (request->on_complete)
        request->on_complete(request);
}

/* Frees the requests that are left when the runtime stops. */
void requests_stop(void);

/* Sends the current call's error to the handler that answers for this request, and returns it. */
COLD int request_blame(struct request *request, int error);

/* For a class's `cancel`: asking for it is no error, but has no effect. */
int cancel_nothing(struct request *request);

/* For a class's `cancel`. A correct program may have started an operation with a process that has meanwhile finished.
 */
static inline void cancel_if_given_up(struct request *request)
{
    if (request->is_given_up) {
        request->error = MPI_SUCCESS;
        request->is_cancelled = true;
    }
}

/* Whether a request is no longer active. */
bool request_has_ended(void *request);
extern INTERNAL const struct condition request_end;

/* Waits until the request is no longer active, and returns its error. */
int request_wait(struct request *request);

/* Has a request announce subject_at(`subject`) when it next completes. Returns false if `on_complete` is in use. */
bool request_announce_end(struct request *request, const void *subject);

void probes_start(void);

bool generalized_requests_are_pending(void);

/* Whether a cancelled send may yet complete without a frame, because its receiver leaves. */
bool cancellations_are_pending(void);

static inline MPI_Request request_handle(const struct request *request)
{
    return handle_of_id(pool_id(&request->item), OBJECT_REQUEST);
}

/* Stores the handle for the user. */
static inline void request_hand_out(struct request *request, MPI_Request *handle)
{
    request->home = handle;
    *handle = request_handle(request);
}

/* Returns NULL for a bad handle. */
static inline struct request *request_lookup(MPI_Request handle)
{
    uint64_t id = id_of_handle(handle, OBJECT_REQUEST);
    struct request *request = (struct request *)pool_at(&request_pool, (uint32_t)id, sizeof *request);

    /* One that is not in use has no handle either. */
    return LIKELY(request && request->item.id == id && request->has_handle) ? request : NULL;
}

static inline int request_find(MPI_Request handle, const char *argument, struct request **request)
{
    *request = request_lookup(handle);
    return LIKELY(*request) ? MPI_SUCCESS : error_nonzero(object_reject(handle, OBJECT_REQUEST, argument));
}

#endif
