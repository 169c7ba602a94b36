/* What a communicator can be asked and told without talking to another process. */
#include "lib/comm/comm.h"
#include "lib/core/attribute.h"
#include "lib/core/call.h"
#include "lib/core/text.h"

static int get_rank(MPI_Comm handle, int *rank)
{
    struct comm *comm;

    TRY(comm_find(handle, "comm", &comm));
    TRY(check_pointer(rank, "rank"));
    *rank = comm->rank;
    return MPI_SUCCESS;
}

enum side { LOCAL, REMOTE };

static int find_side(MPI_Comm handle, enum side side, struct group **group)
{
    struct comm *comm;

    TRY(side == REMOTE ? comm_find_inter(handle, "comm", &comm) : comm_find(handle, "comm", &comm));
    *group = side == REMOTE ? comm->remote : comm->group;
    return MPI_SUCCESS;
}

static int get_size(MPI_Comm handle, enum side side, int *size)
{
    struct group *group;

    TRY(find_side(handle, side, &group));
    TRY(check_pointer(size, "size"));
    *size = group->size;
    return MPI_SUCCESS;
}

static int get_group(MPI_Comm handle, enum side side, MPI_Group *result)
{
    struct group *group;

    TRY(find_side(handle, side, &group));
    TRY(check_pointer(result, "group"));
    *result = object_hand_out(&group->object);
    return MPI_SUCCESS;
}

static int test_inter(MPI_Comm handle, int *flag)
{
    struct comm *comm;

    TRY(comm_find(handle, "comm", &comm));
    TRY(check_pointer(flag, "flag"));
    *flag = comm_is_inter(comm);
    return MPI_SUCCESS;
}

static int relation_between(const struct comm *first, const struct comm *second)
{
    if (first == second)
        return MPI_IDENT;
    if (comm_is_inter(first) != comm_is_inter(second))
        return MPI_UNEQUAL;

    int local = group_compare(first->group, second->group);
    int remote = comm_is_inter(first) ? group_compare(first->remote, second->remote) : local;
    if (local == MPI_UNEQUAL || remote == MPI_UNEQUAL)
        return MPI_UNEQUAL;
    return local == MPI_IDENT && remote == MPI_IDENT ? MPI_CONGRUENT : MPI_SIMILAR;
}

static int compare(MPI_Comm comm1, MPI_Comm comm2, int *result)
{
    struct comm *first, *second;

    TRY(comm_find(comm1, "comm1", &first));
    TRY(comm_find(comm2, "comm2", &second));
    TRY(check_pointer(result, "result"));
    *result = relation_between(first, second);
    return MPI_SUCCESS;
}

static int set_name(MPI_Comm handle, const char *name)
{
    struct comm *comm;

    TRY(comm_find(handle, "comm", &comm));
    TRY(check_pointer(name, "comm_name"));
    return text_set_name(&comm->name, name);
}

static int get_name(MPI_Comm handle, char *name, int *length)
{
    const char *text = "MPI_COMM_NULL";
    struct comm *comm;

    if (handle != MPI_COMM_NULL) {
        TRY(comm_find(handle, "comm", &comm));
        text = comm->name ? comm->name : comm_is_predefined(comm) ? comm->origin : "";
    }
    return text_get_name(text, name, "comm_name", length);
}

/* The deprecated names of the five above. */

#include "api/comm/query.inc"
