#include "lib/diagnosis/check/collectives.h"

#include "lib/coll/coll.h"
#include "lib/diagnosis/arguments.h"
#include "lib/diagnosis/check/memos.h"
#include "lib/diagnosis/check/races.h"
#include "lib/diagnosis/check/terms.h"
#include "lib/io/file.h"
#include "lib/window/window.h"

#include <stdio.h>
#include <stdlib.h>

/* A struct exchange_terms may follow. */
struct terms_memo {
    struct memo_head head;
    uint32_t context, number, spot;
    int32_t rank;
    struct terms terms;
};

/* The terms of another rank, for a call that this one has not made yet. */
struct early_terms {
    struct keyed_node node;
    struct list link;
    struct spot *spot;
    struct terms_memo memo;
    bool has_exchange;
    struct exchange_terms exchange;
};

/* Our own, while those of others are to come. */
struct meeting {
    struct keyed_node node;
    struct list link;
    struct spot *spot;
    struct terms terms;
    char where[MPI_MAX_OBJECT_NAME];
    int awaited;        /* memos */
    int exchange_count; /* zero, or the number of ranks */
    struct exchange_terms exchanges[];
};

static struct keyed_queue early_by_call, meetings_by_call; /* by context and number */
static struct list early = LIST_EMPTY(early), meetings = LIST_EMPTY(meetings);

static bool is_constructor(enum family family)
{
    switch (family) {
    case FAMILY_COMM_DUP:
    case FAMILY_COMM_DUP_WITH_INFO:
    case FAMILY_COMM_CREATE:
    case FAMILY_COMM_SPLIT:
    case FAMILY_COMM_SPLIT_TYPE:
    case FAMILY_INTERCOMM_CREATE:
    case FAMILY_INTERCOMM_MERGE:
    case FAMILY_CART_CREATE:
    case FAMILY_CART_SUB:
    case FAMILY_GRAPH_CREATE:
    case FAMILY_DIST_GRAPH_CREATE:
    case FAMILY_DIST_GRAPH_CREATE_ADJACENT:
    case FAMILY_COMM_ACCEPT:
    case FAMILY_COMM_CONNECT:
    case FAMILY_COMM_SPAWN:
    case FAMILY_COMM_SPAWN_MULTIPLE:
    case FAMILY_WIN_CREATE:
    case FAMILY_WIN_CREATE_DYNAMIC:
    case FAMILY_WIN_ALLOCATE:
    case FAMILY_WIN_ALLOCATE_SHARED:
    case FAMILY_FILE_OPEN:
        return true;
    default:
        return false;
    }
}

static bool is_collective_on_file(enum family family)
{
    switch (family) {
    case FAMILY_FILE_CLOSE:
    case FAMILY_FILE_SET_SIZE:
    case FAMILY_FILE_PREALLOCATE:
    case FAMILY_FILE_SET_ATOMICITY:
    case FAMILY_FILE_SET_INFO:
    case FAMILY_FILE_SET_VIEW:
    case FAMILY_FILE_SEEK_SHARED:
    case FAMILY_FILE_SYNC:
    case FAMILY_FILE_READ_ALL:
    case FAMILY_FILE_READ_ALL_BEGIN:
    case FAMILY_FILE_READ_AT_ALL:
    case FAMILY_FILE_READ_AT_ALL_BEGIN:
    case FAMILY_FILE_READ_ORDERED:
    case FAMILY_FILE_READ_ORDERED_BEGIN:
    case FAMILY_FILE_WRITE_ALL:
    case FAMILY_FILE_WRITE_ALL_BEGIN:
    case FAMILY_FILE_WRITE_AT_ALL:
    case FAMILY_FILE_WRITE_AT_ALL_BEGIN:
    case FAMILY_FILE_WRITE_ORDERED:
    case FAMILY_FILE_WRITE_ORDERED_BEGIN:
        return true;
    default:
        return false;
    }
}

struct comm *collective_comm(const struct watched_call *call)
{
    enum family family = call->function->family;

