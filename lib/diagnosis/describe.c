/* What this process's waits are for. The fast paths record nothing for this: it is all worked out from the kind and
 * the argument of a wait, and from the queues. */
#include "lib/coll/arena.h"
#include "lib/comm/context.h"
#include "lib/core/origin.h"
#include "lib/diagnosis/account.h"
#include "lib/p2p/bsend.h"
#include "lib/p2p/protocol.h"
#include "lib/p2p/search.h"
#include "progress/settings.h"

#include <string.h>

static void append_peer(struct wait_account *wait, const struct counterpart *other)
{
    if (wait->peer != NO_PEER)
        wait_report_append_peer(&wait->entry, wait->peer);
    else if (other->peer)
        wait_report_append(&wait->entry, "rank %d, of another job", other->comm_rank);
    else if (other->comm_rank == MPI_ANY_SOURCE)
        wait_report_append(&wait->entry, "any rank");
    else
        wait_report_append(&wait->entry, "another process");
}

static void append_comm(struct wait_account *wait, const struct counterpart *other)
{
    if (other->comm)
        wait_report_append(&wait->entry, ", %s", comm_label(other->comm));
    if (other->comm && wait->peer != NO_PEER && other->comm_rank != wait->peer)
        wait_report_append(&wait->entry, " (as its rank %d)", other->comm_rank);
}

static void describe_message(struct wait_account *wait, const struct route *route)
{
    struct counterpart other = counterpart_of(route);

    wait->obstacle = route->peer ? OBSTACLE_SEND : OBSTACLE_RECEIVE;
    wait->peer = rank_in_job(other.peer);
    wait_report_append(&wait->entry, route->peer ? " to " : " from ");
    append_peer(wait, &other);
    if (route->envelope.tag == MPI_ANY_TAG)
        wait_report_append(&wait->entry, ", any tag");
    else
        wait_report_append(&wait->entry, ", tag %d", route->envelope.tag);
    append_comm(wait, &other);
    if (!route->peer)
        note_near_miss(wait, route->envelope);
}

static bool is_same_request(const struct request *request, void *other)
{
    return request == other;
}

/* Why a send has not simply left. */
static void explain_send(struct wait_account *wait, const struct request *send)
{
    if (!find_rendezvous_send(is_same_request, (void *)send))
        return;
    wait->is_synchronous = send->mode == SEND_SYNCHRONOUS;
    wait->is_large = send->bytes > EAGER_MAX;
    if (!wait->is_synchronous && !wait->is_large)
        wait_report_note(
            &wait->entry,
            "its receiver came near MINIMPI_UNEXPECTED_LIMIT (%llu bytes) in messages that it had not asked "
            "for, so even small sends wait for their receive",
            (unsigned long long)settings.unexpected_limit);
}

static void describe_collective(struct wait_account *wait, const struct route *route)
{
    struct counterpart other = counterpart_of(route);
    const struct comm *comm = other.comm;

    wait->obstacle = OBSTACLE_COLLECTIVE;
    wait->peer = rank_in_job(other.peer);
    wait->tag = route->envelope.tag;
    if (!comm && tag_form(wait->tag) == FORM_FINAL) {
        wait_report_append(&wait->entry, ", and waiting for the others to leave");
        wait->is_leaving = true;
        return;
    }
    if (!comm) {
        wait_report_note(&wait->entry, "every member of the group must make this call, with the same group and tag");
        return;
    }
    wait->object = comm_identity(comm);
    wait->members = comm->size + (comm_is_inter(comm) ? comm->remote_size : 0);
    wait->is_on_world = comm == comm_lookup(MPI_COMM_WORLD);
    wait->is_between_groups = comm_is_inter(comm);
    wait->form = tag_form(route->envelope.tag);
    if (!route->peer)
        find_stray_message(wait, route->envelope);

    struct series_position position = comm->collectives[wait->form];
    /* The local group of an intercommunicator counts its own. */
    wait->sequence =
        context_is_of_local(route->envelope.context) ? position.started - 1 : tag_sequence(route->envelope.tag);
    if (root_of_collective(position, wait->sequence) >= 0)
        wait_report_append(&wait->entry, ", root %d", position.root);
    if (wait->form != FORM_FINAL)
        wait_report_append(&wait->entry, ", %s", comm_label(comm));
}

