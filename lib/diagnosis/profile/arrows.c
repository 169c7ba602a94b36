/* The trace's messages. A memo goes ahead of each, with the sender's number for it. Messages with one envelope are
 * matched in order, so the receiver keeps the numbers in a queue for each envelope. Memos go on while the trace is off,
 * or the queues would get out of step. */
#include "lib/diagnosis/profile/internal.h"
#include "lib/p2p/match.h"

#include <stdlib.h>

struct message_note {
    uint32_t kind, number;
    struct envelope envelope;
};

/* A message that has been announced, or a send or receive from its start until the program learns of its end. */
struct transfer {
    struct keyed_node node;
    struct list link;
    struct event event;       /* its `rank` is NO_RANK until a receive has matched */
    struct envelope envelope; /* of a send */
    bool is_recorded;         /* its start is in the trace */
};

/* The `low` of a key among the `started`. Its `high` is the ticket of the call that made it, or the message's handle.
 */
enum side { SIDE_SEND, SIDE_RECEIVE, SIDE_CLAIMED };

static struct keyed_queue announced, started;
static struct list transfers = LIST_EMPTY(transfers);
static uint32_t last_number;

static struct transfer *find(const struct keyed_queue *queue, struct queue_key key)
{
    struct keyed_node *node = *keyed_queue_place(queue, key);

    return node ? CONTAINER_OF(node, struct transfer, node) : NULL;
}

static struct transfer *add(struct keyed_queue *queue, struct queue_key key, struct event event)
{
    struct transfer *transfer = malloc(sizeof *transfer);

    if (!transfer)
        return NULL;
    *transfer = (struct transfer){.event = event, .is_recorded = recorder.is_tracing};
    list_append(&transfers, &transfer->link);
    keyed_queue_add(queue, key, &transfer->node);
    return transfer;
}

static void drop(struct keyed_queue *queue, struct transfer *transfer)
{
    if (!transfer)
        return;
    keyed_queue_remove(queue, &transfer->node);
    list_remove(&transfer->link);
    free(transfer);
}

/* A send that has failed or been cancelled is most likely the newest. */
static void take_retraction(const struct message_note *note)
{
    struct transfer *oldest = find(&announced, key_of(note->envelope)), *transfer = oldest;

    while (transfer) {
        transfer = CONTAINER_OF(transfer->node.same_key.previous, struct transfer, node.same_key);
        if (transfer->event.number == note->number) {
            drop(&announced, transfer);
            return;
        }
        if (transfer == oldest)
            return;
    }
}

void arrows_take(struct peer *peer, const void *bytes, size_t size)
{
    const struct message_note *note = bytes;

    if (size != sizeof *note || !recorder.has_trace)
        return;
    if (note->kind == NOTE_RETRACTION)
        take_retraction(note);
    else
        add(&announced, key_of(note->envelope),
            (struct event){.rank = rank_of_peer(peer), .tag = note->envelope.tag, .number = note->number});
}

static void tell(enum note_kind kind, const struct transfer *send)
{
    struct message_note note = {kind, send->event.number, send->envelope};

    memo_send(&own_job->peers[send->event.rank], MEMO_PROFILE, &note, sizeof note, NULL, 0);
}

/* The two halves of an MPI_Isendrecv are two requests in the trace. */
static uint64_t request_number(uint64_t ticket, enum side side, bool is_blocking)
{
    return is_blocking ? 0 : 2 * ticket + side;
}

static void start_send(const struct comm *comm, int dest, struct event event, uint64_t ticket)
{
    event.kind = EVENT_SEND;
    event.rank = rank_in_comm(comm, dest);
    if (event.rank == NO_RANK)
        return;
    last_number += 1 + (last_number == UINT32_MAX);
    event.number = recorder.is_tracing ? last_number : 0;
    event.comm = trace_comm(comm);

    struct transfer *send = add(&started, (struct queue_key){ticket, SIDE_SEND}, event);
    if (!send)
        return;
    send->envelope = (struct envelope){comm_context_at(comm, dest), comm->rank, event.tag};
    trace_write(event);
    tell(NOTE_MESSAGE, send);
}

static void start_receive(struct event event, uint64_t ticket, bool is_blocking)
{
    event.kind = EVENT_RECEIVE;
    event.request = request_number(ticket, SIDE_RECEIVE, is_blocking);
    if (add(&started, (struct queue_key){ticket, SIDE_RECEIVE}, event) && !is_blocking)
        trace_write((struct event){.kind = EVENT_POST, .request = event.request});
}

static struct event unmatched_on(const struct comm *comm)
{
    return (struct event){.rank = NO_RANK, .comm = trace_comm(comm)};
}

