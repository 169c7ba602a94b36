#include "lib/construct/introduce.h"

#include "lib/coll/coll.h"
#include "lib/comm/context.h"
#include "progress/start.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void outcome_of_error(int error, struct outcome *outcome)
{
    *outcome = (struct outcome){.error_class = error_class_of(error)};
    if (error != MPI_SUCCESS)
        snprintf(outcome->text, sizeof outcome->text, "%s", error_cause(error));
}

int error_of_outcome(const struct outcome *outcome, const char *where)
{
    if (outcome->error_class == MPI_SUCCESS)
        return MPI_SUCCESS;
    return ERROR(outcome->error_class, "%s%.*s", where, (int)sizeof outcome->text, outcome->text);
}

int share_error(struct comm *comm, int error)
{
    int first = error != MPI_SUCCESS ? comm->rank : comm->size;
    struct outcome outcome;
    char where[32];

    TRY(coll_allreduce(comm, MPI_IN_PLACE, &first, 1, MPI_MIN));
    if (first == comm->size)
        return error;
    outcome_of_error(error, &outcome);
    TRY(coll_bcast(comm, &outcome, sizeof outcome, first));
    TRY(error);
    snprintf(where, sizeof where, "at rank %d: ", first);
    return error_of_outcome(&outcome, where);
}

int lineup_gather(const struct construction *construction, int error, struct introduction **lineup)
{
    struct comm *parent = construction->parent;
    struct introduction own = {.context = construction->own.context};

    *lineup = malloc((size_t)parent->size * sizeof own);
    if (error == MPI_SUCCESS && !*lineup)
        error = ERROR_NO_MEMORY();
    if (error == MPI_SUCCESS && !contact_make(&own.contact))
        error = ERROR_OF_CAUSE(progress_problem());
    TRY(share_error(parent, error));
    return coll_allgather(parent, &own, *lineup, sizeof own);
}

int construction_join(const struct construction *construction, struct group *remote)
{
    struct comm *comm = construction->comm;
    struct group *local = construction->parent->group;

    for (int rank = 0; rank < remote->size; rank++)
        if (group_rank_of(local, group_peer(remote, rank)) != MPI_UNDEFINED)
            return ERROR(MPI_ERR_COMM, "the groups must be disjoint, but local rank %d is also remote rank %d",
                         group_rank_of(local, group_peer(remote, rank)), rank);
    TRY(comm_set_groups(comm, local, remote));
    for (int rank = 0; rank < local->size; rank++)
        TRY(comm_set_context_at(comm->local, rank, construction->local[rank].context + CONTEXT_OF_LOCAL));
    return MPI_SUCCESS;
}

/* The remote group, in the forms that the steps need. */
struct strangers {
    int size;
    struct introduction *lineup;
    struct contact_address *contacts;
    struct peer **peers;
    struct group *group;
};

static int meet(const struct construction *construction, const struct strangers *strangers)
{
    for (int rank = 0; rank < strangers->size; rank++)
        strangers->contacts[rank] = strangers->lineup[rank].contact;
    if (!contacts_meet(strangers->contacts, (size_t)strangers->size, strangers->peers))
        return ERROR_OF_CAUSE(progress_problem());
    for (int rank = 0; rank < strangers->size; rank++) {
        group_append(strangers->group, strangers->peers[rank]);
        peer_release(strangers->peers[rank]);
    }
    TRY(construction_join(construction, strangers->group));
    for (int rank = 0; rank < strangers->size; rank++)
        TRY(comm_set_context_at(construction->comm, rank, (uint32_t)strangers->lineup[rank].context));
    return MPI_SUCCESS;
}

static int spread_and_meet(const struct construction *construction, int leader, const struct introduction *lineup,
                           const struct strangers *strangers)
{
    struct comm *parent = construction->parent;
    size_t bytes = (size_t)strangers->size * sizeof *lineup;
    bool has_room = strangers->lineup && strangers->contacts && strangers->peers && strangers->group;

    TRY(share_error(parent, has_room ? MPI_SUCCESS : ERROR_NO_MEMORY()));
    if (parent->rank == leader)
        memcpy(strangers->lineup, lineup, bytes);
    TRY(coll_bcast(parent, strangers->lineup, bytes, leader));
    return share_error(parent, meet(construction, strangers));
}

int lineup_meet(const struct construction *construction, int leader, int error, const struct introduction *lineup,
                int size)
{
    TRY(share_error(construction->parent, error));
    TRY(coll_bcast(construction->parent, &size, sizeof size, leader));

    struct strangers strangers = {
        size, malloc((size_t)size * sizeof *lineup), malloc((size_t)size * sizeof(struct contact_address)),
        malloc((size_t)size * sizeof(struct peer *)), group_new(construction->parent->group->session, size)};
    error = spread_and_meet(construction, leader, lineup, &strangers);
    free(strangers.lineup);
    free(strangers.contacts);
    free(strangers.peers);
    group_release(strangers.group);
    return error;
}