static void describe_transfer(struct wait_account *wait, const struct request *transfer)
{
    bool is_partitioned = transfer->has_handle && transfer->class->is_partitioned;

    if (context_is_collective(transfer->route.envelope.context) && !is_partitioned) {
        describe_collective(wait, &transfer->route);
        return;
    }
    describe_message(wait, &transfer->route);
    if (is_partitioned) {
        wait->obstacle = OBSTACLE_OTHER;
        wait_report_note(&wait->entry,
                         "both sides must start their requests, and the sender mark every partition ready");
    } else if (transfer->route.peer) {
        explain_send(wait, transfer);
    }
}

static bool is_owned_by(const struct request *transfer, void *owner)
{
    return !transfer->has_handle && transfer->on_complete && transfer->owner == owner;
}

static const struct request *find_part_of(void *owner)
{
    const struct request *receive = find_posted(is_owned_by, owner);

    return receive ? receive : find_rendezvous_send(is_owned_by, owner);
}

static bool serves(const struct request *send, void *request)
{
    return send == request || (send->mode == SEND_BUFFERED && bsend_user_of(send) == request);
}

static bool is_collective_on(const struct request *receive, void *comm)
{
    uint32_t context = receive->route.envelope.context;

    return context_is_collective(context) && context_base(context) == context_base(((struct comm *)comm)->context);
}

/* A send or receive that keeps the request from completing, or NULL. */
static const struct request *find_transfer_of(const struct request *request)
{
    bool has_peer = request->has_handle && request->peer_rank != MPI_UNDEFINED;

    /* Of the user's requests with a peer, only that of an MPI_Isendrecv has parts and is not persistent. */
    if (request->is_posted || (has_peer && (!request->class->destroy || request->class->start)))
        return request;

    const struct request *transfer = find_rendezvous_send(serves, (void *)request);
    if (transfer || !request->has_handle)
        return transfer;
    /* What an MPI_Isendrecv or a collective destroys is the owner of its parts. */
    if (request->class->destroy)
        return find_part_of(request->data);
    /* MPI_Comm_idup has none. */
    return request->class->forbids_free_while_active && request->comm ? find_posted(is_collective_on, request->comm)
                                                                      : NULL;
}

static bool is_buffered(const struct request *send, void *unused)
{
    (void)unused;
    return send->mode == SEND_BUFFERED;
}

static void describe_delivery(struct wait_account *wait, const struct request *send)
{
    if (!send)
        return;
    wait_report_append(&wait->entry, ", delivering a message");
    describe_message(wait, &send->route);
    explain_send(wait, send);
}

static void describe_buffered_sends(struct wait_account *wait, const void *unused)
{
    (void)unused;
    describe_delivery(wait, find_rendezvous_send(is_buffered, NULL));
}

static void describe_all_sends(struct wait_account *wait, const void *unused)
{
    (void)unused;
    describe_delivery(wait, rendezvous_next(&(uint32_t){0}, &(uint64_t){0}));
}

/* A background thread that waits has an entry of its own, and one that works is a doubt. */
static void describe_background(struct wait_account *wait, const void *unused)
{
    (void)unused;
    wait->obstacle = OBSTACLE_OTHER;
}

static void describe_request(struct wait_account *wait, const void *argument)
{
    const struct request *request = argument, *transfer = find_transfer_of(request);

    if (request->has_handle && strcmp(call_name(request->call), wait->call) != 0) {
        snprintf(wait->operation, sizeof wait->operation, "%s", call_name(request->call));
        wait_report_append(&wait->entry, " for %s", wait->operation);
        call_locate(request->call, &wait->entry.origin);
    }
    if (transfer)
        describe_transfer(wait, transfer);
    if (wait->obstacle == OBSTACLE_SEND)
        consider_retraction(request, wait);
    if (request->class && request->class->is_flush)
        describe_buffered_sends(wait, NULL);
    if (request->class && request->class->is_background)
        describe_background(wait, NULL);
}

/* Describes the first that is active. */
static void describe_array(struct wait_account *wait, const MPI_Request *next, const MPI_Request *end)
{
    for (; next < end; next++) {
        const struct request *request = request_lookup(*next);

        if (request && request->state == REQUEST_ACTIVE && wait->request_count++ == 0)
            describe_request(wait, request);
    }
}

static void describe_all_requests(struct wait_account *wait, const void *argument)
{
    const struct remainder *rest = argument;

    describe_array(wait, rest->next, rest->end);
}

