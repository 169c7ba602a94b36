/* The choice of the path for an access. */
#include "lib/window/atomic.h"
#include "lib/window/flight.h"
#include "lib/window/origin.h"

/* Up to this size a frame and its answer take less time than a copy by the transport, if the target is polling. */
enum { SMALL_ACCESS = FRAME_DATA_MAX };

/* Past this size an accumulate by copies takes longer than waking the target's engine. */
enum { LONG_ACCUMULATE = 128 << 10 };

/* Past this size a transfer pays for asking for a key of its own. */
enum { KEYED_ACCESS = 128 << 10 };

static bool is_accumulate(const struct access *access)
{
    return access->kind == FRAME_ACCUMULATE || access->kind == FRAME_SWAP;
}

/* For so long a target that has attended is taken to attend still. Each look takes a cache line from it. */
#define TRUST (10 * MICROSECOND)

static bool is_in_active_epoch(const struct target *target)
{
    return target->window->epoch == EPOCH_FENCE || target->window->epoch == EPOCH_START;
}

/* Ranks that access each other are in and out of MPI all the time. Each would find the other away and copy for itself,
 * unless it looked a few times, and attended meanwhile. A target that is always found stays in one call and leaves its
 * line alone, so a look costs less than the clock. This may handle frames. */
static void look_for_target(struct target *target)
{
    enum { LOOKS = 8, LOOKS_IF_LATELY_SEEN = 64, STEADY = 8 };

    if (target->times_found == STEADY) {
        if (peer_is_attending(target->peer))
            return;
        target->times_found = 0;
    }

    uint64_t now = clock_now(), age = now - target->attended_at;

    target->is_attending = age < TRUST;
    for (int looks = age < 2 * TRUST ? LOOKS_IF_LATELY_SEEN : LOOKS; !target->is_attending && looks > 0; looks--) {
        target->is_attending = peer_is_attending(target->peer);
        target->times_found = target->is_attending ? target->times_found + 1 : 0;
        if (target->is_attending)
            target->attended_at = now;
        else
            progress_glance();
    }
}

/* Whether frames would be served in time without waking the target's engine. */
static bool will_be_served(const struct target *target)
{
    return is_in_active_epoch(target) || target->is_attending;
}

/* Whether copying its runs one by one would take longer than waking the target's engine. */
static NOINLINE bool is_finely_scattered(struct cursor cursor)
{
    enum { MANY_RUNS = 256, SHORT_RUN = 2 << 10 };
    struct iovec runs[MANY_RUNS];
    size_t size = MIN(cursor.size, (size_t)MANY_RUNS * SHORT_RUN);

    return cursor.type && cursor_runs(&cursor, runs, MANY_RUNS, &size) == MANY_RUNS;
}

/* A device takes less time than the target's processor, and leaves that to the program. */
static bool suits_device(const struct target *target, const struct access *access)
{
    return target->peer->is_over_network && peer_port(target->peer)->has_rdma && !is_accumulate(access);
}

/* A copy by the transport costs the kernel a look-up for each run, and an accumulate must cross twice. */
static bool prefers_frames(const struct target *target, const struct access *access)
{
    size_t size = access->target.size;

    if (target->window->access != ACCESS_AUTO)
        return false;
    if (suits_device(target, access) && !access->target.type)
        return false;
    if ((size <= SMALL_ACCESS || access->target.type || is_accumulate(access)) && will_be_served(target))
        return true;
    return (is_accumulate(access) && size > LONG_ACCUMULATE) || is_finely_scattered(access->target);
}

static bool can_go_directly(const struct target *target, const struct view *view, const struct access *access)
{
    /* An accumulate must not overtake those that are on their way in frames. */
    if (is_accumulate(access) && (!target->control || target->finished < target->last_accumulate))
        return false;
    if (view->remote.mapped)
        return true;
    return view->is_attached && !view->has_failed &&
           (target->window->flavor != MPI_WIN_FLAVOR_DYNAMIC || !prefers_frames(target, access));
}

/* For a window that is not dynamic. Without its control block we have no key, and unless there is a device only a
 * large transfer pays for asking. */
