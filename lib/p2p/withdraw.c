/* Taking sends back: for MPI_Cancel, for a broken communicator, and for a buffered send in a deadlock.
 *
 * A send that is still in its backlog just leaves it. Only the receiver knows whether an RTS has been matched, so it
 * is asked, and its engine answers if need be. A wait for a cancelled send never depends on the receiver's program. */
#include "lib/p2p/bsend.h"
#include "lib/p2p/index.h"
#include "lib/p2p/rendezvous.h"
#include "progress/wait_table.h"

#include <stdlib.h>

/* How often a sender with no answer looks whether the receiver has left. */
#define LOOK_PERIOD (50 * MILLISECOND)

/* A send that goes on from a copy of its data, after the user's request has completed. */
struct stand_in {
    struct request request;
    char data[];
};

static struct list cancelled = LIST_EMPTY(cancelled); /* struct rendezvous */
static struct alarm reminder;
static struct task looking;

/* ---- The receiver ---- */

static void answer(struct peer *peer, uint8_t kind, uint64_t id)
{
    struct transfer_header header = {.kind = kind, .transfer = id};

    channel_post(peer, &header, sizeof header, NULL, 0);
}

static void on_withdraw(struct peer *peer, const void *header, const void *payload, size_t size)
{
    uint64_t id = ((const struct transfer_header *)header)->transfer;
    struct unexpected *claimed = probe_find_claimed(key_of_rts(peer, id));
    struct unexpected *message = claimed ? claimed : index_find(BY_RTS, key_of_rts(peer, id));

    (void)payload;
    (void)size;
    if (!message || message->rts.sender != id)
        return;
    if (claimed) {
        /* The sender may move the data, so forget the key to it. */
        if (!message->rts.has_data)
            message->stored = 0;
        answer(peer, FRAME_CLAIMED, id);
        return;
    }
    match_remove_unexpected(message);
    answer(peer, FRAME_DROPPED, id);
    unexpected_free(message);
}

/* ---- The sender ---- */

static bool resume_withdrawal(struct outgoing *outgoing, struct peer *peer)
{
    struct rendezvous *rendezvous = CONTAINER_OF(outgoing, struct rendezvous, outgoing);
    struct transfer_header header = {.kind = FRAME_WITHDRAW, .transfer = pool_id(&rendezvous->item)};
    struct minimpi_frame frame = {.header = &header, .header_size = sizeof header};

    rendezvous->is_withdrawal_queued = channel_emit(peer, &frame) == MINIMPI_RETRY;
    return !rendezvous->is_withdrawal_queued;
}

void rendezvous_withdraw(struct rendezvous *rendezvous)
{
    if (rendezvous->receiver || rendezvous->is_withdrawal_queued)
        return;
    rendezvous->is_withdrawn = rendezvous->is_withdrawal_queued = true;
    rendezvous->outgoing.resume = resume_withdrawal;
    channel_queue(rendezvous->peer, &rendezvous->outgoing);
    channel_await(rendezvous->peer);
}

void withdrawal_drop(struct rendezvous *rendezvous)
{
    if (rendezvous->is_withdrawal_queued)
        channel_unqueue(&rendezvous->outgoing);
    if (rendezvous->is_cancelled)
        list_remove(&rendezvous->link);
    rendezvous->is_withdrawal_queued = rendezvous->is_cancelled = false;
}

void withdrawal_finish(struct rendezvous *rendezvous)
{
    struct request *request = rendezvous->request;

    request->is_given_up = true;
    if (rendezvous->is_cancelled)
        cancel_if_given_up(request);
    rendezvous_stop_awaiting(rendezvous);
}

static struct rendezvous *find_withdrawn(struct peer *peer, const struct transfer_header *header)
{
    struct rendezvous *rendezvous = rendezvous_find_awaiting(peer, header->transfer);

    if (!rendezvous->is_withdrawn || rendezvous->receiver)
        channel_refuse(peer, "an answer to a withdrawal that was not made");
    return rendezvous;
}

static void on_dropped(struct peer *peer, const void *header, const void *payload, size_t size)
{
    (void)payload;
    (void)size;
    withdrawal_finish(find_withdrawn(peer, header));
}

