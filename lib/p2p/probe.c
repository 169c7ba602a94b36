/* Probes, and the receives of messages that a probe has matched. */
#include "lib/core/status.h"
#include "lib/p2p/arguments.h"

#include <stdlib.h>

struct message {
    struct object object;
    struct unexpected *unexpected; /* out of the matcher's queue */
    struct comm *comm;             /* a reference */
    struct keyed_node node;        /* if it is an RTS */
};

static struct keyed_queue claimed_rts;

struct unexpected *probe_find_claimed(struct queue_key rts)
{
    struct keyed_node *node = *keyed_queue_place(&claimed_rts, rts);

    return node ? CONTAINER_OF(node, struct message, node)->unexpected : NULL;
}

struct lookout {
    struct envelope pattern;  /* first: see WAIT_PROBE */
    struct unexpected *found; /* valid until the lock is released */
    bool has_subscribed;
};

static inline struct unexpected *find(struct envelope pattern)
{
    return list_is_empty(&matcher.arrival_order) ? NULL : match_find_unexpected(pattern);
}

static bool has_answer(void *argument)
{
    struct lookout *lookout = argument;

    lookout->found = find(lookout->pattern);
    return lookout->found || (losses_matter() && receive_is_hopeless(lookout->pattern));
}

static bool subscribe(void *argument, unsigned asked, struct queue_key *subject)
{
    struct lookout *lookout = argument;

    (void)asked;
    matcher.sleeping_probes += !lookout->has_subscribed;
    lookout->has_subscribed = true;
    *subject = key_of(lookout->pattern);
    return true;
}

void probes_start(void)
{
    keyed_queue_init(&claimed_rts);
}

void probes_stop(void)
{
    keyed_queue_clear(&claimed_rts);
}

static struct unexpected *await_message(struct envelope pattern)
{
    static const struct condition answer = {WAIT_PROBE, has_answer, subscribe};
    struct lookout lookout = {pattern, NULL, false};

    condition_wait(&answer, &lookout);
    matcher.sleeping_probes -= lookout.has_subscribed;
    return lookout.found;
}

/* An arrival that gets the memory of the newest message, which another thread took, is found by the next call. */
static struct unexpected *test_for_message(struct envelope pattern)
{
    const struct list *newest = matcher.arrival_order.previous;
    struct unexpected *message = find(pattern);

    if (message)
        return message;
    progress_test();
    return matcher.arrival_order.previous == newest ? NULL : find(pattern);
}

static int claim(struct unexpected *unexpected, struct comm *comm, MPI_Message *handle)
{
    struct message *message = object_new(sizeof *message, OBJECT_MESSAGE);

    if (!message)
        return ERROR_NO_MEMORY();
    match_remove_unexpected(unexpected);
    if (unexpected->rts.sender)
        keyed_queue_add(&claimed_rts, key_of_rts(unexpected->peer, unexpected->rts.sender), &message->node);
    message->unexpected = unexpected;
    message->comm = comm;
    comm_retain(comm);
    *handle = message->object.handle;
    if (UNLIKELY(p2p_is_observed))
        p2p_show_claim(*handle, envelope_of(unexpected));
    return MPI_SUCCESS;
}

/* Without a `handle` the message stays in the queue. */
static int probe(int source, int tag, MPI_Comm comm, bool blocks, int *flag, MPI_Message *handle, MPI_Status *status)
{
    struct operation probe;

    TRY(check_pattern(source, tag, comm, &receive_names, &probe));
    TRY(check_pointer(flag, "flag"));
    *flag = true;
    if (source == MPI_PROC_NULL) {
        status_set(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
        if (handle)
            *handle = MPI_MESSAGE_NO_PROC;
        return MPI_SUCCESS;
    }
    struct unexpected *message = blocks ? await_message(probe.route.envelope) : test_for_message(probe.route.envelope);
    if (!message) {
        *flag = false;
        if (handle)
            *handle = MPI_MESSAGE_NULL;
        /* A correct program may go on asking after a process that has finished. */
        return blocks || probe.comm->is_broken ? loss_error_of_comm(call_name(current_call), probe.comm) : MPI_SUCCESS;
    }
    status_set(status, envelope_of(message).source, envelope_of(message).tag, message->size);
    return handle ? claim(message, probe.comm, handle) : MPI_SUCCESS;
}

/* Returns what it held. */
static struct unexpected *destroy(struct message *message)
{
    struct unexpected *unexpected = message->unexpected;

    if (unexpected->rts.sender)
        keyed_queue_remove(&claimed_rts, &message->node);
    comm_release(message->comm);
    object_unregister(&message->object);
    free(message);
    return unexpected;
}

static const struct request_class matched_receive = {.cancel = cancel_nothing};

static int start_matched(void *buffer, MPI_Count count, MPI_Datatype datatype, MPI_Message *message_handle,
                         MPI_Request *handle, struct request **request)
{
    struct operation receive = {.rank = MPI_PROC_NULL};

    TRY(check_pointer(message_handle, "message"));
    struct message *message = object_find(*message_handle, OBJECT_MESSAGE);
    if (message) {
        receive.comm = message->comm;
        receive.route.envelope = envelope_of(message->unexpected);
        receive.rank = receive.route.envelope.source;
    } else if (*message_handle != MPI_MESSAGE_NO_PROC) {
        return error_nonzero(object_reject(*message_handle, OBJECT_MESSAGE, "message"));
    }

    int error = cursor_open(buffer, count, datatype_for(count, datatype), &receive_names.data, &receive.cursor);
    if (error == MPI_SUCCESS)
        error = operation_request(&receive, &matched_receive, handle, request);
    if (error != MPI_SUCCESS) {
        if (message)
            call_blame(&message->comm->object);
        return error;
    }
    *message_handle = MPI_MESSAGE_NULL;
    if (message)
        receive_unexpected(*request, destroy(message));
    else
        complete_with_no_peer(*request);
    return MPI_SUCCESS;
}

static int receive_matched_blocking(void *buffer, MPI_Count count, MPI_Datatype datatype, MPI_Message *message,
                                    MPI_Status *status)
{
    MPI_Request handle;
    struct request *request;

    TRY(start_matched(buffer, count, datatype, message, &handle, &request));
    int error = request_wait(request);
    status_set(status, request->source, request->tag, request->bytes);
    if (error != MPI_SUCCESS)
        request_blame(request, error);
    request_free(request);
    return error;
}

void p2p_prepare_report(void)
{
    struct id_table *table = &object_tables[OBJECT_MESSAGE];

    for (uint32_t i = 0; i < table->size; i++) {
        struct message *message = id_table_at(table, i);

        if (message) {
            struct unexpected *unexpected = destroy(message);

            keyed_queue_add(&matcher.unexpected, keyed_node_key(&unexpected->node), &unexpected->node);
            list_append(&matcher.arrival_order, &unexpected->arrival);
        }
    }
    loss_drop_strays();
}

#include "api/p2p/probe.inc"
