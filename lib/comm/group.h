/* Groups: ordered sets of peers. A group never changes, so communicators share them. One whose members
 * are evenly spaced ranks of this job is a range, and holds nothing for each. */
#ifndef LIB_COMM_GROUP_H
#define LIB_COMM_GROUP_H

#include "lib/core/error.h"
#include "lib/core/object.h"
#include "lib/pmi/rank_table.h"
#include "progress/jobs/job.h"

/* Where a group's members are. Nodes are numbered in the order of their first ranks. */
struct placement {
    struct rank_table nodes;  /* by rank */
    struct rank_table firsts; /* the first rank of each node */
    struct rank_table locals; /* the ranks of this node */
    bool is_in_blocks;        /* the ranks of each node are consecutive */
};

struct group {
    struct object object;
    int size;
    int rank;                /* of this process, or MPI_UNDEFINED */
    struct session *session; /* that it derives from; NULL in the world model */
    struct list session_link;
    bool has_foreign;      /* members of other jobs, which it holds */
    struct peer *first;    /* of a range, */
    ptrdiff_t stride;      /* and how far apart its members are; never 0 */
    struct peer **members; /* NULL in a range */
    struct peer **room;    /* for `members`, while a new group is still a range */
    int capacity;
    int *index;                  /* a hash table of ranks plus one, made by the first group_rank_of() that needs it */
    struct placement *placement; /* made by the first collective that needs it */
    struct hierarchy *hierarchies[3]; /* likewise, one of each kind */
};

static inline struct peer *group_peer(const struct group *group, int rank)
{
    return group->members ? group->members[rank] : group->first + rank * group->stride;
}

/* Returns a group with room for `capacity` members and none yet, or NULL without memory. It has one reference, and the
 * user has no handle to it. */
struct group *group_new(struct session *session, int capacity);

/* For a new group. */
void group_append(struct group *group, struct peer *peer);

static inline void group_append_all(struct group *group, const struct group *source)
{
    for (int rank = 0; rank < source->size; rank++)
        group_append(group, group_peer(source, rank));
}

/* Turns the caller's reference into a handle of the user's. Any group without members gives MPI_GROUP_EMPTY. */
MPI_Group group_give(struct group *group);

int group_find(MPI_Group handle, const char *argument, struct group **group);

/* Returns MPI_UNDEFINED for a peer that is no member. */
int group_rank_of(struct group *group, const struct peer *peer);

/* Returns MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL. */
int group_compare(const struct group *first, struct group *second);

/* The first returns its argument, and the second accepts NULL. */
struct group *group_retain(struct group *group);
void group_release(struct group *group);

/* As group_new(), with the whole job as its members, or this process alone. */
struct group *group_of_job(struct session *session);
struct group *group_of_self(struct session *session);

/* Accepts NULL. */
void placement_free(struct placement *placement);

/* Takes back the user's handles to the groups of a session, or with NULL of the world model. */
void group_stop_session(struct session *session);

/* Whether any group has a member of another job that passes the test. */
bool groups_have_foreign(bool (*test)(const struct peer *peer));

/* Before the peers go: groups may outlive them. */
void groups_release_foreign(void);

#endif
