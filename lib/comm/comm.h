/* Communicators, as the other chapters see them.
 *
 * Each process chooses the context on which it receives, so a message carries the context of its destination. Contexts
 * are multiples of four: point-to-point messages use the context itself and collectives the number after it, and
 * context.h says what the other two are for. */
#ifndef LIB_COMM_COMM_H
#define LIB_COMM_COMM_H

#include "lib/comm/group.h"

enum plane { PLANE_P2P, PLANE_COLLECTIVE };

/* A collective matches only one of its own form, so each form is a series with its own order. The last is for the
 * barriers of MPI_Finalize, which so cannot stand in for a call that a rank has left out. */
enum form { FORM_BLOCKING, FORM_NONBLOCKING, FORM_PERSISTENT, FORM_FINAL, FORM_COUNT };

/* How far a process has come in one series. */
struct series_position {
    uint32_t started;    /* the next one's tag comes from it */
    uint32_t root_given; /* `started` when the user last gave a root, which reports show */
    int root;
};

struct comm {
    struct object object;
    int rank, size;       /* in the local group */
    int remote_size;      /* the ranks that a message may name; `size` in an intracommunicator */
    char *first_peer;     /* of `remote` */
    ptrdiff_t stride;     /* in bytes, if `remote` is a range with a common context; else 0 */
    struct group *group;  /* the local group */
    struct group *remote; /* the same as `group` in an intracommunicator */
    uint32_t context;
    uint32_t common_context; /* of every rank of `remote`, if `contexts` is NULL */
    uint32_t *contexts;      /* by rank of `remote` */
    struct comm *local;      /* an intercommunicator's private intracommunicator over its local group; else NULL */
    struct series_position collectives[FORM_COUNT];
    uint32_t direct_exchanges; /* how many more blocking calls of Alltoallv will do without forwarding */
    uint32_t arena_due;        /* it tries for an arena only after this many blocking collectives */
    struct arena *arena;       /* see coll/arena.h; may be NULL */
    struct session *session;   /* NULL in the world model */
    struct list session_link;
    struct bsend_buffer *bsend_buffer;
    struct topology *topology;
    struct info *hints;
    char *name;            /* the user's; may be NULL */
    const char *origin;    /* what messages call it while it has no name */
    struct list link;      /* among the communicators that own a context */
    bool is_pending;       /* MPI_Comm_idup has given out the handle, and has not completed */
    bool is_disconnecting; /* MPI_Comm_disconnect has begun, so the other side may already have returned from it */
    struct list loss_link; /* see p2p/loss.h; empty if all members are of this job */
    bool is_broken;
    uint32_t checked_collectives; /* of all forms, under --check */
};

/* MPI_COMM_WORLD and MPI_COMM_SELF; NULL outside MPI_Init and MPI_Finalize. */
extern INTERNAL struct comm *predefined_comms[2];

/* What MPI_Comm_get_parent gives. It holds no reference: comm_close() sets it to NULL. */
extern INTERNAL struct comm *comm_of_parents;

/* Called when a communicator with an arena is destroyed. Whoever makes one sets it. */
extern INTERNAL void (*comm_close_arena)(struct arena *arena);

/* How the point-to-point chapter follows the life of each communicator. */
struct comm_observer {
    void (*grouped)(struct comm *comm);    /* it has been given its groups */
    void (*closing)(struct comm *comm);    /* the user's handle has gone; this may wait */
    void (*destroying)(struct comm *comm); /* perhaps before it had groups */
};

/* Before the first communicator is made. */
void comm_start(const struct comm_observer *observer);

/* Make and destroy the two predefined ones. The first runs the moment the runtime is up, and sends nothing. */
int comm_start_world(void);
void comm_stop_world(void);

/* The first step of MPI_Finalize: runs the delete functions of MPI_COMM_SELF's attributes, then MPI_COMM_WORLD's. */
int comm_delete_world_attributes(void);

/* Frees the communicators and groups that the user left in a session, or with NULL in the world model. */
void comm_stop_session(struct session *session);

/* The error for a handle that comm_lookup() did not find. */
COLD int comm_reject(MPI_Comm handle, const char *argument);

/* Returns NULL for a bad handle. */
static inline struct comm *comm_lookup(MPI_Comm handle)
{
    uintptr_t index = (uintptr_t)handle - (uintptr_t)MPI_COMM_WORLD;

    return LIKELY(index < 2) ? predefined_comms[index] : object_find(handle, OBJECT_COMM);
}

static inline int comm_find(MPI_Comm handle, const char *argument, struct comm **comm)
{
    *comm = comm_lookup(handle);
    return LIKELY(*comm) ? MPI_SUCCESS : error_nonzero(comm_reject(handle, argument));
}

static inline bool comm_is_inter(const struct comm *comm)
{
    return comm->local != NULL;
}

static inline bool comm_is_predefined(const struct comm *comm)
{
    return comm->object.handle == MPI_COMM_WORLD || comm->object.handle == MPI_COMM_SELF;
}

/* As comm_find(), for calls that take only one of the two kinds. */
int comm_find_intra(MPI_Comm handle, const char *argument, struct comm **comm);
int comm_find_inter(MPI_Comm handle, const char *argument, struct comm **comm);

/* The process that a message to `rank` goes to. */
static inline struct peer *comm_peer(const struct comm *comm, int rank)
{
    return LIKELY(comm->stride) ? (void *)(comm->first_peer + rank * comm->stride) : group_peer(comm->remote, rank);
}

/* The context on which `rank` receives. This asks what comm_peer() asks, so that a send tests only once. */
static inline uint32_t comm_context_at(const struct comm *comm, int rank)
{
    return LIKELY(comm->stride) || !comm->contexts ? comm->common_context : comm->contexts[rank];
}

/* Whether it is in a communicator, or a window's, that is not being disconnected. */
bool comms_connect_to(const struct peer *peer);

/* The owner of one of our contexts, or NULL. It may still be under construction. */
struct comm *comm_owning(uint32_t context);

/* The user's name for it, or a description, for messages. Never empty. */
const char *comm_describe(const struct comm *comm);

/* Makes a communicator with one reference and no context or groups yet, or returns NULL without memory. It has a
 * handle, which the user does not hold yet. `origin` is a literal such as "a communicator from MPI_Comm_split". */
struct comm *comm_new(const char *origin);

/* The same with no handle, on a context that it does not own. */
struct comm *comm_new_on_context(const char *origin, uint32_t context);

/* Gives a new communicator a context, instead of any that it has. Returns the ticket, which is `least` if possible. */
uint64_t comm_claim_context(struct comm *comm, uint64_t least);

/* Gives a new communicator its groups, which it retains. They are the same one for an intracommunicator. */
int comm_set_groups(struct comm *comm, struct group *group, struct group *remote);
void comm_set_group(struct comm *comm, struct group *group);

/* Records the context of one rank of `remote`. Call it for each rank in turn, starting with 0. */
int comm_set_context_at(struct comm *comm, int rank, uint32_t context);

/* Delivers what is in the attached buffer and takes back the user's handle. */
void comm_close(struct comm *comm);

/* Never waits or calls the user, so the last reference may be released anywhere. */
void comm_destroy(struct comm *comm);

static inline void comm_retain(struct comm *comm)
{
    comm->object.references++;
}

static inline void comm_release(struct comm *comm)
{
    if (UNLIKELY(--comm->object.references == 0))
        comm_destroy(comm);
}

#endif
