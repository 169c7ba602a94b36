/* The checker's watcher, which hands each call to the parts that it concerns. docs/checking.md says what they find. */
#include "lib/diagnosis/check/check.h"

#include "lib/diagnosis/arguments.h"
#include "lib/diagnosis/check/accesses.h"
#include "lib/diagnosis/check/callers.h"
#include "lib/diagnosis/check/collectives.h"
#include "lib/diagnosis/check/memory.h"
#include "lib/diagnosis/check/messages.h"
#include "lib/diagnosis/check/threads.h"
#include "lib/diagnosis/check/variables.h"
#include "lib/diagnosis/check/windows.h"
#include "progress/settings.h"

static bool is_checking;

static void begin_operation(struct watched_call *call, enum traffic_kind traffic)
{
    struct spot *spot = spot_of_call(call);
    struct record *record = call->checker = record_new(call, spot);

    if (traffic == MOVES_ONE_SIDED)
        access_prepare(call, record);
    /* A callback may well work on the buffers of the call that it serves. */
    buffers_gather(call, spot, call->outer ? NULL : &record->buffers);
    if (traffic == MOVES_MESSAGES)
        message_prepare(call, record);
}

static void start_operation(struct record *record, struct spot *here)
{
    buffers_claim(&record->buffers, here);
    message_start(record);
}

/* The call that started it is about to return. */
static void leave_pending(struct record *record)
{
    const struct request *request = request_lookup(record->request);

    buffers_seal_read(&record->buffers);
    if (!request || (!record->receive.type && !record->is_collective))
        return;
    if (request->is_posted)
        buffers_seal_empty(&record->buffers);
    else if (request->state == REQUEST_COMPLETE && request->error == MPI_SUCCESS)
        buffers_seal_written(&record->buffers, record->is_collective ? SIZE_MAX : request->bytes);
}

static void discard(struct record *record)
{
    if (list_is_empty(&record->access.link))
        record_destroy(record);
    else
        access_drop(record);
}

static bool are_all_startable(const struct watched_call *call)
{
    for (int i = 0; i < call->request_count; i++) {
        const struct request *request = request_lookup(call->requests[i]);

        if (!request || request->state != REQUEST_INACTIVE)
            return false;
    }
    return true;
}

static void begin_starts(struct watched_call *call)
{
    struct spot *here = spot_of_call(call);

    if (!are_all_startable(call))
        return;
    call->checker = call;
    for (int i = 0; i < call->request_count; i++) {
        struct record *record = record_of_handle(call->requests[i]);

        if (record)
            start_operation(record, here);
    }
}

static void end_starts(const struct watched_call *call)
{
    for (int i = 0; call->checker && i < call->request_count; i++) {
        struct record *record = record_of_handle(call->requests[i]);

        if (record && call->error == MPI_SUCCESS) {
            leave_pending(record);
        } else if (record) {
            message_retract(record);
            buffers_release(&record->buffers);
        }
    }
}

static bool is_start(const struct watched_call *call)
{
    return call->function->family == FAMILY_START || call->function->family == FAMILY_STARTALL;
}

/* After MPI_Request_free nothing tells when the program learns of the completion. */
static void abandon(struct watched_call *call, struct record *record)
{
    const struct request *request = request_lookup(*call->requests);

    if (request->state == REQUEST_ACTIVE && request->class->forbids_free_while_active)
        return;
    if (record->receive.type && record->buffers.uses && request->state != REQUEST_INACTIVE && !request->is_cancelled)
        note(NOTE_ABANDONED, record->spot, spot_of_site(call->function->name, call->site),
             "its request is freed without a wait or test, so nothing tells when buf holds the message");
    discard(record);
}

static void begin_on_requests(struct watched_call *call)
{
    enum family family = call->function->family;
    struct record *record =
        family == FAMILY_CANCEL || family == FAMILY_REQUEST_FREE ? record_of_handle(*call->requests) : NULL;

    if (is_start(call))
        begin_starts(call);
    else if (record && family == FAMILY_CANCEL)
        message_retract(record);
    else if (record)
        abandon(call, record);
}

static bool lends_memory(enum family family)
{
    return family == FAMILY_WIN_CREATE || family == FAMILY_WIN_ATTACH || family == FAMILY_PSEND ||
           family == FAMILY_PRECV;
}

static void begin(struct watched_call *call)
{
    enum traffic_kind traffic = call_traffic(call);
    struct comm *collective = collective_comm(call);

    if (!call->outer)
        thread_enter(call, collective);
    /* For the list of leaks. */
    if (call->function->makes_object)
        spot_of_call(call);
    if (traffic != MOVES_NOTHING)
        begin_operation(call, traffic);
    else if (lends_memory(call->function->family))
        buffers_gather(call, spot_of_call(call), NULL);
    else if (call->requests && !call->function->makes_object)
        begin_on_requests(call);
    if (traffic != MOVES_NOTHING && call->function->manner != CALL_PERSISTENT)
        start_operation(call->checker, spot_of_call(call));
    if (call->win || call->new_win)
        window_call_begin(call);
    if (collective)
        collective_begin(call, collective);
    if (collective && call->win)
        window_call_agreed(call);
}

static void end_operation(const struct watched_call *call, struct record *record)
{
    if (call->error != MPI_SUCCESS && !record->is_persistent)
        message_retract(record);
    if (call->error != MPI_SUCCESS || !call_makes_request(call)) {
        record_destroy(record);
        return;
    }
    record->request = *call->requests;
    if (!record->is_persistent)
        leave_pending(record);
}

static void end(struct watched_call *call)
{
    if (call->win || call->new_win)
        window_call_end(call, call->checker);
    else if (is_start(call))
        end_starts(call);
    else if (call->checker)
        end_operation(call, call->checker);
    else if (call->flag && call->error == MPI_SUCCESS && !*call->flag)
        messages_note_futile_test();
    if (!call->outer)
        thread_leave();
}

static void reaped(struct request *request)
{
    struct record *record = record_of_request(request);

    /* A blocking call may use a request of its own. */
    if (!record || (!record->request && list_is_empty(&record->access.link)))
        return;
    buffers_complete(&record->buffers);
    if (!record->is_persistent)
        discard(record);
}

void check_start(void)
{
    static const struct watcher watcher = {begin, end};
    static const struct p2p_observer observer = {
        .matched = message_matched, .claimed = message_claimed, .reaped = reaped};

    is_checking = settings.check;
    if (!is_checking)
        return;
    check_memos_start();
    callers_start();
    spots_start();
    records_start();
    messages_start();
    collectives_start();
    window_checks_start();
    memory_start_checking();
    variables_start();
    p2p_observe(P2P_OBSERVER_CHECK, &observer);
    calls_watch(WATCHER_CHECK, &watcher);
}

void check_stop(void)
{
    if (!is_checking)
        return;
    is_checking = false;
    calls_watch(WATCHER_CHECK, NULL);
    p2p_observe(P2P_OBSERVER_CHECK, NULL);
    check_memos_stop();
    threads_stop();
    variables_stop();
    window_checks_stop();
    collectives_stop();
    messages_stop();
    records_stop();
    spots_stop();
    callers_stop();
}
