/* The neighbourhood collectives. */
#include "lib/coll/algorithms.h"

#include "lib/coll/aliasing.h"
#include "lib/comm/topology.h"

/* Everything is posted at once: in an arbitrary graph, ranks that waited between batches could wait for each other. */
static void exchange_with_neighbors(struct schedule *schedule, const struct blocks *send, const struct blocks *receive)
{
    const struct topology *topology = schedule->comm->topology;
    /* In a periodic dimension of one or two ranks both neighbours are the same rank. It sends downwards first, and that
     * message arrives from above. */
    int swap = topology_is_cartesian(topology) ? 1 : 0;

    schedule->allows_short = true;
    for (int index = 0; index < topology->outdegree; index++)
        if (topology->destinations[index] != MPI_PROC_NULL)
            schedule_send(schedule, topology->destinations[index], blocks_at(send, index));
    for (int index = 0; index < topology->indegree; index++)
        if (topology->sources[index ^ swap] != MPI_PROC_NULL)
            schedule_receive(schedule, topology->sources[index ^ swap], blocks_at(receive, index ^ swap));
    schedule_wait(schedule);
}

static int open_sources(struct schedule *schedule, struct buffer receive, struct blocks *blocks)
{
    if (!schedule->comm->topology)
        return ERROR(MPI_ERR_TOPOLOGY, "comm is %s, which has no topology", comm_describe(schedule->comm));
    return blocks_open(schedule, receive, schedule->comm->topology->indegree, blocks);
}

static int neighbor_allgather(struct schedule *schedule, struct buffer send, struct buffer receive)
{
    struct blocks from = blocks_repeating(NO_DATA), to;

    schedule_set_kind(schedule, COLLECTIVE_NEIGHBOR_ALLGATHER);
    TRY(open_sources(schedule, receive, &to));
    if (schedule->comm->topology->outdegree > 0)
        TRY(buffer_open(schedule, send, &from.whole));
    if (UNLIKELY(send.address == receive.address || cursors_overlap(from.whole, to.whole)))
        TRY(snapshot_overwritten(schedule, &from, 1, &to, schedule->comm->topology->indegree));
    exchange_with_neighbors(schedule, &from, &to);
    return MPI_SUCCESS;
}

static int neighbor_alltoall(struct schedule *schedule, struct buffer send, struct buffer receive)
{
    struct blocks from, to;

    schedule_set_kind(schedule, COLLECTIVE_NEIGHBOR_ALLTOALL);
    TRY(open_sources(schedule, receive, &to));
    const struct topology *topology = schedule->comm->topology;

    TRY(blocks_open(schedule, send, topology->outdegree, &from));
    if (UNLIKELY(send.address == receive.address))
        TRY(snapshot_overwritten(schedule, &from, topology->outdegree, &to, topology->indegree));
    else if (UNLIKELY(cursors_overlap(from.whole, to.whole)))
        return overlap_reject(from.whole, send.names, to.whole, receive.names, "use separate memory");
    exchange_with_neighbors(schedule, &from, &to);
    return MPI_SUCCESS;
}

API(MPI_Neighbor_allgather, const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
    MPI_Datatype recvtype, MPI_Comm comm)
{
    return BLOCKING(
        comm, neighbor_allgather(schedule, BUFFER(sendbuf, sendcount, sendtype), BUFFER(recvbuf, recvcount, recvtype)));
}

API(MPI_Neighbor_allgather_c, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
    MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    return BLOCKING(
        comm, neighbor_allgather(schedule, BUFFER(sendbuf, sendcount, sendtype), BUFFER(recvbuf, recvcount, recvtype)));
}

API(MPI_Ineighbor_allgather, const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
    MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request)
{
    return NONBLOCKING(
        comm, request,
        neighbor_allgather(schedule, BUFFER(sendbuf, sendcount, sendtype), BUFFER(recvbuf, recvcount, recvtype)));
}

API(MPI_Ineighbor_allgather_c, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
    MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request)
{
    return NONBLOCKING(
        comm, request,
        neighbor_allgather(schedule, BUFFER(sendbuf, sendcount, sendtype), BUFFER(recvbuf, recvcount, recvtype)));
}

API(MPI_Neighbor_allgather_init, const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
    int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return PERSISTENT(
        comm, info, request,
        neighbor_allgather(schedule, BUFFER(sendbuf, sendcount, sendtype), BUFFER(recvbuf, recvcount, recvtype)));
}

API(MPI_Neighbor_allgather_init_c, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
    MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return PERSISTENT(
        comm, info, request,
        neighbor_allgather(schedule, BUFFER(sendbuf, sendcount, sendtype), BUFFER(recvbuf, recvcount, recvtype)));
}

