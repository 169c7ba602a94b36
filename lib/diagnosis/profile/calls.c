/* The watcher of calls, which counts and times them. */
#include "lib/comm/context.h"
#include "lib/diagnosis/profile/internal.h"
#include "support/python.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Further threads share the places of earlier ones, which have mostly ended by then. */
enum { CALLERS = 1024 };

enum { RECENT_SITES = 256 };

/* Saves the search for an origin, where the address alone decides it: not for the checker's, or under Python. */
struct recent_site {
    const void *address;
    const struct watched_function *function;
    struct origin *origin;
    struct record_site *site;
};

static struct recent_site recent[RECENT_SITES];
static struct calling_thread *callers;
static unsigned caller_count, site_count;
static unsigned generation; /* a process may join a job again */
static unsigned inside;     /* calls under way, in all threads */
static THREAD_LOCAL struct {
    unsigned generation;
    struct calling_thread *caller;
} own;

struct calling_thread *caller_find(void)
{
    struct calling_thread *caller = &callers[caller_count % CALLERS];

    if (own.generation == generation)
        return own.caller;
    if (!caller->record && !(caller->record = tables_add(ITEM_THREAD, sizeof *caller->record)))
        return NULL;
    caller->number = caller_count++ % CALLERS;
    own.generation = generation;
    return own.caller = caller;
}

static enum role role_of_family(enum family family)
{
    switch (family) {
    case FAMILY_SEND:
    case FAMILY_SSEND:
    case FAMILY_BSEND:
    case FAMILY_RSEND:
    case FAMILY_PSEND:
        return ROLE_SEND;
    case FAMILY_RECV:
    case FAMILY_PRECV:
        return ROLE_RECEIVE;
    case FAMILY_SENDRECV:
    case FAMILY_SENDRECV_REPLACE:
        return ROLE_EXCHANGE;
    case FAMILY_MRECV:
        return ROLE_MATCHED_RECEIVE;
    case FAMILY_START:
    case FAMILY_STARTALL:
        return ROLE_START;
    case FAMILY_REQUEST_FREE:
        return ROLE_FREE;
    case FAMILY_WAIT:
    case FAMILY_WAITALL:
    case FAMILY_WAITANY:
    case FAMILY_WAITSOME:
        return ROLE_WAIT;
    case FAMILY_TEST:
    case FAMILY_TESTALL:
    case FAMILY_TESTANY:
    case FAMILY_TESTSOME:
        return ROLE_TEST;
    case FAMILY_REQUEST_GET_STATUS:
    case FAMILY_REQUEST_GET_STATUS_ALL:
    case FAMILY_REQUEST_GET_STATUS_ANY:
    case FAMILY_REQUEST_GET_STATUS_SOME:
    case FAMILY_PROBE:
    case FAMILY_MPROBE:
    case FAMILY_PARRIVED:
    case FAMILY_WIN_TEST:
        return ROLE_LOOK;
    default:
        return ROLE_PLAIN;
    }
}

static enum role role_of(const struct watched_call *call)
{
    const struct watched_function *function = call->function;

    if (function->is_collective)
        return function->manner == CALL_PERSISTENT ? ROLE_PERSISTENT_COLLECTIVE : ROLE_COLLECTIVE;
    if (call->buffer_count > 0 && call->win && function->family != FAMILY_WIN_ATTACH)
        return ROLE_ONE_SIDED;
    return call->buffer_count > 0 && call->file ? ROLE_FILE : role_of_family(function->family);
}

static NOINLINE struct record_site *add_site(const struct watched_call *call)
{
    static const uint8_t kinds[ROLES] = {[ROLE_SEND] = SITE_SEND,
                                         [ROLE_EXCHANGE] = SITE_SEND,
                                         [ROLE_RECEIVE] = SITE_RECEIVE,
                                         [ROLE_MATCHED_RECEIVE] = SITE_RECEIVE,
                                         [ROLE_COLLECTIVE] = SITE_COLLECTIVE,
                                         [ROLE_PERSISTENT_COLLECTIVE] = SITE_COLLECTIVE,
                                         [ROLE_ONE_SIDED] = SITE_ONE_SIDED,
                                         [ROLE_FILE] = SITE_FILE,
                                         [ROLE_WAIT] = SITE_COMPLETION,
                                         [ROLE_TEST] = SITE_COMPLETION};
    struct record_site *site = tables_add(ITEM_SITE, sizeof *site);

    if (!site)
        return NULL;
    site->number = site_count++;
    site->role = role_of(call);
    site->is_intricate = recorder.has_trace || site->role == ROLE_FREE || site->role == ROLE_PERSISTENT_COLLECTIVE;
    site->kind = kinds[site->role];
    site->smallest = UINT64_MAX;
    snprintf(site->function, sizeof site->function, "%s", call->function->name + 1);
    site->place = *origin_place(call->origin);
    return call->origin->profiler = site;
}

/* Also while the profile is off, since a request that is made then may be started later. Finding the origin may release
 * the lock, and the record be sealed meanwhile. */
static struct record_site *find_site(struct watched_call *call)
{
    if (!call->origin && !(call->origin = origin_find(call->function->name, call->site, false)))
        return NULL;
    if (LIKELY(call->origin->profiler))
        return call->origin->profiler;
    return recorder.header && !recorder.header->end.ticks ? add_site(call) : NULL;
}

static inline void enter(struct watched_call *call, struct record_site *site, const struct calling_thread *caller)
{
    uint64_t now = ticks_now();

    call->profiler = site;
    call->began = now;
    site->calls++;
    if (LIKELY(inside++ == 0))
        recorder.header->in_mpi.since = now;
    if (LIKELY(!call->outer)) {
        caller->record->site = site->number;
        caller->record->began = now;
    }
}

