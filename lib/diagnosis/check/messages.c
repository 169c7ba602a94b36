#include "lib/diagnosis/check/messages.h"

#include "lib/comm/context.h"
#include "lib/diagnosis/arguments.h"
#include "lib/diagnosis/check/contents.h"
#include "lib/diagnosis/check/memos.h"
#include "lib/diagnosis/check/races.h"
#include "lib/p2p/match.h"
#include "lib/p2p/p2p.h"
#include "progress/settings.h"

#include <stdlib.h>

struct message_memo {
    struct memo_head head;
    struct envelope envelope;
    uint32_t spot, mode, unused;
    struct summary summary;
    uint64_t digest;
};

static struct keyed_queue by_envelope, by_handle; /* the second has those that a probe has claimed */
static struct list announced = LIST_EMPTY(announced), set_aside = LIST_EMPTY(set_aside);
static struct list unbuffered_sends = LIST_EMPTY(unbuffered_sends); /* struct record */

static enum sending mode_of(enum family family)
{
    switch (family) {
    case FAMILY_SSEND:
        return SENDING_SYNCHRONOUS;
    case FAMILY_BSEND:
        return SENDING_BUFFERED;
    case FAMILY_RSEND:
        return SENDING_READY;
    default:
        return SENDING_STANDARD;
    }
}

static void prepare_send(struct watched_call *call, struct record *record)
{
    const struct comm *comm = comm_lookup(call->comm);
    struct block block;

    record->send.mode = mode_of(call->function->family);
    if (!comm || call->dest < 0 || call->dest >= comm->remote_size || call->send_tag < 0 ||
        !is_of_own_job(comm_peer(comm, call->dest)) || !buffer_block(&call->buffers[0], comm, 0, &block))
        return;
    call->is_synchronous = record->send.mode == SENDING_STANDARD;
    record->send.route = route_to(comm, PLANE_P2P, call->dest, call->send_tag);
    record->send.data = block.cursor;
    record->send.summary = summary_of(block.type, block.cursor.size);
}

static struct announcement *take(struct keyed_queue *queue, struct queue_key key)
{
    struct keyed_node **place = keyed_queue_place(queue, key);

    if (!*place || !CONTAINER_OF(*place, struct announcement, node)->spot)
        return NULL;
    struct announcement *message = CONTAINER_OF(keyed_queue_take(queue, place), struct announcement, node);

    list_remove(&message->link);
    return message;
}

static void prepare_receive(const struct watched_call *call, struct record *record)
{
    struct block block;

    record->receive.is_of_probed = call->function->family == FAMILY_MRECV;
    if (!buffer_block(&call->buffers[call->buffer_count - 1], NULL, 0, &block))
        return;
    record->receive.type = block.type;
    datatype_retain(block.type);
    if (record->receive.is_of_probed && call->message)
        record->receive.probed = take(&by_handle, (struct queue_key){(uintptr_t)*call->message, 0});
}

void message_prepare(struct watched_call *call, struct record *record)
{
    record->buffers.are_of_message = true;
    if (call_sends(call))
        prepare_send(call, record);
    if (call_receives(call))
        prepare_receive(call, record);
}

void message_start(struct record *record)
{
    struct peer *peer = record->send.route.peer;

    /* A ready send that has already been made must not find this receive. */
    if (record->receive.type)
        progress_catch_up();
    if (!peer)
        return;
    struct message_memo memo = {.envelope = record->send.route.envelope,
                                .spot = spot_tell(peer, record->spot),
                                .mode = record->send.mode,
                                .summary = record->send.summary,
                                .digest = contents_digest(record->send.data)};

    check_memo_send(peer, CHECK_MEMO_MESSAGE, &memo.head, sizeof memo, NULL, 0);
    record->send.first_tested = 0;
    if (record->send.mode == SENDING_STANDARD && list_is_empty(&record->send.link))
        list_append(&unbuffered_sends, &record->send.link);
}

void message_retract(struct record *record)
{
    struct message_memo memo = {.envelope = record->send.route.envelope};

    if (record->send.route.peer)
        check_memo_send(record->send.route.peer, CHECK_MEMO_DISTRUST, &memo.head, sizeof memo, NULL, 0);
}

/* A loop of tests is no deadlock, so nothing else would say why it does not end. */
void messages_note_futile_test(void)
{
    while (!list_is_empty(&unbuffered_sends) && settings.stall_milliseconds) {
        struct record *record = CONTAINER_OF(unbuffered_sends.next, struct record, send.link);
        const struct request *request = request_lookup(record->request);

        if (request && request->state == REQUEST_ACTIVE) {
            uint64_t now = clock_now();

            if (!record->send.first_tested)
                record->send.first_tested = now;
            if ((now - record->send.first_tested) / MILLISECOND < settings.stall_milliseconds)
                return;
            note(NOTE_UNRECEIVED, record->spot, NULL,
                 "rank %d has still not posted the receive, and this rank keeps testing; under --check a send waits "
                 "for its receive, so if the job hangs, it relies on buffering",
                 job_rank_of(record->send.route.peer));
        }
        list_detach(&record->send.link);
    }
}

