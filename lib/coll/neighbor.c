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
    for (int index = 0; index < topology->indegree; index++)
        if (topology->sources[index ^ swap] != MPI_PROC_NULL)
            schedule_receive(schedule, topology->sources[index ^ swap], blocks_at(receive, index ^ swap));
    for (int index = 0; index < topology->outdegree; index++)
        if (topology->destinations[index] != MPI_PROC_NULL)
            schedule_send(schedule, topology->destinations[index], blocks_at(send, index));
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

#include "api/coll/neighbor.inc"
