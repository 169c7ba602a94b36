/* The one request type. A class says what is particular to a kind of operation.
 *
 * A request with a handle comes from request_new() and belongs to the user until a Wait or Test call or
 * MPI_Request_free. One without, from request_new_internal(), belongs to the code that made it. */
#ifndef LIB_P2P_REQUEST_H
#define LIB_P2P_REQUEST_H

#include "lib/comm/comm.h"
#include "lib/datatype/cursor.h"
#include "lib/runtime/call.h"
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

struct request {
    struct pool_item item;
    const struct request_class *class;
    uint8_t state; /* enum request_state */
    bool has_handle;
    bool is_cancelled;
    uint8_t mode; /* a send's enum send_mode */
    int error;
    int source, tag; /* the status */
    size_t bytes;
    /* Called when it completes, under the rules for frame handlers. It may free the request. */
    void (*on_complete)(struct request *request);
    union {
        void *owner;       /* without a handle: for on_complete */
        MPI_Request *home; /* with one: where the user was last seen to keep it */
    };
    struct comm *comm; /* a reference; may be NULL */
    struct call call;  /* that made it */
    void *data;        /* for classes outside point-to-point */

    /* A send or a receive. */
    struct cursor cursor;
    struct route route; /* a receive has the pattern that it asks for, and no peer */
    union {
        struct {
            struct keyed_node node;
            uint64_t order;
        } posted;
        struct outgoing outgoing;
    };
    struct rendezvous *rendezvous;
    bool is_posted;
    int peer_rank; /* the user's dest or source, for reports */
};

extern INTERNAL struct pool request_pool;

/* Returns an active request with a handle and an empty status, or NULL without memory. */
struct request *request_new(const struct request_class *class, struct comm *comm);

/* Returns an active request with no handle, class or communicator, or NULL without memory. */
struct request *request_new_internal(void);

/* Frees a request that is not active. Returns the error of its class's destroy(). */
int request_free(struct request *request);

/* Marks an active request complete, with its `error` and status as they stand. */
void request_complete(struct request *request);

/* Waits until the request is no longer active, and returns its error. */
int request_wait(struct request *request);

static inline MPI_Request request_handle(const struct request *request)
{
    return handle_of_id(pool_id(&request->item), OBJECT_REQUEST);
}

/* Returns NULL for a bad handle. */
static inline struct request *request_lookup(MPI_Request handle)
{
    struct request *request = pool_find(&request_pool, id_of_handle(handle, OBJECT_REQUEST));

    return LIKELY(request && request->has_handle) ? request : NULL;
}

#endif
