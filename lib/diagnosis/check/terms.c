#include "lib/diagnosis/check/terms.h"

#include "lib/coll/op.h"
#include "lib/diagnosis/arguments.h"
#include "lib/diagnosis/check/contents.h"

#include <stdio.h>

static bool has_sound_root(const struct watched_call *call, const struct comm *comm)
{
    return (call->root >= 0 && call->root < comm->remote_size) ||
           (comm_is_inter(comm) && (call->root == MPI_ROOT || call->root == MPI_PROC_NULL));
}

static bool has_sound_buffers(const struct watched_call *call, const struct comm *comm)
{
    struct block block;

    for (const struct watched_buffer *buffer = call->buffers; buffer < call->buffers + call->buffer_count; buffer++) {
        int blocks = buffer_block_count(call, buffer, comm), count = buffer->counts.width ? blocks : MIN(blocks, 1);

        for (int i = 0; i < count && buffer_is_significant(call, buffer, comm); i++)
            if (!buffer_block(buffer, comm, i, &block))
                return false;
    }
    return true;
}

/* The address plays no part, and may be one that this rank's call ignores. */
static struct summary summary_of_block(const struct watched_buffer *buffer, int index)
{
    MPI_Count count =
        buffer->counts.width && buffer->counts.array ? watched_number(buffer->counts, index) : buffer->count;
    struct datatype *type = datatype_lookup(buffer->datatypes ? buffer->datatypes[index] : buffer->datatype);

    return type && count > 0 ? summary_of(type, (uint64_t)count * (uint64_t)type->size) : (struct summary){0};
}

static void compare_data(const struct summary *ours, struct spot *here, const char *our_verb,
                         const struct summary *theirs, const struct spot *there, const char *their_verb)
{
    enum likeness likeness = summaries_compare(ours, theirs);
    char our_text[SUMMARY_TEXT], their_text[SUMMARY_TEXT], who[32] = "it";

    if (likeness == SIGNATURES_MATCH)
        return;
    if (there)
        snprintf(who, sizeof who, "rank %d", there->rank);
    summary_describe(ours, our_text);
    summary_describe(theirs, their_text);
    if (likeness == SIGNATURES_DIFFER)
        finding(here, there, "it %s %s, but %s %s %s; the counts and datatypes must give the same type signature",
                our_verb, our_text, who, their_verb, their_text);
    note(NOTE_SIGNATURE, here, there, "it %s %s, but %s %s %s; " SIGNATURES_SHOULD_MATCH, our_verb, our_text, who,
         their_verb, their_text);
}

/* Where both buffers count here, this rank is one of its own senders. */
static void compare_own_block(const struct watched_call *call, const struct comm *comm, struct spot *spot)
{
    if (!buffer_is_significant(call, &call->buffers[0], comm) || !buffer_is_significant(call, &call->buffers[1], comm))
        return;
    struct summary sent = summary_of_block(&call->buffers[0], comm->rank);
    struct summary taken = summary_of_block(&call->buffers[1], comm->rank);

    compare_data(&sent, spot, "sends itself", &taken, NULL, "takes");
}

static void set_data(struct terms *terms, const struct watched_buffer *buffer)
{
    terms->has_data = true;
    terms->data = summary_of_block(buffer, 0);
}

/* The data is that of the first block that is not empty. */
static void set_counts(struct terms *terms, const struct watched_buffer *buffer, const struct comm *comm)
{
    const struct datatype *type = datatype_lookup(buffer->datatype);

    if (!type || !buffer->counts.array)
        return;
    terms->has_data = true;
    for (int i = 0; i < comm->size; i++) {
        terms->counts = hash_mix(terms->counts + 1, (uint64_t)watched_number(buffer->counts, i) * (uint64_t)type->size);
        if (terms->data.size == 0)
            terms->data = summary_of_block(buffer, i);
    }
}

static void add_intra_data(struct terms *terms, const struct watched_call *call, const struct comm *comm,
                           struct spot *spot)
{
    const struct watched_buffer *send = &call->buffers[0], *receive = &call->buffers[call->buffer_count - 1];

    switch (call->function->family) {
    case FAMILY_GATHER:
        set_data(terms, call_is_at_root(call, comm) ? receive : send);
        break;
    case FAMILY_SCATTER:
        set_data(terms, call_is_at_root(call, comm) ? send : receive);
        break;
    case FAMILY_ALLGATHER:
    case FAMILY_ALLTOALL:
        set_data(terms, receive);
        break;
    case FAMILY_ALLGATHERV:
    case FAMILY_REDUCE_SCATTER:
        set_counts(terms, receive, comm);
        break;
    case FAMILY_GATHERV:
    case FAMILY_SCATTERV:
    case FAMILY_ALLTOALLV:
    case FAMILY_ALLTOALLW:
        break;
    default:
        if (call->op || call->function->family == FAMILY_BCAST)
            set_data(terms, receive);
        return;
    }
    compare_own_block(call, comm, spot);
}