static void describe_any_request(struct wait_account *wait, const void *argument)
{
    const struct search *search = argument;

    describe_array(wait, search->handles, search->handles + search->count);
}

static void describe_probe(struct wait_account *wait, const void *pattern)
{
    describe_message(wait, &(struct route){NULL, *(const struct envelope *)pattern});
}

static void describe_schedule(struct wait_account *wait, const void *schedule)
{
    const struct request *part = find_part_of((void *)schedule);

    if (part)
        describe_transfer(wait, part);
}

static void describe_arena(struct wait_account *wait, const void *argument)
{
    struct route route = {NULL, arena_wait_pattern(argument)};

    describe_collective(wait, &route);
    if (arena_wait_find_stray(argument, &wait->stray_tag))
        wait->stray_rank = wait->peer;
}

static describer *const describers[WAIT_KINDS] = {
    [WAIT_REQUEST] = describe_request,
    [WAIT_ALL_REQUESTS] = describe_all_requests,
    [WAIT_ANY_REQUEST] = describe_any_request,
    [WAIT_PROBE] = describe_probe,
    [WAIT_COLLECTIVE] = describe_schedule,
    [WAIT_BUFFERED_SENDS] = describe_buffered_sends,
    [WAIT_ALL_SENDS] = describe_all_sends,
    [WAIT_TARGET_OPENING] = describe_target_opening,
    [WAIT_WINDOW_LOCK] = describe_window_lock,
    [WAIT_WINDOW_COMPLETES] = describe_window_completes,
    [WAIT_ARENA] = describe_arena,
    [WAIT_BACKGROUND] = describe_background,
};

static void describe_deserted(struct wait_account *wait)
{
    wait->peer = rank_in_job(stall_deserter());
    if (wait->peer == NO_PEER)
        return;
    wait->obstacle = OBSTACLE_OTHER;
    wait_report_append(&wait->entry, ", with no room for more messages to ");
    wait_report_append_peer(&wait->entry, wait->peer);
}

static void describe_wait(const struct long_wait *long_wait, struct wait_account *wait)
{
    const struct call *call = long_wait->caller.call;
    describer *describe = describers[long_wait->condition->kind];

    *wait = (struct wait_account){.peer = NO_PEER, .stray_rank = NO_PEER, .entry.peer = NO_PEER};
    snprintf(wait->call, sizeof wait->call, "%s", call_name(*call));
    memcpy(wait->operation, wait->call, sizeof wait->operation);
    wait_report_append(&wait->entry, "%s", wait->call);
    if (long_wait->caller.place)
        wait->entry.place = *(const struct place *)long_wait->caller.place;
    else
        call_locate(*call, &wait->entry.place);
    if (describe)
        describe(wait, long_wait->argument);
    if (wait->obstacle == OBSTACLE_UNKNOWN)
        describe_deserted(wait);
    if (wait->request_count > 1)
        wait_report_append(&wait->entry, ", and %d other request%s", wait->request_count - 1,
                           wait->request_count == 2 ? "" : "s");
}

static void list_positions(struct account *account)
{
    const struct comm *comm;

    account->position_count = 0;
    for (uint32_t index = 0; account->position_count < ACCOUNT_COMMS && (comm = next_comm(&index));) {
        struct position *position = &account->positions[account->position_count++];

        position->comm = comm_identity(comm);
        memcpy(position->series, comm->collectives, sizeof position->series);
    }
}

bool describe_waits(const struct long_wait waits[], unsigned count, struct account *account)
{
    bool are_known = true;

    account->wait_count = MIN(count, ACCOUNT_WAITS);
    account->retractable = 0;
    /* Backwards, so that those for which there is no place can borrow one. */
    for (unsigned i = count; i-- > 0;) {
        struct wait_account *wait = &account->waits[i % ACCOUNT_WAITS];

        describe_wait(&waits[i], wait);
        if (wait->retractable)
            account->retractable = wait->retractable;
        are_known &= wait->obstacle != OBSTACLE_UNKNOWN;
    }
    if (count > ACCOUNT_WAITS)
        wait_report_note(&account->waits[0].entry, "%u threads wait, of which %d are shown", count, ACCOUNT_WAITS);
    note_near_misses_of_others(&account->waits[0]);
    list_positions(account);
    list_held_locks(account);
    return are_known;
}
