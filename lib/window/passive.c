/* Passive-target synchronisation: locks and flushes. */
#include "lib/window/epoch.h"
#include "lib/window/internal.h"
#include "lib/window/keeper.h"
#include "lib/window/lock_word.h"
#include "lib/window/origin.h"

static void leave_lock(struct window *window, struct target *target)
{
    epoch_leave(target);
    if (list_is_empty(&window->in_epoch))
        window->epoch = EPOCH_NONE;
}

int window_lock(int type, int rank, int assertions, MPI_Win handle)
{
    struct window *window;
    struct target *target;

    TRY(window_find_intact(handle, "win", &window));
    if (type != MPI_LOCK_SHARED && type != MPI_LOCK_EXCLUSIVE)
        return ERROR(MPI_ERR_LOCKTYPE, "lock_type is %d, not MPI_LOCK_SHARED or MPI_LOCK_EXCLUSIVE", type);
    TRY(window_check_rank(window, rank, "rank"));
    TRY(epoch_check_assertions(assertions, MPI_MODE_NOCHECK));
    if (window->epoch != EPOCH_LOCK)
        TRY(epoch_check_none(window));
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    TRY(target_reach(window, rank, &target));
    if (target->state != TARGET_CLOSED)
        return ERROR(MPI_ERR_RMA_SYNC, "rank is %d, which this process has locked already", rank);

    window->epoch = EPOCH_LOCK;
    epoch_enter(target, TARGET_OPENING);
    int error = assertions ? MPI_SUCCESS : lock_word_acquire(target, type);
    if (error != MPI_SUCCESS)
        leave_lock(window, target);
    else
        epoch_enter(target, TARGET_OPEN);
    return error;
}

static bool is_locked(const struct window *window, int rank)
{
    const struct target *target = window_target(window, rank);

    return window->epoch == EPOCH_LOCK && target && target->state == TARGET_OPEN;
}

static int finish(struct window *window)
{
    int error = epoch_settle(window);

    window_stay_responsive(window);
    return error;
}

int window_unlock(int rank, MPI_Win handle)
{
    struct window *window;

    TRY(window_find_intact(handle, "win", &window));
    TRY(window_check_rank(window, rank, "rank"));
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    if (!is_locked(window, rank))
        return ERROR(MPI_ERR_RMA_SYNC, "rank is %d, which MPI_Win_lock has not locked%s", rank,
                     window->epoch == EPOCH_LOCK_ALL ? "; end this epoch with MPI_Win_unlock_all" : "");

    struct target *target = window_target(window, rank);
    TRY(lock_word_release(target));
    TRY(origin_flush(target, COMPLETE_REMOTELY));
    if (LIKELY(is_locked(window, rank)))
        leave_lock(window, target);
    return finish(window);
}

static int acquire_all(struct window *window)
{
    struct target *keeper;

    TRY(target_reach(window, KEEPER, &keeper));
    epoch_enter(keeper, TARGET_OPENING);
    TRY(lock_word_acquire(keeper, LOCK_ALL));
    epoch_leave(keeper);
    return MPI_SUCCESS;
}

/* Nothing waits for a keeper that has left. */
static int release_all(struct window *window)
{
    struct target *keeper = window_target(window, KEEPER);

    if (keeper && keeper->peer->is_lost)
        keeper->held = 0;
    if (!keeper || !keeper->held)
        return MPI_SUCCESS;
    TRY(lock_word_release(keeper));
    return origin_flush(keeper, COMPLETE_REMOTELY);
}

static int lock_all(int assertions, struct window *window)
{
    TRY(epoch_check_assertions(assertions, MPI_MODE_NOCHECK));
    TRY(epoch_check_none(window));
    window->epoch = EPOCH_LOCK_ALL;

    int error = assertions ? MPI_SUCCESS : acquire_all(window);
    if (error != MPI_SUCCESS)
        epoch_end(window);
    return error;
}

static int unlock_all(struct window *window)
{
    if (window->epoch != EPOCH_LOCK_ALL)
        return ERROR(MPI_ERR_RMA_SYNC, "win is not in an epoch that MPI_Win_lock_all opened");
    TRY(origin_flush_all(window, COMPLETE_REMOTELY));
    TRY(release_all(window));
    epoch_end(window);
    return finish(window);
}

static int check_passive(const struct window *window)
{
    if (LIKELY(window->epoch == EPOCH_LOCK || window->epoch == EPOCH_LOCK_ALL))
        return MPI_SUCCESS;
    return ERROR(MPI_ERR_RMA_SYNC, "win is not locked; call MPI_Win_lock or MPI_Win_lock_all first");
}

static NOINLINE int flush_slowly(int rank, MPI_Win handle, enum completion completion)
{
    struct window *window;

    TRY(window_find_intact(handle, "win", &window));
    TRY(window_check_rank(window, rank, "rank"));
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    TRY(check_passive(window));
    if (window->epoch == EPOCH_LOCK && !is_locked(window, rank))
        return ERROR(MPI_ERR_RMA_SYNC, "rank is %d, which MPI_Win_lock has not locked", rank);

    struct target *target = window_target(window, rank);
    if (target)
        TRY(origin_flush(target, completion));
    return finish(window);
}

static ALWAYS_INLINE int flush(int rank, MPI_Win handle, enum completion completion)
{
    struct window *window;
    const struct target *target = window_open_target(handle, rank, &window);

    if (LIKELY(target && window->epoch >= EPOCH_LOCK && target->finished == target->issued && !window->flight_count))
        return finish(window);
    return flush_slowly(rank, handle, completion);
}

static int flush_all(struct window *window, enum completion completion)
{
    TRY(check_passive(window));
    TRY(origin_flush_all(window, completion));
    return finish(window);
}

static int synchronise_memory(struct window *window)
{
    window_stay_responsive(window);
    /* Orders the program's own loads and stores before and after the call. Pairs with this fence in another process, or
     * with that in its epoch_settle(). */
    atomic_thread_fence(memory_order_seq_cst);
    return MPI_SUCCESS;
}

#include "api/window/passive.inc"