    if (family == FAMILY_WIN_FENCE || family == FAMILY_WIN_FREE) {
        const struct window *window = object_find(call->win, OBJECT_WINDOW);

        /* In another epoch the call fails at once. */
        return window && window->epoch <= EPOCH_FENCE && !window->is_exposed ? window->comm : NULL;
    }
    if (call->file) {
        const struct file *file = object_find(call->file, OBJECT_FILE);

        return file && is_collective_on_file(family) ? file->comm : NULL;
    }
    return call->function->is_collective || is_constructor(family) ? comm_lookup(call->comm) : NULL;
}

static struct meeting *find_meeting(struct queue_key key)
{
    struct keyed_node *node = *keyed_queue_place(&meetings_by_call, key);

    return node ? CONTAINER_OF(node, struct meeting, node) : NULL;
}

static void end_meeting(struct meeting *meeting)
{
    keyed_queue_remove(&meetings_by_call, &meeting->node);
    list_remove(&meeting->link);
    free(meeting);
}

static void compare(struct meeting *meeting, const struct terms_memo *memo, const struct exchange_terms *exchange,
                    const struct spot *spot)
{
    terms_compare(&meeting->terms, meeting->spot, &memo->terms, spot, meeting->where);
    if (exchange && memo->rank >= 0 && memo->rank < meeting->exchange_count)
        exchanges_compare(&meeting->exchanges[memo->rank], meeting->spot, exchange, spot);
    meeting->awaited -= !exchange || meeting->exchange_count;
}

static void take_terms(struct peer *peer, const void *head, const void *rest, size_t size)
{
    const struct terms_memo *memo = head;
    const struct exchange_terms *exchange = size == sizeof *exchange ? rest : NULL;
    struct queue_key key = {memo->context, memo->number};
    struct meeting *meeting = find_meeting(key);
    struct spot *spot = spot_told(peer, memo->spot);

    if (meeting) {
        compare(meeting, memo, exchange, spot);
        if (meeting->awaited == 0)
            end_meeting(meeting);
        return;
    }
    struct early_terms *kept = check_allocate(sizeof *kept);

    kept->spot = spot;
    kept->memo = *memo;
    kept->has_exchange = exchange;
    if (exchange)
        kept->exchange = *exchange;
    keyed_queue_add(&early_by_call, key, &kept->node);
    list_append(&early, &kept->link);
}

static void take_early_terms(struct meeting *meeting, struct queue_key key)
{
    for (struct keyed_node **place; *(place = keyed_queue_place(&early_by_call, key));) {
        struct early_terms *kept = CONTAINER_OF(keyed_queue_take(&early_by_call, place), struct early_terms, node);

        compare(meeting, &kept->memo, kept->has_exchange ? &kept->exchange : NULL, kept->spot);
        list_remove(&kept->link);
        free(kept);
    }
}

static bool has_exchanges(const struct watched_call *call, const struct terms *terms)
{
    enum family family = call->function->family;

    return terms->is_sound && (family == FAMILY_GATHERV || family == FAMILY_SCATTERV || family == FAMILY_ALLTOALLV ||
                               family == FAMILY_ALLTOALLW);
}

/* In an intercommunicator, every rank tells the first of the other group. */
static int count_tellers(const struct comm *comm)
{
    if (comm_is_inter(comm))
        return comm->rank == 0 ? comm->remote_size : 0;
    return comm->rank + 1 < comm->size;
}

static void open_meeting(const struct watched_call *call, const struct comm *comm, struct spot *spot,
                         const struct terms_memo *memo)
{
    bool hears_exchanges = has_exchanges(call, &memo->terms) && terms_have_exchange(call, comm, comm->size, comm->rank);
    int count = hears_exchanges ? comm->size : 0;
    struct meeting *meeting = check_allocate(sizeof *meeting + (size_t)count * sizeof *meeting->exchanges);
    struct queue_key key = {comm->context, memo->number};

    *meeting =
        (struct meeting){.spot = spot, .terms = memo->terms, .awaited = count_tellers(comm), .exchange_count = count};
    snprintf(meeting->where, sizeof meeting->where, "%s", call->win ? "the window" : comm_describe(comm));
    for (int rank = 0; rank < count; rank++) {
        if (!terms_have_exchange(call, comm, rank, comm->rank))
            continue;
        meeting->exchanges[rank] = terms_of_exchange(call, comm, rank);
        meeting->awaited++;
    }
    keyed_queue_add(&meetings_by_call, key, &meeting->node);
    list_append(&meetings, &meeting->link);
    take_early_terms(meeting, key);
    if (meeting->awaited == 0)
        end_meeting(meeting);
}