API(MPI_Neighbor_allgatherv, const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
    const int recvcounts[], const int displs[], MPI_Datatype recvtype, MPI_Comm comm)
{
    return BLOCKING(comm, neighbor_allgather(schedule, BUFFER(sendbuf, sendcount, sendtype),
                                             BUFFER_V(recvbuf, recvcounts, displs, recvtype)));
}

API(MPI_Neighbor_allgatherv_c, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
    const MPI_Count recvcounts[], const MPI_Aint displs[], MPI_Datatype recvtype, MPI_Comm comm)
{
    return BLOCKING(comm, neighbor_allgather(schedule, BUFFER(sendbuf, sendcount, sendtype),
                                             BUFFER_V(recvbuf, recvcounts, displs, recvtype)));
}

API(MPI_Ineighbor_allgatherv, const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
    const int recvcounts[], const int displs[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request)
{
    return NONBLOCKING(comm, request,
                       neighbor_allgather(schedule, BUFFER(sendbuf, sendcount, sendtype),
                                          BUFFER_V(recvbuf, recvcounts, displs, recvtype)));
}

API(MPI_Ineighbor_allgatherv_c, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
    const MPI_Count recvcounts[], const MPI_Aint displs[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request)
{
    return NONBLOCKING(comm, request,
                       neighbor_allgather(schedule, BUFFER(sendbuf, sendcount, sendtype),
                                          BUFFER_V(recvbuf, recvcounts, displs, recvtype)));
}

API(MPI_Neighbor_allgatherv_init, const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
    const int recvcounts[], const int displs[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
    MPI_Request *request)
{
    return PERSISTENT(comm, info, request,
                      neighbor_allgather(schedule, BUFFER(sendbuf, sendcount, sendtype),
                                         BUFFER_V(recvbuf, recvcounts, displs, recvtype)));
}

API(MPI_Neighbor_allgatherv_init_c, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
    const MPI_Count recvcounts[], const MPI_Aint displs[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
    MPI_Request *request)
{
    return PERSISTENT(comm, info, request,
                      neighbor_allgather(schedule, BUFFER(sendbuf, sendcount, sendtype),
                                         BUFFER_V(recvbuf, recvcounts, displs, recvtype)));
}

API(MPI_Neighbor_alltoall, const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
    MPI_Datatype recvtype, MPI_Comm comm)
{
    return BLOCKING(
        comm, neighbor_alltoall(schedule, BUFFER(sendbuf, sendcount, sendtype), BUFFER(recvbuf, recvcount, recvtype)));
}

API(MPI_Neighbor_alltoall_c, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
    MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    return BLOCKING(
        comm, neighbor_alltoall(schedule, BUFFER(sendbuf, sendcount, sendtype), BUFFER(recvbuf, recvcount, recvtype)));
}

API(MPI_Ineighbor_alltoall, const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
    MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request)
{
    return NONBLOCKING(
        comm, request,
        neighbor_alltoall(schedule, BUFFER(sendbuf, sendcount, sendtype), BUFFER(recvbuf, recvcount, recvtype)));
}

API(MPI_Ineighbor_alltoall_c, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
    MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request)
{
    return NONBLOCKING(
        comm, request,
        neighbor_alltoall(schedule, BUFFER(sendbuf, sendcount, sendtype), BUFFER(recvbuf, recvcount, recvtype)));
}

API(MPI_Neighbor_alltoall_init, const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
    MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return PERSISTENT(
        comm, info, request,
        neighbor_alltoall(schedule, BUFFER(sendbuf, sendcount, sendtype), BUFFER(recvbuf, recvcount, recvtype)));
}

API(MPI_Neighbor_alltoall_init_c, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
    MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return PERSISTENT(
        comm, info, request,
        neighbor_alltoall(schedule, BUFFER(sendbuf, sendcount, sendtype), BUFFER(recvbuf, recvcount, recvtype)));
}

API(MPI_Neighbor_alltoallv, const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype,
    void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm)
{
    return BLOCKING(comm, neighbor_alltoall(schedule, BUFFER_V(sendbuf, sendcounts, sdispls, sendtype),
                                            BUFFER_V(recvbuf, recvcounts, rdispls, recvtype)));
}

API(MPI_Neighbor_alltoallv_c, const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
    MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint rdispls[], MPI_Datatype recvtype,
    MPI_Comm comm)
{
    return BLOCKING(comm, neighbor_alltoall(schedule, BUFFER_V(sendbuf, sendcounts, sdispls, sendtype),
                                            BUFFER_V(recvbuf, recvcounts, rdispls, recvtype)));
}

API(MPI_Ineighbor_alltoallv, const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype,
    void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm,
    MPI_Request *request)
{
    return NONBLOCKING(comm, request,
                       neighbor_alltoall(schedule, BUFFER_V(sendbuf, sendcounts, sdispls, sendtype),
                                         BUFFER_V(recvbuf, recvcounts, rdispls, recvtype)));
}

API(MPI_Ineighbor_alltoallv_c, const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
    MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint rdispls[], MPI_Datatype recvtype,
    MPI_Comm comm, MPI_Request *request)
{
    return NONBLOCKING(comm, request,
                       neighbor_alltoall(schedule, BUFFER_V(sendbuf, sendcounts, sdispls, sendtype),
                                         BUFFER_V(recvbuf, recvcounts, rdispls, recvtype)));
}

API(MPI_Neighbor_alltoallv_init, const void *sendbuf, const int sendcounts[], const int sdispls[],
    MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype,
    MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return PERSISTENT(comm, info, request,
                      neighbor_alltoall(schedule, BUFFER_V(sendbuf, sendcounts, sdispls, sendtype),
                                        BUFFER_V(recvbuf, recvcounts, rdispls, recvtype)));
}

API(MPI_Neighbor_alltoallv_init_c, const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
    MPI_Datatype sendtype, void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint rdispls[], MPI_Datatype recvtype,
    MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return PERSISTENT(comm, info, request,
                      neighbor_alltoall(schedule, BUFFER_V(sendbuf, sendcounts, sdispls, sendtype),
                                        BUFFER_V(recvbuf, recvcounts, rdispls, recvtype)));
}

API(MPI_Neighbor_alltoallw, const void *sendbuf, const int sendcounts[], const MPI_Aint sdispls[],
    const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[], const MPI_Aint rdispls[],
    const MPI_Datatype recvtypes[], MPI_Comm comm)
{
    return BLOCKING(comm, neighbor_alltoall(schedule, BUFFER_W(sendbuf, sendcounts, sdispls, sendtypes),
                                            BUFFER_W(recvbuf, recvcounts, rdispls, recvtypes)));
}

API(MPI_Neighbor_alltoallw_c, const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
    const MPI_Datatype sendtypes[], void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint rdispls[],
    const MPI_Datatype recvtypes[], MPI_Comm comm)
{
    return BLOCKING(comm, neighbor_alltoall(schedule, BUFFER_W(sendbuf, sendcounts, sdispls, sendtypes),
                                            BUFFER_W(recvbuf, recvcounts, rdispls, recvtypes)));
}

API(MPI_Ineighbor_alltoallw, const void *sendbuf, const int sendcounts[], const MPI_Aint sdispls[],
    const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[], const MPI_Aint rdispls[],
    const MPI_Datatype recvtypes[], MPI_Comm comm, MPI_Request *request)
{
    return NONBLOCKING(comm, request,
                       neighbor_alltoall(schedule, BUFFER_W(sendbuf, sendcounts, sdispls, sendtypes),
                                         BUFFER_W(recvbuf, recvcounts, rdispls, recvtypes)));
}

API(MPI_Ineighbor_alltoallw_c, const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
    const MPI_Datatype sendtypes[], void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint rdispls[],
    const MPI_Datatype recvtypes[], MPI_Comm comm, MPI_Request *request)
{
    return NONBLOCKING(comm, request,
                       neighbor_alltoall(schedule, BUFFER_W(sendbuf, sendcounts, sdispls, sendtypes),
                                         BUFFER_W(recvbuf, recvcounts, rdispls, recvtypes)));
}

API(MPI_Neighbor_alltoallw_init, const void *sendbuf, const int sendcounts[], const MPI_Aint sdispls[],
    const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[], const MPI_Aint rdispls[],
    const MPI_Datatype recvtypes[], MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return PERSISTENT(comm, info, request,
                      neighbor_alltoall(schedule, BUFFER_W(sendbuf, sendcounts, sdispls, sendtypes),
                                        BUFFER_W(recvbuf, recvcounts, rdispls, recvtypes)));
}

API(MPI_Neighbor_alltoallw_init_c, const void *sendbuf, const MPI_Count sendcounts[], const MPI_Aint sdispls[],
    const MPI_Datatype sendtypes[], void *recvbuf, const MPI_Count recvcounts[], const MPI_Aint rdispls[],
    const MPI_Datatype recvtypes[], MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return PERSISTENT(comm, info, request,
                      neighbor_alltoall(schedule, BUFFER_W(sendbuf, sendcounts, sdispls, sendtypes),
                                        BUFFER_W(recvbuf, recvcounts, rdispls, recvtypes)));
}
