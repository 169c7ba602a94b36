/* Making an intercommunicator of two groups whose processes may never have met, because they are of different jobs.
 * Each group gathers its lineup, the leaders swap the lineups in whatever way they have, and each group meets the
 * other's. The collective steps fail on all of a group's processes or on none. */
#ifndef LIB_CONSTRUCT_INTRODUCE_H
#define LIB_CONSTRUCT_INTRODUCE_H

#include "lib/construct/construct.h"
#include "progress/jobs/job.h"

/* One process on a lineup. */
struct introduction {
    struct contact_address contact;
    uint64_t context;
};

/* An error on its way to another process. */
struct outcome {
    int32_t error_class;
    char text[MPI_MAX_ERROR_STRING / 2];
};

void outcome_of_error(int error, struct outcome *outcome);

/* `where` comes before the text. */
int error_of_outcome(const struct outcome *outcome, const char *where);

/* Collective over an intracommunicator. Returns `error`, or without one that of the first rank that has one. */
int share_error(struct comm *comm, int error);

/* Collective, after the offers were exchanged. `error` is this process's. The caller always frees `*lineup`. */
int lineup_gather(const struct construction *construction, int error, struct introduction **lineup);

/* Collective. Completes the construction's communicator with the remote group. Only the leader passes its lineup, or
 * the error that it had in getting it. */
int lineup_meet(const struct construction *construction, int leader, int error, const struct introduction *lineup,
                int size);

/* Gives the construction's communicator its parent's group and this remote one, whose contexts the caller sets. */
int construction_join(const struct construction *construction, struct group *remote);

#endif
