#include "lib/p2p/arguments.h"

const struct argument_names send_names = {{"buf", "count", "datatype"}, "dest", "tag"};
const struct argument_names receive_names = {{"buf", "count", "datatype"}, "source", "tag"};

int reject_rank(const struct comm *comm, int rank, const char *argument)
{
    if (rank == MPI_ANY_SOURCE)
        return ERROR(MPI_ERR_RANK, "%s is %d (MPI_ANY_SOURCE), but must name one rank", argument, rank);
    return ERROR(MPI_ERR_RANK, "%s is %d, but %s%s has only ranks 0 to %d", argument, rank,
                 comm_is_inter(comm) ? "the remote group of " : "", comm_describe(comm), comm->remote_size - 1);
}

int reject_tag(int tag, const char *argument, bool is_receive)
{
    return ERROR(MPI_ERR_TAG, "%s is %d%s, but must be 0 or more%s", argument, tag,
                 tag == MPI_ANY_TAG ? " (MPI_ANY_TAG)" : "", is_receive ? ", or MPI_ANY_TAG" : "");
}
