#include "lib/p2p/loss.h"

#include "lib/comm/context.h"
#include "lib/p2p/index.h"
#include "lib/p2p/rendezvous.h"

struct break_header {
    uint8_t kind;
    uint8_t unused[3];
    uint32_t context;
};

struct list troubled_comms = LIST_EMPTY(troubled_comms);

static struct list sound_comms = LIST_EMPTY(sound_comms); /* the others that have members in other jobs */
static struct task reviewing;
static void (*review_windows)(void);
static bool has_had_trouble;

/* ---- Communicators ---- */

/* Members are numbered through both groups, the remote one first. */
static int member_count(const struct comm *comm)
{
    return comm->remote_size + (comm->group != comm->remote ? comm->size : 0);
}

static struct peer *member_at(const struct comm *comm, int index)
{
    return index < comm->remote_size ? comm_peer(comm, index) : group_peer(comm->group, index - comm->remote_size);
}

static uint32_t context_of_member(const struct comm *comm, int index)
{
    return context_base(index < comm->remote_size ? comm_context_at(comm, index)
                                                  : comm_context_at(comm->local, index - comm->remote_size));
}

/* Returns a member that has died, or else one that has left, or else NULL. */
static const struct peer *lost_member(const struct comm *comm)
{
    const struct peer *lost = NULL;

    for (int index = 0; index < member_count(comm); index++) {
        const struct peer *peer = member_at(comm, index);

        if (peer->is_lost && peer_has_failed(peer))
            return peer;
        if (peer->is_lost && !lost)
            lost = peer;
    }
    return lost;
}

static struct comm *find_comm(const struct list *comms, uint32_t context)
{
    LIST_EACH (link, comms)
        if (CONTAINER_OF(link, struct comm, loss_link)->context == context_base(context))
            return CONTAINER_OF(link, struct comm, loss_link);
    return NULL;
}

void loss_review_soon(void)
{
    progress_schedule(&reviewing);
}

static void note_trouble(struct comm *comm)
{
    list_remove(&comm->loss_link);
    list_append(&troubled_comms, &comm->loss_link);
    has_had_trouble = true;
    progress_schedule(&reviewing);
}

/* Each member tells those 1, 2, 4 and so on after it that are not lost, so the news finds its way around gaps. */
static void spread_break(const struct comm *comm)
{
    int count = member_count(comm), own = count - comm->size + comm->rank;

    for (int64_t distance = 1, wanted = 1; distance < count; distance++) {
        int index = (int)((own + distance) % count);
        struct break_header header = {.kind = FRAME_BREAK, .context = context_of_member(comm, index)};

        if (distance < wanted || member_at(comm, index)->is_lost)
            continue;
        channel_post(member_at(comm, index), &header, sizeof header, NULL, 0);
        channel_await(member_at(comm, index));
        wanted = 2 * distance;
    }
}

void comm_break(struct comm *comm)
{
    if (comm->is_broken)
        return;
    comm->is_broken = true;
    note_trouble(comm);
    spread_break(comm);
}

void context_break(uint32_t context)
{
    struct comm *comm = find_comm(&troubled_comms, context);

    if (comm || (comm = find_comm(&sound_comms, context)))
        comm_break(comm);
}

static void on_break(struct peer *peer, const void *header, const void *payload, size_t size)
{
    (void)peer;
    (void)payload;
    (void)size;
    context_break(((const struct break_header *)header)->context);
}

/* An intercommunicator answers for its `local`, whose contexts are among its own. */
void loss_track(struct comm *comm)
{
    bool spans_jobs = false;

    for (int index = 0; own_job->next && index < member_count(comm); index++)
        spans_jobs |= peer_is_foreign(member_at(comm, index));
    if (!spans_jobs || comm->context != context_base(comm->context))
        return;
    list_append(&sound_comms, &comm->loss_link);

    const struct peer *lost = lost_member(comm);
    if (lost) {
        comm->is_broken = peer_has_failed(lost);
        note_trouble(comm);
    }
}

/* ---- Operations ---- */

