/* Groups: ordered sets of peers. A group never changes, so communicators share them. */
#ifndef LIB_COMM_GROUP_H
#define LIB_COMM_GROUP_H

#include "lib/runtime/error.h"
#include "lib/runtime/object.h"
#include "progress/peer.h"

struct group {
    struct object object;
    int size;
    int rank;                /* of this process, or MPI_UNDEFINED */
    struct session *session; /* that it derives from; NULL in the world model */
    struct peer **members;
};

int group_find(MPI_Group handle, const char *argument, struct group **group);

/* Returns MPI_UNDEFINED for a peer that is no member. */
int group_rank_of(struct group *group, const struct peer *peer);

void group_retain(struct group *group);
void group_release(struct group *group);

/* Makes the user's handle to the whole job, or to this process alone. */
int group_of_job(struct session *session, MPI_Group *handle);
int group_of_self(struct session *session, MPI_Group *handle);

#endif