static inline struct recent_site *recent_for(const struct watched_call *call)
{
    return &recent[(uintptr_t)call->site / 4 % RECENT_SITES];
}

static NOINLINE void begin_slowly(struct watched_call *call)
{
    bool is_unmarked = !call->origin;
    struct record_site *site = find_site(call);

    if (!site)
        return;
    struct calling_thread *caller = recorder.is_on ? caller_find() : NULL;
    const struct request *freed = site->role == ROLE_FREE && call->requests ? request_lookup(*call->requests) : NULL;

    if (!site->is_intricate && is_unmarked && !python_is_linked())
        *recent_for(call) = (struct recent_site){call->site, call->function, call->origin, site};
    if (caller) {
        enter(call, site, caller);
        caller->waited = caller->longest = 0;
        trace_write((struct event){.ticks = call->began, .kind = EVENT_ENTER, .site = site->number});
    }
    if (freed)
        volumes_forget(call_ticket(freed->call));
    if (recorder.has_trace)
        arrows_begin(call, site->role);
}

static void begin(struct watched_call *call)
{
    const struct recent_site *known = recent_for(call);

    if (UNLIKELY(known->address != call->site || known->function != call->function || call->origin || !recorder.is_on ||
                 own.generation != generation)) {
        begin_slowly(call);
        return;
    }
    call->origin = known->origin;
    enter(call, known->site, own.caller);
}

/* Returns the time. */
static inline uint64_t leave(const struct watched_call *call, struct record_site *site,
                             const struct calling_thread *caller)
{
    struct stopwatch *in_mpi = &recorder.header->in_mpi;
    uint64_t now = ticks_now();

    site->ticks += ticks_between(call->began, now);
    if (LIKELY(--inside == 0))
        *in_mpi = (struct stopwatch){in_mpi->ticks + ticks_between(in_mpi->since, now), 0};
    if (LIKELY(!call->outer))
        caller->record->began = 0;
    return now;
}

static inline bool is_failed_test(const struct watched_call *call, const struct record_site *site)
{
    return (site->role == ROLE_TEST || site->role == ROLE_LOOK) && call->error == MPI_SUCCESS && call->flag &&
           !*call->flag;
}

static inline void account(const struct watched_call *call, struct record_site *site, uint64_t now)
{
    if (is_failed_test(call, site))
        waiting_note_failed_test(own.caller, call, ticks_between(call->began, now));
    else if (UNLIKELY(own.caller->unsettled))
        waiting_settle(own.caller);
    if (volume_counters[site->role] && LIKELY(call->error == MPI_SUCCESS))
        volume_counters[site->role](call, site);
}

static NOINLINE void end_slowly(const struct watched_call *call, struct record_site *site)
{
    if (site->role == ROLE_PERSISTENT_COLLECTIVE && call->error == MPI_SUCCESS)
        volumes_remember(call);
    if (recorder.has_trace)
        arrows_end(call, site->role);
    if (!call->profiler)
        return;
    if (recorder.is_tracing && site->role == ROLE_COLLECTIVE && call->error == MPI_SUCCESS)
        trace_collective(call);

    uint64_t now = leave(call, site, own.caller);
    account(call, site, now);
    if (recorder.has_trace)
        trace_leave(own.caller, site, now, is_failed_test(call, site));
}

static void end(struct watched_call *call)
{
    struct record_site *site = call->profiler;

    if (LIKELY(site && !site->is_intricate))
        account(call, site, leave(call, site, own.caller));
    else if (call->origin && call->origin->profiler)
        end_slowly(call, call->origin->profiler);
}

/* The library's own receives have the mark of whichever call was running, but never the plane of the user's. */
static void note_match(struct request *request, struct envelope envelope, size_t size)
{
    struct record_site *site = envelope.context % CONTEXT_STEP == PLANE_P2P ? site_of_request(request) : NULL;

    if (own.generation == generation && UNLIKELY(own.caller->unsettled))
        waiting_note_match(request);
    if (!site || (site->kind != SITE_RECEIVE && site->role != ROLE_EXCHANGE))
        return;
    if (LIKELY(recorder.is_on))
        volumes_count_receipt(site, MIN(size, cursor_remaining(&request->cursor)));
    if (UNLIKELY(recorder.has_trace))
        arrows_match(request, site->role, envelope, size);
}

static void note_reaping(struct request *request)
{
    struct record_site *site = watched_call ? watched_call->profiler : NULL;

    if (site && site->kind == SITE_COMPLETION)
        volumes_count_completion(site, request);
    if (UNLIKELY(recorder.has_trace))
        arrows_reap(request);
}

bool calls_start(void)
{
    static const struct watcher watcher = {begin, end};
    static const struct p2p_observer for_profile = {note_match, NULL, note_reaping};
    static const struct p2p_observer for_trace = {note_match, arrows_claim, note_reaping};

    callers = calloc(CALLERS, sizeof *callers);
    if (!callers)
        return false;
    generation++;
    memset(recent, 0, sizeof recent);
    caller_count = site_count = inside = 0;
    calls_watch(WATCHER_PROFILE, &watcher);
    p2p_observe(P2P_OBSERVER_PROFILE, recorder.has_trace ? &for_trace : &for_profile);
    progress_on_idle = waiting_note_idle;
    return true;
}

void calls_stop(void)
{
    if (!callers)
        return;
    for (unsigned i = 0; i < MIN(caller_count, CALLERS); i++)
        waiting_settle(&callers[i]);
    calls_watch(WATCHER_PROFILE, NULL);
    p2p_observe(P2P_OBSERVER_PROFILE, NULL);
    progress_on_idle = NULL;
    free(callers);
    callers = NULL;
}