/* So many envelopes are remembered. After that no new announcement is believed. */
enum { DISTRUSTED_MAX = 1 << 16 };
static unsigned distrusted;

static bool is_distrusted(struct envelope envelope)
{
    struct keyed_node *node = *keyed_queue_place(&by_envelope, key_of(envelope));

    return distrusted == DISTRUSTED_MAX || (node && !CONTAINER_OF(node, struct announcement, node)->spot);
}

static void take_announcement(struct peer *peer, const void *head, const void *rest, size_t size)
{
    const struct message_memo *memo = head;
    struct spot *spot = spot_told(peer, memo->spot);
    const struct request *receive = match_find_posted(memo->envelope);

    (void)rest, (void)size;
    if (memo->mode == SENDING_READY && !receive)
        finding(spot, NULL,
                "this rank has posted no receive for its message with tag %d; post the receive first and tell the "
                "sender, or use a standard send",
                memo->envelope.tag);
    if (is_distrusted(memo->envelope))
        return;
    struct announcement *message = check_allocate(sizeof *message);

    *message = (struct announcement){.envelope = memo->envelope,
                                     .peer = peer,
                                     .spot = spot,
                                     .summary = memo->summary,
                                     .digest = memo->digest,
                                     .mode = memo->mode};
    keyed_queue_add(&by_envelope, key_of(memo->envelope), &message->node);
    list_append(&announced, &message->link);
    races_note_arrival(message, memo->head.clock, receive);
}

static void take_distrust(struct peer *peer, const void *head, const void *rest, size_t size)
{
    struct envelope envelope = ((const struct message_memo *)head)->envelope;
    struct announcement *message;

    (void)peer, (void)rest, (void)size;
    while ((message = take(&by_envelope, key_of(envelope))))
        free(message);
    if (is_distrusted(envelope))
        return;
    distrusted++;
    message = check_allocate(sizeof *message);
    keyed_queue_add(&by_envelope, key_of(envelope), &message->node);
    list_append(&set_aside, &message->link);
}

/* A message that is too long for the same elements is left to the ordinary error, which a program may handle. */
static void compare(struct record *record, const struct announcement *message, size_t room)
{
    struct summary expected = summary_of(record->receive.type, message->summary.size);
    enum likeness likeness = room ? summaries_compare(&message->summary, &expected) : SIGNATURES_MATCH;
    char sent[SUMMARY_TEXT], received[SUMMARY_TEXT];

    if (likeness == SIGNATURES_MATCH)
        return;
    expected = summary_of(record->receive.type, room);
    summary_describe(&message->summary, sent);
    summary_describe(&expected, received);
    if (likeness == SIGNATURES_DIFFER)
        finding(record->spot, message->spot, "it takes %s, but rank %d sent %s with tag %d; " SIGNATURES_MUST_MATCH,
                received, message->spot->rank, sent, message->envelope.tag);
    note(NOTE_SIGNATURE, record->spot, message->spot, "it takes %s, but rank %d sent %s; " SIGNATURES_SHOULD_MATCH,
         received, message->spot->rank, sent);
}

void message_matched(struct request *request, struct envelope envelope, size_t size)
{
    if (envelope.context != context_base(envelope.context))
        return;
    struct record *record = record_of_request(request);
    struct announcement *message;

    if (record && record->receive.is_of_probed) {
        message = record->receive.probed;
        record->receive.probed = NULL;
    } else {
        message = take(&by_envelope, key_of(envelope));
    }
    if (record)
        buffers_note_match(&record->buffers, size);
    /* Threads that send with one envelope at once may announce in another order; then the sizes tell. */
    if (record && record->receive.type && message && message->summary.size == size) {
        compare(record, message, request->cursor.size);
        if (size > 0)
            buffers_note_data(&record->buffers, message->digest);
        races_note_match(request, record->spot, message, &announced);
    }
    free(message);
}

void message_claimed(MPI_Message handle, struct envelope envelope)
{
    struct announcement *message = take(&by_envelope, key_of(envelope));

    if (!message)
        return;
    keyed_queue_add(&by_handle, (struct queue_key){(uintptr_t)handle, 0}, &message->node);
    list_append(&set_aside, &message->link);
}

void messages_start(void)
{
    distrusted = 0;
    keyed_queue_init(&by_envelope);
    keyed_queue_init(&by_handle);
    check_memo_handle(CHECK_MEMO_MESSAGE, sizeof(struct message_memo), take_announcement);
    check_memo_handle(CHECK_MEMO_DISTRUST, sizeof(struct message_memo), take_distrust);
}

static void free_all(struct list *messages)
{
    LIST_EACH (link, messages)
        free(CONTAINER_OF(link, struct announcement, link));
    list_init(messages);
}

void messages_stop(void)
{
    free_all(&announced);
    free_all(&set_aside);
    keyed_queue_clear(&by_envelope);
    keyed_queue_clear(&by_handle);
    races_forget();
}