/* Between two groups, only these have one signature on every rank that takes part. */
static void add_inter_data(struct terms *terms, const struct watched_call *call)
{
    enum family family = call->function->family;

    if (family == FAMILY_BCAST || family == FAMILY_REDUCE || family == FAMILY_ALLREDUCE)
        set_data(terms, &call->buffers[0]);
}

static bool add_operation(struct terms *terms, MPI_Op handle)
{
    struct op *op;

    if (op_find(handle, "op", &op) != MPI_SUCCESS || op->operation == OP_REPLACE || op->operation == OP_NO_OP)
        return false;
    terms->operation = (uint8_t)op->operation;
    snprintf(terms->operation_name, sizeof terms->operation_name, "%s",
             op_is_predefined(op) ? op->name : "one of its own");
    return true;
}

struct terms terms_of(const struct watched_call *call, const struct comm *comm, struct spot *spot)
{
    struct terms terms = {.family = (uint16_t)call->function->family,
                          .manner = (uint8_t)call->function->manner,
                          .operation = NO_OPERATION,
                          .root = call->function->has_root && !comm_is_inter(comm) ? call->root : MPI_UNDEFINED,
                          .assertions = call->assertions & (MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED)};

    terms.is_sound = !call->function->has_root || has_sound_root(call, comm);
    if (!terms.is_sound || !call->function->is_collective || call->buffer_count == 0 ||
        (call->function->has_root && call->root == MPI_PROC_NULL))
        return terms;
    terms.is_sound = has_sound_buffers(call, comm) && (!call->op || add_operation(&terms, call->op));
    if (terms.is_sound && comm_is_inter(comm))
        add_inter_data(&terms, call);
    else if (terms.is_sound)
        add_intra_data(&terms, call, comm, spot);
    return terms;
}

bool terms_have_exchange(const struct watched_call *call, const struct comm *comm, int from, int to)
{
    enum family family = call->function->family;

    if (comm_is_inter(comm) || from == to)
        return false;
    if (family == FAMILY_GATHERV || family == FAMILY_SCATTERV)
        return to == call->root;
    return (family == FAMILY_ALLTOALLV || family == FAMILY_ALLTOALLW) && to < from;
}

struct exchange_terms terms_of_exchange(const struct watched_call *call, const struct comm *comm, int rank)
{
    const struct watched_buffer *send = &call->buffers[0], *receive = &call->buffers[1];
    enum family family = call->function->family;
    bool is_root = call_is_at_root(call, comm);
    struct exchange_terms exchange = {0};

    if (family != (is_root ? FAMILY_GATHERV : FAMILY_SCATTERV))
        exchange.sent = summary_of_block(send->address == MPI_IN_PLACE ? receive : send, rank);
    if (family != (is_root ? FAMILY_SCATTERV : FAMILY_GATHERV))
        exchange.taken = summary_of_block(receive, rank);
    return exchange;
}

static void compare_calls(const struct terms *ours, const struct spot *here, const struct terms *theirs,
                          const struct spot *there, const char *where)
{
    if (ours->family != theirs->family)
        finding(
            here, there,
            "rank %d calls %s at this point on %s; all ranks must make the same collective calls, in the same order",
            there->rank, there->function, where);
    if (ours->manner != theirs->manner)
        finding(here, there,
                "rank %d calls %s at this point on %s; blocking, nonblocking and persistent collectives do not match "
                "each other, so use one form on all ranks",
                there->rank, there->function, where);
}

void terms_compare(const struct terms *ours, struct spot *here, const struct terms *theirs, const struct spot *there,
                   const char *where)
{
    int odd_assertions = ours->assertions ^ theirs->assertions;

    compare_calls(ours, here, theirs, there, where);
    if (!ours->is_sound || !theirs->is_sound)
        return;
    if (ours->root != theirs->root)
        finding(here, there, "root is %d, but %d on rank %d; all ranks of %s must give the same root", ours->root,
                theirs->root, there->rank, where);
    if (ours->operation != theirs->operation && ours->operation != NO_OPERATION && theirs->operation != NO_OPERATION)
        finding(here, there, "op is %s, but rank %d gives %.15s; all ranks of %s must give the same operation",
                ours->operation_name, there->rank, theirs->operation_name, where);
    if (odd_assertions)
        finding(here, there, "only one of this rank and rank %d asserts %s; all ranks must give it, or none",
                there->rank, odd_assertions & MPI_MODE_NOPRECEDE ? "MPI_MODE_NOPRECEDE" : "MPI_MODE_NOSUCCEED");
    if (!ours->has_data || !theirs->has_data)
        return;
    compare_data(&ours->data, here, "gives", &theirs->data, there, "gives");
    if (ours->counts != theirs->counts)
        finding(here, there, "recvcounts differs from rank %d's; all ranks of %s must give the same amounts",
                there->rank, where);
}

void exchanges_compare(const struct exchange_terms *ours, struct spot *here, const struct exchange_terms *theirs,
                       const struct spot *there)
{
    compare_data(&ours->taken, here, "takes", &theirs->sent, there, "sends it");
    compare_data(&ours->sent, here, "sends", &theirs->taken, there, "takes from it");
}