int loss_error_of_peer(const char *call, const struct peer *peer)
{
    return error_format_in(call, MPI_ERR_PROC_ABORTED, "%s", peer_describe_loss(peer));
}

int loss_error_of_comm(const char *call, const struct comm *comm)
{
    const struct peer *lost = lost_member(comm);

    if (lost)
        return loss_error_of_peer(call, lost);
    return error_format_in(call, MPI_ERR_PROC_ABORTED,
                           "another member has found that one in a connected job has ended");
}

int loss_check_context(const char *call, uint32_t context)
{
    const struct comm *comm = find_comm(&troubled_comms, context);

    return comm && comm->is_broken ? loss_error_of_comm(call, comm) : MPI_SUCCESS;
}

bool receive_is_hopeless(struct envelope pattern)
{
    const struct comm *comm = find_comm(&troubled_comms, pattern.context);

    if (!comm || comm->is_broken)
        return comm != NULL;
    if (pattern.source != MPI_ANY_SOURCE) {
        const struct comm *side = context_is_of_local(pattern.context) ? comm->local : comm;

        return comm_peer(side, rank_of_source(pattern.source))->is_lost;
    }
    for (int rank = 0; rank < comm->remote_size; rank++)
        if (!comm_peer(comm, rank)->is_lost && comm_peer(comm, rank) != own_peer)
            return false;
    return true;
}

bool receive_gives_up(struct request *request)
{
    struct envelope pattern = request->route.envelope;

    if (!receive_is_hopeless(pattern))
        return false;
    request->is_given_up = true;
    request->bytes = 0;
    request->error = loss_error_of_comm(call_name(request->call), find_comm(&troubled_comms, pattern.context));
    return true;
}

/* All get their errors first, since a completion may free a communicator. */
static void receives_review(void)
{
    struct request *first = NULL, *request = NULL;

    for (size_t bucket = 0; (request = match_next_posted(request, &bucket));) {
        if (receive_gives_up(request)) {
            request->posted.next = first;
            first = request;
        }
    }
    for (request = first; request; request = request->posted.next)
        match_unpost(request);
    while ((request = first)) {
        first = request->posted.next;
        request_complete(request);
    }
}

/* A route has only its destination's context. Returns NULL if its communicator is not troubled. */
static struct comm *comm_of_route(const struct route *route)
{
    LIST_EACH (link, &troubled_comms) {
        struct comm *comm = CONTAINER_OF(link, struct comm, loss_link);
        struct comm *side = context_is_of_local(route->envelope.context) ? comm->local : comm;
        int rank = side ? group_rank_of(side->remote, route->peer) : MPI_UNDEFINED;

        if (rank != MPI_UNDEFINED && context_base(comm_context_at(side, rank)) == context_base(route->envelope.context))
            return comm;
    }
    return NULL;
}

static bool fail_hopeless_send(struct request *request)
{
    if (transfer_gives_up(request, request->route.peer))
        return true;

    const struct comm *comm = comm_of_route(&request->route);
    if (!comm || !comm->is_broken)
        return false;
    request->error = loss_error_of_comm(call_name(request->call), comm);
    return true;
}

bool send_gives_up(struct request *request)
{
    /* A survivor that has got part of a message must get the rest. */
    if (cursor_remaining(&request->cursor) < request->bytes)
        return transfer_gives_up(request, request->route.peer);
    request->is_given_up = fail_hopeless_send(request);
    return request->is_given_up;
}

/* One that a surviving receiver has begun to take runs to its end. */
static void rendezvous_review(void)
{
    struct request *request;
    uint64_t id;

    for (uint32_t index = 0; (request = rendezvous_next(&index, &id));) {
        struct rendezvous *rendezvous = request->rendezvous;
        bool is_lost = rendezvous->peer->is_lost;

        if (!rendezvous->awaits_receiver || (rendezvous->is_withdrawn && !is_lost) || !fail_hopeless_send(request))
            continue;
        if (!is_lost)
            rendezvous_withdraw(rendezvous);
        else if (rendezvous->receiver || peer_has_failed(rendezvous->peer))
            rendezvous_stop_awaiting(rendezvous);
        else
            withdrawal_finish(rendezvous);
    }
}

