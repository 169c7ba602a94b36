#include "lib/window/epoch.h"

static const char *const openers[] = {[EPOCH_FENCE] = "MPI_Win_fence",
                                      [EPOCH_START] = "MPI_Win_start",
                                      [EPOCH_LOCK] = "MPI_Win_lock",
                                      [EPOCH_LOCK_ALL] = "MPI_Win_lock_all"};
static const char *const closers[] = {[EPOCH_FENCE] = "MPI_Win_fence",
                                      [EPOCH_START] = "MPI_Win_complete",
                                      [EPOCH_LOCK] = "MPI_Win_unlock",
                                      [EPOCH_LOCK_ALL] = "MPI_Win_unlock_all"};

int epoch_check_none(const struct window *window)
{
    if (LIKELY(window->epoch == EPOCH_NONE || (window->epoch == EPOCH_FENCE && list_is_empty(&window->in_epoch))))
        return MPI_SUCCESS;
    return ERROR(MPI_ERR_RMA_SYNC, "win is in an access epoch that %s opened; close it with %s first",
                 openers[window->epoch], closers[window->epoch]);
}

int epoch_check_unexposed(const struct window *window)
{
    if (LIKELY(!window->is_exposed))
        return MPI_SUCCESS;
    return ERROR(MPI_ERR_RMA_SYNC,
                 "win is in an exposure epoch that MPI_Win_post opened; close it with MPI_Win_wait first");
}

int epoch_check_assertions(int assertions, int allowed)
{
    if (LIKELY(!(assertions & ~allowed)))
        return MPI_SUCCESS;
    return ERROR(MPI_ERR_ASSERT, "assert is %d, of which this call does not take %#x", assertions,
                 (unsigned)(assertions & ~allowed));
}

static bool has_posted(void *argument)
{
    const struct target *target = argument;

    return target->posts > 0;
}

static bool is_not_opening(void *target)
{
    return ((struct target *)target)->state != TARGET_OPENING;
}

static const struct condition post = {WAIT_TARGET_OPENING, has_posted, NULL};
static const struct condition opening_by_other_thread = {WAIT_TARGET_OPENING, is_not_opening, NULL};

static int reject(const struct window *window, int rank)
{
    if (window->epoch == EPOCH_START)
        return ERROR(MPI_ERR_RMA_SYNC, "rank %d is not in the group that was given to MPI_Win_start", rank);
    if (window->epoch == EPOCH_LOCK)
        return ERROR(MPI_ERR_RMA_SYNC, "rank %d is not locked; call MPI_Win_lock for it first", rank);
    return ERROR(MPI_ERR_RMA_SYNC,
                 "no access epoch is open for rank %d; call MPI_Win_lock, MPI_Win_lock_all, MPI_Win_start or "
                 "MPI_Win_fence first",
                 rank);
}

static bool includes(const struct window *window, const struct target *target)
{
    return window->epoch == EPOCH_FENCE || window->epoch == EPOCH_LOCK_ALL || target->state != TARGET_CLOSED;
}

static int synchronise_with(struct window *window, struct target *target)
{
    if (window->epoch == EPOCH_START && !(window->assertions & MPI_MODE_NOCHECK)) {
        TRY(window_wait(window, &post, target));
        target->posts--;
    }
    return MPI_SUCCESS;
}

int epoch_open(struct window *window, int rank, struct target **result)
{
    TRY(target_reach(window, rank, result));

    struct target *target = *result;
    TRY(window_wait(window, &opening_by_other_thread, target));
    if (target->state == TARGET_OPEN)
        return MPI_SUCCESS;
    if (!includes(window, target))
        return reject(window, rank);
    epoch_enter(target, TARGET_OPENING);

    int error = synchronise_with(window, target);
    if (error != MPI_SUCCESS)
        epoch_leave(target);
    else
        epoch_enter(target, TARGET_OPEN);
    return error;
}

void epoch_end(struct window *window)
{
    LIST_EACH (link, &window->in_epoch)
        epoch_leave(CONTAINER_OF(link, struct target, in_epoch));
    window->epoch = EPOCH_NONE;
}
