/* Communicators, as the other chapters see them.
 *
 * Each process chooses the context on which it receives, so a message carries the context of its destination. Contexts
 * are even: point-to-point messages use the context itself, and collectives the odd number after it. */
#ifndef LIB_COMM_COMM_H
#define LIB_COMM_COMM_H

#include "lib/comm/group.h"

enum plane { PLANE_P2P, PLANE_COLLECTIVE };

struct comm {
    struct object object;
    int rank, size;       /* in the local group */
    int remote_size;      /* the ranks that a message may name; `size` in an intracommunicator */
    struct peer **peers;  /* the members of `remote` */
    struct group *group;  /* the local group */
    struct group *remote; /* the same as `group` in an intracommunicator */
    uint32_t context;
    uint32_t common_context; /* of every rank of `remote`, if `contexts` is NULL */
    uint32_t *contexts;      /* by rank of `remote` */
    struct comm *local;      /* an intercommunicator's private intracommunicator over its local group; else NULL */
    uint32_t collectives;    /* how many have been started: the next one's tag comes from it */
    struct session *session; /* NULL in the world model */
    struct bsend_buffer *bsend_buffer;
    struct topology *topology;
};

/* MPI_COMM_WORLD and MPI_COMM_SELF; NULL outside MPI_Init and MPI_Finalize. */
extern INTERNAL struct comm *predefined_comms[2];

/* Make and destroy those two. The first runs the moment the runtime is up, and sends nothing. */
int comm_start_world(void);
void comm_stop_world(void);

/* Returns NULL for a bad handle. */
static inline struct comm *comm_lookup(MPI_Comm handle)
{
    uintptr_t index = (uintptr_t)handle - (uintptr_t)MPI_COMM_WORLD;

    return LIKELY(index < 2) ? predefined_comms[index] : object_find(handle, OBJECT_COMM);
}

static inline int comm_find(MPI_Comm handle, const char *argument, struct comm **comm)
{
    *comm = comm_lookup(handle);
    return LIKELY(*comm) ? MPI_SUCCESS : error_nonzero(object_reject(handle, OBJECT_COMM, argument));
}

static inline bool comm_is_inter(const struct comm *comm)
{
    return comm->local != NULL;
}

/* The context on which `rank` receives. */
static inline uint32_t comm_context_at(const struct comm *comm, int rank)
{
    return comm->contexts ? comm->contexts[rank] : comm->common_context;
}

/* The user's name for it, or a description, for messages. Never empty. */
const char *comm_describe(const struct comm *comm);

/* Collective: a private communicator over the same groups, with no handle, attributes or topology. */
int comm_clone(struct comm *comm, struct comm **clone);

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