static void start_persistent(const struct request *request)
{
    const struct record_site *site = request && request->state == REQUEST_INACTIVE ? site_of_request(request) : NULL;

    if (!site || request->class->is_partitioned || request->peer_rank == MPI_PROC_NULL)
        return;
    uint64_t ticket = call_ticket(request->call);
    if (site->role == ROLE_RECEIVE)
        start_receive(unmatched_on(request->comm), ticket, false);
    else if (site->role == ROLE_SEND)
        start_send(request->comm, request->peer_rank,
                   (struct event){.tag = request->route.envelope.tag,
                                  .bytes = request->cursor.size,
                                  .request = request_number(ticket, SIDE_SEND, false)},
                   ticket);
}

static void start_claimed(const struct watched_call *call, bool is_blocking)
{
    struct transfer *claimed =
        call->message ? find(&started, (struct queue_key){(uintptr_t)*call->message, SIDE_CLAIMED}) : NULL;

    if (claimed)
        start_receive(claimed->event, call->ticket, is_blocking);
    drop(&started, claimed);
}

static void finish(uint64_t ticket, bool was_sent)
{
    struct transfer *send = find(&started, (struct queue_key){ticket, SIDE_SEND});
    struct transfer *receive = find(&started, (struct queue_key){ticket, SIDE_RECEIVE});

    if (send && !was_sent)
        tell(NOTE_RETRACTION, send);
    if (send && send->event.request && send->is_recorded)
        trace_write((struct event){.kind = was_sent ? EVENT_SENT : EVENT_CANCELLED, .request = send->event.request});
    if (receive && !receive->is_recorded)
        receive->event.request = 0;
    if (receive && receive->event.rank != NO_RANK)
        trace_write(receive->event);
    else if (receive && receive->event.request)
        trace_write((struct event){.kind = EVENT_CANCELLED, .request = receive->event.request});
    drop(&started, send);
    drop(&started, receive);
}

void arrows_begin(const struct watched_call *call, enum role role)
{
    bool is_blocking = call->function->manner == CALL_BLOCKING;

    if (call->function->manner == CALL_PERSISTENT)
        return;
    if (role == ROLE_SEND || role == ROLE_EXCHANGE)
        start_send(comm_lookup(call->comm), call->dest,
                   (struct event){.tag = call->send_tag,
                                  .bytes = volume_of_send(call),
                                  .request = request_number(call->ticket, SIDE_SEND, is_blocking)},
                   call->ticket);
    if ((role == ROLE_RECEIVE || role == ROLE_EXCHANGE) && call->source != MPI_PROC_NULL)
        start_receive(unmatched_on(comm_lookup(call->comm)), call->ticket, is_blocking);
    if (role == ROLE_MATCHED_RECEIVE)
        start_claimed(call, is_blocking);
    for (int i = 0; role == ROLE_START && call->requests && i < call->request_count; i++)
        start_persistent(request_lookup(call->requests[i]));
    if (role == ROLE_FREE && call->requests && request_lookup(*call->requests))
        finish(call_ticket(request_lookup(*call->requests)->call), true);
}

/* An exchange whose receive is truncated has still sent its message. */
static bool has_sent(int error)
{
    return error == MPI_SUCCESS || error_class_of(error) == MPI_ERR_TRUNCATE;
}

void arrows_end(const struct watched_call *call, enum role role)
{
    bool is_transfer =
        role == ROLE_SEND || role == ROLE_RECEIVE || role == ROLE_EXCHANGE || role == ROLE_MATCHED_RECEIVE;

    if (is_transfer && (call->function->manner == CALL_BLOCKING || call->error != MPI_SUCCESS))
        finish(call->ticket, has_sent(call->error));
}

void arrows_reap(const struct request *request)
{
    finish(call_ticket(request->call), !request->is_cancelled && has_sent(request->error));
}

static void take_announcement(struct envelope envelope, struct transfer *receive)
{
    struct transfer *message = find(&announced, key_of(envelope));

    if (message && receive) {
        receive->event.rank = message->event.rank;
        receive->event.tag = message->event.tag;
        receive->event.number = message->event.number;
    }
    drop(&announced, message);
}

void arrows_match(const struct request *request, enum role role, struct envelope envelope, size_t size)
{
    struct transfer *receive = find(&started, (struct queue_key){call_ticket(request->call), SIDE_RECEIVE});

    if (receive)
        receive->event.bytes = size;
    if (role != ROLE_MATCHED_RECEIVE)
        take_announcement(envelope, receive);
}

void arrows_claim(MPI_Message handle, struct envelope envelope)
{
    struct event event = unmatched_on(watched_call ? comm_lookup(watched_call->comm) : NULL);

    take_announcement(envelope, add(&started, (struct queue_key){(uintptr_t)handle, SIDE_CLAIMED}, event));
}

void arrows_start(void)
{
    keyed_queue_init(&announced);
    keyed_queue_init(&started);
}

void arrows_stop(void)
{
    LIST_EACH (link, &transfers)
        free(CONTAINER_OF(link, struct transfer, link));
    list_init(&transfers);
    keyed_queue_clear(&announced);
    keyed_queue_clear(&started);
}