/* The network may see a death before the control connection does. A peer that has left in good order had all that it
 * asked for. */
void loss_note_failed_send(struct request *request, int error)
{
    const char *call = call_name(request->call);
    const struct peer *peer = request->route.peer;

    if (!peer->is_lost)
        request->error = error_format_in(call, MPI_ERR_PROC_ABORTED, "rank %u of a connected job cannot be reached: %s",
                                         peer_name(peer).rank, strerror(error));
    else if (peer_has_failed(peer))
        request->error = loss_error_of_peer(call, peer);
}

/* ---- Messages that nobody will receive ---- */

/* An RTS of a living sender is its to withdraw, and half a message of one still needs its place. */
static void drop_if_possible(struct unexpected *message)
{
    if (!message->peer->is_lost && (message->rts.sender || message->stored < message->size))
        return;
    match_remove_unexpected(message);
    unexpected_free(message);
}

static void drop_messages_on(const struct comm *comm, uint32_t context)
{
    struct unexpected *next = index_find(BY_CONTEXT, key_of((struct envelope){context, MPI_ANY_SOURCE, MPI_ANY_TAG}));

    for (struct unexpected *message; (message = next);) {
        next = index_next(BY_CONTEXT, message);
        if (comm->is_broken || message->peer->is_lost)
            drop_if_possible(message);
    }
}

void loss_forget(struct comm *comm)
{
    if (list_is_empty(&comm->loss_link))
        return;
    list_remove(&comm->loss_link);
    for (uint32_t step = 0; has_had_trouble && step < CONTEXT_STEP; step++)
        drop_messages_on(comm, comm->context + step);
}

void loss_drop_strays(void)
{
    uint32_t owned = CONTEXT_WORLD; /* the last that was found to be */

    LIST_EACH (link, &matcher.arrival_order) {
        struct unexpected *message = CONTAINER_OF(link, struct unexpected, arrival);
        uint32_t context = context_base(envelope_of(message).context);
        /* A message may come before its meeting has been opened here. */
        bool may_be_stray = message->peer->is_lost || (has_had_trouble && context < CONTEXT_RESERVED);

        if (!may_be_stray || context == owned)
            continue;
        if (context < CONTEXT_FIRST || comm_owning(context) || find_comm(&troubled_comms, context))
            owned = context;
        else
            drop_if_possible(message);
    }
}

/* ---- Hearing of losses ---- */

static void review(struct task *task)
{
    (void)task;
    progress_announce_all(); /* probes may have become hopeless */
    receives_review();
    accepts_review();
    rendezvous_review();
    if (review_windows)
        review_windows();
    loss_drop_strays();
}

static void judge_comms(struct list *comms)
{
    struct list *last = comms->previous;

    LIST_EACH (link, comms) {
        struct comm *comm = CONTAINER_OF(link, struct comm, loss_link);
        const struct peer *lost = comm->is_broken ? NULL : lost_member(comm);

        if (lost && peer_has_failed(lost))
            comm_break(comm);
        else if (lost)
            note_trouble(comm);
        if (link == last)
            break;
    }
}

static void notice(struct job *job)
{
    judge_comms(&troubled_comms);
    judge_comms(&sound_comms);
    for (struct peer *peer = job->peers; peer < job->peers + job->size; peer++) {
        if (peer->is_lost) {
            flow_note_loss(peer);
            eager_note_loss(peer);
        }
    }
    progress_schedule(&reviewing);
}

void loss_set_window_review(void (*review_function)(void))
{
    review_windows = review_function;
}

void loss_start(void)
{
    static struct loss_watcher watcher = {.notice = notice};

    task_init(&reviewing, review);
    jobs_watch_losses(&watcher);
    channel_handle(FRAME_BREAK, sizeof(struct break_header), on_break);
}

void loss_stop(void)
{
    list_detach(&reviewing.link);
    review_windows = NULL;
    has_had_trouble = false;
}