static void tell(const struct comm *comm, int rank, const struct spot *spot, struct terms_memo *memo,
                 const struct exchange_terms *exchange)
{
    struct peer *peer = comm_peer(comm, rank);

    memo->context = comm_context_at(comm, rank);
    memo->spot = spot_tell(peer, spot);
    check_memo_send(peer, CHECK_MEMO_TERMS, &memo->head, sizeof *memo, exchange, exchange ? sizeof *exchange : 0);
}

static void tell_terms(const struct watched_call *call, const struct comm *comm, const struct spot *spot,
                       struct terms_memo *memo)
{
    if (comm_is_inter(comm) || comm->rank > 0)
        tell(comm, comm_is_inter(comm) ? 0 : comm->rank - 1, spot, memo, NULL);
    for (int rank = 0; has_exchanges(call, &memo->terms) && rank < comm->size; rank++) {
        if (!terms_have_exchange(call, comm, comm->rank, rank))
            continue;
        struct exchange_terms exchange = terms_of_exchange(call, comm, rank);

        tell(comm, rank, spot, memo, &exchange);
    }
}

static bool has_heard_all(void *key)
{
    return !find_meeting(*(struct queue_key *)key);
}

/* The wait for a rank that does not come is in a collective, which a deadlock report can explain. The second one keeps
 * every rank from the call itself, which might fail or crash, until all have compared. A rank whose terms are unsound
 * may have told nobody of its exchanges. */
static void synchronise(struct comm *comm, struct queue_key key, bool is_sound)
{
    enum { CLOCK, IS_UNSOUND, NEWS };
    int own[NEWS] = {check_clock, !is_sound}, all[NEWS];

    if (coll_allreduce(comm, own, all, NEWS, MPI_MAX) != MPI_SUCCESS)
        return;
    check_clock = MAX(check_clock, all[CLOCK]);
    if (!all[IS_UNSOUND])
        progress_wait(has_heard_all, &key);
    coll_barrier(comm);
}

void collective_begin(struct watched_call *call, struct comm *comm)
{
    if (!comm_is_of_own_job(comm) || comm->is_pending)
        return;
    struct spot *spot = spot_of_call(call);
    struct terms_memo memo = {.rank = comm->rank, .terms = terms_of(call, comm, spot)};

    /* A rank whose arguments look wrong takes part all the same, since the call may yet accept them. */
    memo.number = comm->checked_collectives++;
    tell_terms(call, comm, spot, &memo);
    open_meeting(call, comm, spot, &memo);
    /* A file's communicator may be in use by a background thread. */
    if (call->function->manner == CALL_BLOCKING && !call->file)
        synchronise(comm, (struct queue_key){comm->context, memo.number}, memo.terms.is_sound);
    else
        races_forget();
}

void collectives_start(void)
{
    keyed_queue_init(&early_by_call);
    keyed_queue_init(&meetings_by_call);
    check_memo_handle(CHECK_MEMO_TERMS, sizeof(struct terms_memo), take_terms);
}

void collectives_stop(void)
{
    LIST_EACH (link, &meetings)
        end_meeting(CONTAINER_OF(link, struct meeting, link));
    LIST_EACH (link, &early) {
        struct early_terms *kept = CONTAINER_OF(link, struct early_terms, link);

        if (!kept->has_exchange && kept->memo.terms.is_sound)
            note(NOTE_UNMATCHED, kept->spot, NULL,
                 "this rank has finished without making that collective call; all ranks must make it");
        free(kept);
    }
    list_init(&early);
    keyed_queue_clear(&early_by_call);
    keyed_queue_clear(&meetings_by_call);
}
