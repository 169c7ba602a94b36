/* Finding this process's unfinished sends and receives, and what they refer to. */
#include "lib/comm/context.h"
#include "lib/comm/digest.h"
#include "lib/diagnosis/account.h"
#include "lib/p2p/protocol.h"
#include "progress/jobs/job.h"

const struct request *find_posted(bool (*fits)(const struct request *, void *), void *argument)
{
    const struct request *request = NULL;

    for (size_t bucket = 0; (request = match_next_posted(request, &bucket));)
        if (fits(request, argument))
            return request;
    return NULL;
}

const struct request *find_rendezvous_send(bool (*fits)(const struct request *, void *), void *argument)
{
    const struct request *request;
    uint64_t id;

    for (uint32_t index = 0; (request = rendezvous_next(&index, &id));)
        if (fits(request, argument))
            return request;
    return NULL;
}

const struct comm *next_comm(uint32_t *index)
{
    const struct id_table *table = &object_tables[OBJECT_COMM];
    const uint32_t predefined = COUNT_OF(predefined_comms);

    while (*index < predefined + table->size) {
        uint32_t i = (*index)++;
        const struct comm *comm = i < predefined ? predefined_comms[i] : id_table_at(table, i - predefined);

        if (comm && comm->remote && !comm->is_pending)
            return comm;
    }
    return NULL;
}

const struct comm *comm_of_context(uint32_t context)
{
    const struct comm *comm = comm_owning(context);

    return comm && comm->remote && !comm->is_pending ? comm : NULL;
}

/* An intercommunicator's collectives have steps within the local group. */
static const struct comm *carrier_of(const struct comm *comm, uint32_t context)
{
    return comm->local && context_is_of_local(context) ? comm->local : comm;
}

/* A send knows only the context of its receiver. */
static struct counterpart receiver_of(const struct route *route)
{
    uint32_t context = route->envelope.context;
    const struct comm *comm;

    for (uint32_t index = 0; (comm = next_comm(&index));) {
        const struct comm *carrier = carrier_of(comm, context);

        for (int rank = 0; rank < carrier->remote_size; rank++)
            if (comm_peer(carrier, rank) == route->peer &&
                context_base(comm_context_at(carrier, rank)) == context_base(context))
                return (struct counterpart){comm, rank, route->peer};
    }
    return (struct counterpart){NULL, MPI_UNDEFINED, route->peer};
}

struct counterpart counterpart_of(const struct route *route)
{
    if (route->peer)
        return receiver_of(route);

    const struct comm *comm = comm_of_context(route->envelope.context);
    const struct comm *carrier = comm ? carrier_of(comm, route->envelope.context) : NULL;
    int rank = route->envelope.source;

    return (struct counterpart){comm, rank,
                                carrier && rank >= 0 && rank < carrier->remote_size ? comm_peer(carrier, rank) : NULL};
}

int rank_in_job(const struct peer *peer)
{
    return peer && !peer_is_foreign(peer) ? (int)peer_name(peer).rank : NO_PEER;
}

/* A context belongs to one communicator of the process that chose it. */
static uint64_t identify_first_peer(const struct comm *comm)
{
    return comm->remote_size ? digest_peer(comm_context_at(comm, 0) / CONTEXT_STEP + 1, comm_peer(comm, 0)) : 0;
}

uint64_t comm_identity(const struct comm *comm)
{
    return identify_first_peer(comm) + (comm->local ? identify_first_peer(comm->local) : 0);
}
