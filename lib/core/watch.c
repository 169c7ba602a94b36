#include "lib/core/watch.h"

#include <string.h>

THREAD_LOCAL struct watched_call *watched_call;

static const struct watcher *watchers[WATCHER_SEATS];
static uint64_t tickets;

static void review(void)
{
    calls_are_plain = call_is_allowed;
    for (int seat = 0; seat < WATCHER_SEATS; seat++)
        calls_are_plain &= !watchers[seat];
}

void calls_allow(bool are_allowed)
{
    call_is_allowed = are_allowed;
    review();
}

void calls_watch(enum watcher_seat seat, const struct watcher *watcher)
{
    watchers[seat] = watcher;
    review();
}

static struct call call_of(const struct watched_call *call)
{
    return (struct call){call->function->name, call->origin ? origin_mark(call->origin, call->ticket) : call->site};
}

bool watch_begin(struct watched_call *call, const void *handle)
{
    if (UNLIKELY(!call_is_allowed)) {
        call->error = call_fail(handle, call_refuse());
        return false;
    }
    call->site = current_call.site;
    call->ticket = ++tickets & TICKET_MASK;
    call->outer = watched_call;
    watched_call = call;
    for (int seat = 0; seat < WATCHER_SEATS; seat++) {
        if (watchers[seat]) {
            call->seen_by |= 1U << seat;
            watchers[seat]->begin(call);
        }
    }
    this_thread.pass = call_of(call);
    lock_release();
    return true;
}

static void leave(struct watched_call *call, int error)
{
    this_thread.pass.function = NULL; /* it is still there if the last watcher has left meanwhile */

    /* The call that stops the library has lost its origin. */
    if (call_is_allowed)
        current_call = call_of(call);
    call->error = error;
    for (int seat = WATCHER_SEATS; seat-- > 0;)
        if (watchers[seat] && call->seen_by >> seat & 1 && call_is_allowed)
            watchers[seat]->end(call);
    watched_call = call->outer;
}

int watch_end(struct watched_call *call, int error)
{
    lock_acquire();
    if (LIKELY(watched_call == call))
        leave(call, error);
    lock_release();
    return error;
}

void watch_end_early(int error)
{
    if (watched_call && current_call.function == watched_call->function->name)
        leave(watched_call, error);
}

const struct watched_function *watched_function_named(const char *name)
{
    for (size_t i = 0; i < watched_function_count; i++)
        if (strcmp(watched_functions[i].name, name) == 0)
            return &watched_functions[i];
    return NULL;
}

#include "api/core/watched_functions.inc"