static bool is_worth_a_view(const struct target *target, const struct access *access)
{
    if (target->mapped || (target->window->atomic_sizes && target_memory(target)))
        return true;
    if (prefers_frames(target, access))
        return false;
    if (target->control || (target->views.count > 0 && !target->peer->is_over_network))
        return true;
    return target->window->access != ACCESS_MESSAGES && target->peer->transport->memory && !is_accumulate(access) &&
           (access->target.size > SMALL_ACCESS || suits_device(target, access));
}

static int check_attached(struct target *target, uint64_t start, uint64_t size)
{
    for (uint64_t next = start, left = size;;) {
        struct view *view;

        TRY(view_find(target, next, 1, &view));
        if (!view)
            return ERROR(MPI_ERR_RMA_RANGE,
                         "the access has %llu bytes at address %#llx, but rank %d has no memory attached at %#llx",
                         (unsigned long long)size, (unsigned long long)start, target->rank, (unsigned long long)next);
        if (range_holds(&view->node.range, next, left))
            return MPI_SUCCESS;
        left -= view->node.range.start + view->node.range.size - next;
        next = view->node.range.start + view->node.range.size;
    }
}

/* A datatype may gather its bytes from several regions of a dynamic window. */
static NOINLINE int check_all_attached(struct target *target, struct cursor cursor)
{
    while (cursor_remaining(&cursor)) {
        struct iovec runs[FRAME_STRIDES_MAX];
        size_t size = cursor_remaining(&cursor);
        size_t count = cursor_runs(&cursor, runs, COUNT_OF(runs), &size);

        for (size_t i = 0; i < count; i++)
            TRY(check_attached(target, (uintptr_t)runs[i].iov_base, runs[i].iov_len));
    }
    return MPI_SUCCESS;
}

/* Replaces a view whose key may be stale with a new one, or with NULL. Memory cannot be detached during an access. */
static NOINLINE int renew(struct target *target, const struct access *access, struct range extent, struct view **view)
{
    bool is_worth_it = access->target.size > KEYED_ACCESS && !(*view)->has_failed && !is_accumulate(access) &&
                       target->window->access != ACCESS_MESSAGES && target->peer->transport->memory &&
                       !prefers_frames(target, access);

    *view = NULL;
    if (is_worth_it)
        TRY(view_ask(target, extent.start, true, view));
    if (*view && !range_holds(&(*view)->node.range, extent.start, extent.size))
        *view = NULL;
    return MPI_SUCCESS;
}

/* Checks that the access is inside the window. The view is NULL if no known one holds all of it. */
static int locate(struct target *target, const struct access *access, struct range extent, struct view **view)
{
    *view = NULL;
    if (target->window->flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        TRY(view_find(target, extent.start, extent.size, view));
        if (*view && range_holds(&(*view)->node.range, extent.start, extent.size))
            return views_go_stale(target) ? renew(target, access, extent, view) : MPI_SUCCESS;
        *view = NULL;
        return check_all_attached(target, access->target);
    }
    if (!range_holds(&(struct range){0, target->size}, extent.start, extent.size))
        return ERROR(MPI_ERR_RMA_RANGE, "the access spans %llu bytes at offset %lld, but rank %d's window has %llu",
                     (unsigned long long)extent.size, (long long)extent.start, target->rank,
                     (unsigned long long)target->size);
    return is_worth_a_view(target, access) ? view_find(target, extent.start, extent.size, view) : MPI_SUCCESS;
}

int access_start(struct target *target, struct access *access, struct range extent, struct request *request)
{
    struct view *view;

    if (!target->mapped && target->peer->transport->is_attending && !is_in_active_epoch(target))
        look_for_target(target);
    TRY(locate(target, access, extent, &view));
    if (UNLIKELY(target->window->atomic_sizes) && is_accumulate(access) && atomics_apply_to(target->window, access)) {
        TRY(atomics_accumulate(target, access));
    } else if (view && can_go_directly(target, view, access)) {
        if (view->remote.mapped || !target->peer->is_over_network)
            access_directly(target, view, access);
        else if (flight_start(target, view, access, request))
            return MPI_SUCCESS;
    }
    if (cursor_remaining(&access->target)) {
        TRY(origin_issue(target, access, request));
        if (is_accumulate(access))
            target->last_accumulate = target->issued;
        origin_make_room(target);
    } else if (request) {
        /* A get is complete with its request, so no later access may pass its loads. Pairs with the writer's fence in
         * epoch_settle(). */
        atomic_thread_fence(memory_order_acquire);
        request_complete(request);
    }
    return MPI_SUCCESS;
}
