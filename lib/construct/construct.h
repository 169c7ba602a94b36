/* How every communicator is made. Each process makes its own side first, with a context of its choice. Then all tell
 * each other an offer, in one allgather over the parent, and each works out the new groups by itself. If their contexts
 * differ they try for a common one, but never wait for another construction, so any number of threads may construct at
 * once. See agreement.h, which also takes the place of the allgather where the groups are known beforehand.
 *
 * A process with a bad argument still makes an offer, which says so. Then the call fails everywhere and nobody hangs.
 */
#ifndef LIB_CONSTRUCT_CONSTRUCT_H
#define LIB_CONSTRUCT_CONSTRUCT_H

#include "lib/comm/check.h"
#include "lib/comm/comm.h"
#include "lib/core/info.h"

/* What a constructor asks for. */
struct comm_spec {
    const char *origin; /* as for comm_new() */
    int error;          /* what this process found wrong with its arguments */
    int color, key;     /* as for MPI_Comm_split */
    bool splits_nodes;  /* processes on different nodes part, whatever their colors */

    /* Whether every process knows its new group by itself, which is so for all calls of a constructor or for none. The
     * color then says only whether this process is left out. */
    bool knows_group;
    struct group *group; /* NULL for the parent's; else a reference, which the construction takes over */

    /* Arguments that must be the same throughout a group: their names, and a value that stands for them. A process
     * that gives 0 is not compared. */
    const char *shared_arguments;
    uint32_t fingerprint;

    const struct info *hints;  /* read before anything waits */
    struct topology *topology; /* a reference, which the construction takes over */
};

/* Checks the two arguments that most constructors have, and notes any error in the spec. */
static inline void specify_output_and_info(struct comm_spec *spec, MPI_Comm *output, const char *argument,
                                           MPI_Info info)
{
    spec->error = clear_output(output, argument);
    if (spec->error == MPI_SUCCESS)
        spec->error = info_find(info, "info", &spec->hints);
}

/* For a constructor that keeps the first `size` ranks of an intracommunicator. */
int specify_first_ranks(struct comm_spec *spec, const struct comm *parent, int size);

struct offer {
    uint32_t context, fingerprint;
    int32_t error_class, color, key;
};

struct construction {
    struct comm_spec spec;
    struct comm *parent;
    struct comm *comm; /* the new one */
    uint64_t ticket;   /* of its context */
    struct offer own;
    struct offer *local, *remote; /* by rank in the parent's groups; one array for an intracommunicator */
};

/* All the steps below, for a new communicator that is a part of its parent. `*comm` is NULL for a process that is left
 * out. */
int construct(struct comm *parent, const struct comm_spec *spec, struct comm **comm);

/* The same, and gives the user the handle. `newcomm` may be NULL if the spec has an error. */
int construct_for_user(struct comm *parent, const struct comm_spec *spec, MPI_Comm *newcomm);

/* Makes the new communicator and this process's offer. On failure there is nothing to exchange or to end. */
int construction_begin(struct construction *construction, struct comm *parent, const struct comm_spec *spec);

/* Puts an error, if there is one, into the offer. Returns false if the offer should not be made: the error will end the
 * job, and the line that explains why must be this process's own. */
bool construction_offer_error(struct construction *construction, int error);

/* Gathers the offers. Returns the error of this process or of any other. */
int construction_exchange(struct construction *construction);

/* The errors for a rank that has failed, and for two that differ in the shared arguments. `side` is "" or "remote ". */
int construction_blame(int error_class, const char *side, int rank);
int construction_blame_pair(const struct comm_spec *spec, const char *side, int first, int second);

/* Sets the new groups and their contexts from the offers. `comm` becomes NULL for a process that is left out. */
int construction_select(struct construction *construction);

/* Frees the construction and returns `error`. `*comm` gets the new communicator, or NULL if there is an error. */
int construction_end(struct construction *construction, int error, struct comm **comm);

/* The same, and gives the user the handle. */
int construction_give(struct construction *construction, int error, MPI_Comm *newcomm);

/* Gathers `size` bytes from every process into `all`: the local group's, then any remote group's. */
int gather_from_both_groups(struct comm *comm, const void *own, void *all, size_t size);

static inline size_t ranks_in_both_groups(const struct comm *comm)
{
    return (size_t)comm->size + (comm_is_inter(comm) ? (size_t)comm->remote_size : 0);
}

/* An order of processes that is the same everywhere. */
static inline bool peer_comes_before(const struct peer *first, const struct peer *second)
{
    struct minimpi_name a = peer_name(first), b = peer_name(second);

    return a.job != b.job ? a.job < b.job : a.rank < b.rank;
}

/* Turns the caller's reference into the user's handle. For NULL it leaves `*handle` alone. */
static inline void comm_give(struct comm *comm, MPI_Comm *handle)
{
    if (comm) {
        comm->object.handles = 1;
        *handle = comm->object.handle;
    }
}

#endif
