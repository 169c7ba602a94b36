/* Tells waiting from moving data, and finds the rank that is waited for. Most waits name it. The others, such as a
 * collective's or a wildcard's, are left unsettled, and go to the sender of the frame that ends them. */
#include "lib/coll/arena.h"
#include "lib/comm/context.h"
#include "lib/diagnosis/account.h"
#include "lib/diagnosis/profile/internal.h"
#include "lib/p2p/rendezvous.h"
#include "lib/p2p/search.h"
#include "lib/window/window.h"

/* Besides ranks and NO_RANK. */
enum { MOVING = -2, UNSETTLED = -3 };

static int sender_of(struct envelope pattern, const struct comm *comm)
{
    if (pattern.source == MPI_ANY_SOURCE)
        return UNSETTLED;
    if (!comm && watched_call)
        comm = comm_lookup(watched_call->comm);
    if (comm && comm->context == context_base(pattern.context) && !context_is_of_local(pattern.context))
        return rank_in_comm(comm, pattern.source);

    const struct peer *peer = counterpart_of(&(struct route){NULL, pattern}).peer;
    return peer ? rank_of_peer(peer) : UNSETTLED;
}

/* A large message that a receive has matched is on its way. */
static int awaited_by_anything(void)
{
    return accepts_are_finished() ? UNSETTLED : MOVING;
}

static int awaited_by_send(const struct request *send, bool is_buffered)
{
    return !is_buffered && send->rendezvous && send->rendezvous->receiver ? MOVING : rank_of_peer(send->route.peer);
}

static int awaited_by_request(const struct request *request)
{
    if (!request || request->state != REQUEST_ACTIVE)
        return UNSETTLED;
    if (request->is_posted)
        return sender_of(request->route.envelope, request->comm);
    if (!request->class)
        return request->route.peer ? awaited_by_send(request, false) : MOVING;
    if (request->class->is_background)
        return MOVING;
    if (request->peer_rank < 0)
        return request->peer_rank == MPI_ANY_SOURCE && !request->class->destroy ? MOVING : awaited_by_anything();
    if (request->class->is_partitioned)
        return rank_in_comm(request->comm, request->peer_rank);
    if (request->class->destroy)
        return awaited_by_anything();
    if (!request->route.peer)
        return MOVING;
    return awaited_by_send(request, request->class->start ? request->mode == SEND_BUFFERED
                                                          : request->class->cancel != cancel_send);
}

static int awaited_by_wait(enum wait_kind kind, const void *argument)
{
    switch (kind) {
    case WAIT_REQUEST:
        return awaited_by_request(argument);
    case WAIT_ALL_REQUESTS: {
        const struct remainder *rest = argument;

        return rest->next < rest->end ? awaited_by_request(request_lookup(*rest->next)) : UNSETTLED;
    }
    case WAIT_PROBE:
        return sender_of(*(const struct envelope *)argument, NULL);
    case WAIT_ARENA:
        return sender_of(arena_wait_pattern(argument), NULL);
    case WAIT_TARGET_OPENING:
        return rank_of_peer(((const struct target *)argument)->peer);
    case WAIT_BACKGROUND:
        return MOVING;
    default:
        return awaited_by_anything();
    }
}

static void charge(struct calling_thread *caller, const struct record_site *site, int rank, uint64_t nanoseconds)
{
    struct record_wait *wait = rank < 0 || rank == recorder.header->rank ? NULL : tables_find_wait(site, rank);

    if (!wait)
        return;
    wait->nanoseconds += nanoseconds;
    if (rank == caller->awaited) {
        caller->longest += nanoseconds;
    } else if (nanoseconds > caller->longest) {
        caller->awaited = rank;
        caller->longest = nanoseconds;
    }
}

void waiting_settle(struct calling_thread *caller)
{
    if (caller->unsettled)
        charge(caller, caller->unsettled_site, progress_last_sender(), caller->unsettled);
    caller->unsettled = 0;
}

/* Only a message for `subject` can end the waiting, if that is not NULL. */
static void add_waiting(struct calling_thread *caller, struct record_site *site, int awaited, const void *subject,
                        uint64_t nanoseconds)
{
    if (awaited == MOVING)
        return;
    site->waited += nanoseconds;
    caller->waited += nanoseconds;
    if (awaited != UNSETTLED || caller->unsettled_site != site || caller->unsettled_subject != subject)
        waiting_settle(caller);
    if (awaited != UNSETTLED) {
        charge(caller, site, awaited, nanoseconds);
        return;
    }
    caller->unsettled += nanoseconds;
    caller->unsettled_site = site;
    caller->unsettled_subject = subject;
}

void waiting_note_match(const struct request *request)
{
    struct calling_thread *caller = caller_find();
    const void *subject = caller->unsettled_subject;

    if (!subject || subject == request || (!request->has_handle && subject == request->owner))
        waiting_settle(caller);
}

static const void *subject_of(enum wait_kind kind, const void *argument)
{
    const struct request *request = argument;

    return kind == WAIT_COLLECTIVE || (kind == WAIT_REQUEST && request->is_posted) ? argument : NULL;
}

void waiting_note_idle(const struct condition *condition, void *argument, uint64_t nanoseconds)
{
    struct record_site *site = watched_call ? watched_call->profiler : NULL;

    if (!site)
        return;
    struct calling_thread *caller = caller_find();
    int awaited = awaited_by_wait(condition->kind, argument);

    add_waiting(caller, site, awaited, subject_of(condition->kind, argument), nanoseconds);
    caller->record->idle_at = awaited == MOVING ? 0 : ticks_now();
    caller->record->awaited = MAX(awaited, NO_RANK);
}

static int awaited_by_test(const struct watched_call *call)
{
    enum { LOOKS = 8 };
    enum family family = call->function->family;

    if (family == FAMILY_PROBE || family == FAMILY_MPROBE)
        return call->source == MPI_ANY_SOURCE ? UNSETTLED : rank_in_comm(comm_lookup(call->comm), call->source);
    for (int i = 0; i < MIN(call->request_count, LOOKS) && (call->request_count == 1 || family == FAMILY_TESTALL);
         i++) {
        const struct request *request = request_lookup(call->requests[i]);

        if (request && request->state == REQUEST_ACTIVE)
            return awaited_by_request(request);
    }
    return awaited_by_anything();
}

/* The length of a tick is measured again whenever the record's age has doubled. */
static uint64_t nanoseconds_of(uint64_t ticks, uint64_t now)
{
    static uint64_t next_measurement;
    static double tick;
    struct moment start = recorder.header->start;

    if (UNLIKELY(now >= next_measurement)) {
        struct moment moment = moment_now();
        uint64_t age = MAX(ticks_between(start.ticks, moment.ticks), 1);

        tick = (double)(moment.clock - start.clock) / (double)age;
        next_measurement = moment.ticks + age;
    }
    return (uint64_t)(int64_t)((double)(int64_t)ticks * tick);
}

void waiting_note_failed_test(struct calling_thread *caller, const struct watched_call *call, uint64_t ticks)
{
    add_waiting(caller, call->profiler, awaited_by_test(call), NULL, nanoseconds_of(ticks, call->began));
}
