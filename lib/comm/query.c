/* What a communicator can be asked and told without talking to another process. */
#include "lib/comm/comm.h"
#include "lib/core/attribute.h"
#include "lib/core/call.h"
#include "lib/core/text.h"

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

#include "api/comm/query.inc"