static void free_stand_in(struct request *request)
{
    free(CONTAINER_OF(request, struct stand_in, request));
}

/* Without memory for the copy, the user's request waits for the receive. */
static void go_on_from_copy(struct rendezvous *rendezvous)
{
    struct request *user = rendezvous->request;
    struct stand_in *stand_in = malloc(sizeof *stand_in + user->bytes);

    if (!stand_in)
        return;
    struct request *request = &stand_in->request;
    *request = (struct request){.state = REQUEST_ACTIVE,
                                .bytes = user->bytes,
                                .on_complete = free_stand_in,
                                .call = user->call,
                                .cursor = user->cursor,
                                .route = user->route,
                                .peer_rank = user->peer_rank,
                                .mode = user->mode,
                                .rendezvous = rendezvous};
    send_move(request, stand_in->data, true);
    rendezvous_deregister(rendezvous);
    rendezvous->request = request;
    rendezvous->owns_request = true;
    request_complete(user);
}

/* The message is as good as received, but its receive may be a long time coming. */
static void on_claimed(struct peer *peer, const void *header, const void *payload, size_t size)
{
    struct rendezvous *rendezvous = find_withdrawn(peer, header);

    (void)payload;
    (void)size;
    if (!rendezvous->is_cancelled)
        return;
    withdrawal_drop(rendezvous);
    if (rendezvous->request->mode == SEND_BUFFERED)
        bsend_note_claim(rendezvous->request);
    else
        go_on_from_copy(rendezvous);
}

/* ---- Receivers that have left ---- */

static void remind(struct alarm *alarm)
{
    (void)alarm;
    progress_schedule(&looking);
}

static void look_again_soon(void)
{
    if (list_is_empty(&reminder.link))
        progress_set_alarm(&reminder, clock_now() + LOOK_PERIOD, remind);
}

/* A receiver may have taken a message just before it left, so we must have polled since we saw that it has. */
static void look_for_deserters(struct task *task)
{
    bool has_deserter = false;

    (void)task;
    LIST_EACH (link, &cancelled) {
        struct rendezvous *rendezvous = CONTAINER_OF(link, struct rendezvous, link);

        rendezvous->is_deserted = peer_has_left(rendezvous->peer);
        has_deserter |= rendezvous->is_deserted;
    }
    while (has_deserter && progress_catch_up())
        continue;
    LIST_EACH (link, &cancelled)
        if (CONTAINER_OF(link, struct rendezvous, link)->is_deserted)
            withdrawal_finish(CONTAINER_OF(link, struct rendezvous, link));
    if (!list_is_empty(&cancelled))
        look_again_soon();
}

/* ---- MPI_Cancel ---- */

static void cancel_rendezvous(struct rendezvous *rendezvous)
{
    if (rendezvous->receiver || rendezvous->is_cancelled || !rendezvous->awaits_receiver)
        return;
    rendezvous->is_cancelled = true;
    list_append(&cancelled, &rendezvous->link);
    rendezvous_withdraw(rendezvous);
    if (peer_has_left(rendezvous->peer))
        progress_schedule(&looking);
    else
        look_again_soon();
}

/* An eager message that has begun to leave runs to its end, which needs no receive. */
int cancel_send(struct request *request)
{
    if (request->state != REQUEST_ACTIVE) {
        cancel_if_given_up(request);
    } else if (request->rendezvous) {
        cancel_rendezvous(request->rendezvous);
    } else if (cursor_remaining(&request->cursor) == request->bytes) {
        channel_unqueue(&request->outgoing);
        request->is_cancelled = true;
        request_complete(request);
    }
    return MPI_SUCCESS;
}

bool cancellations_are_pending(void)
{
    return !list_is_empty(&cancelled);
}

void withdrawals_start(void)
{
    list_init(&reminder.link);
    task_init(&looking, look_for_deserters);
    channel_handle(FRAME_WITHDRAW, sizeof(struct transfer_header), on_withdraw);
    channel_handle(FRAME_DROPPED, sizeof(struct transfer_header), on_dropped);
    channel_handle(FRAME_CLAIMED, sizeof(struct transfer_header), on_claimed);
}

void withdrawals_stop(void)
{
    list_detach(&reminder.link);
    list_detach(&looking.link);
}
