/* Access epochs. An epoch opens each of its targets at the first access, so that its cost follows the ranks that it
 * touches. Functions that return int give an error code. */
#ifndef LIB_WINDOW_EPOCH_H
#define LIB_WINDOW_EPOCH_H

#include "lib/window/window.h"

/* Waits until the current epoch lets us access this rank. */
int epoch_open(struct window *window, int rank, struct target **result);

/* For calls that need no access epoch to be open. */
int epoch_check_none(const struct window *window);

/* For calls that need no exposure epoch of MPI_Win_post to be open. */
int epoch_check_unexposed(const struct window *window);

/* `allowed` is a set of MPI_MODE_ flags. */
int epoch_check_assertions(int assertions, int allowed);

static inline void epoch_enter(struct target *target, enum target_state state)
{
    if (target->state == TARGET_CLOSED)
        list_append(&target->window->in_epoch, &target->in_epoch);
    target->state = state;
}

static inline void epoch_leave(struct target *target)
{
    list_remove(&target->in_epoch);
    target->state = TARGET_CLOSED;
}

/* `count` is 1 for our MPI_Win_post, and -1 for the origin's answering MPI_Win_complete. */
static inline void expect_completions(struct target *origin, int count)
{
    origin->completions_owed += count;
    origin->window->awaited_origins += count;
}

void epoch_end(struct window *window);

/* The last step of every call that completes operations. */
static inline int epoch_settle(struct window *window)
{
    int error = window->error;

    /* Accesses by load and store or by the transport's copies count as complete from here. So no later access may pass
     * a get's loads, as when it has read a flag, and no later store may pass those of a put or an accumulate, as when
     * it sets one. The partner is the same fence in the other process, or its MPI_Win_sync.
     *
     * After a put no later load may pass either, which alone costs an instruction on x86. Accumulates do without that:
     * they may only be raced by other accumulates, which take the accumulate lock. */
    if (window->owes_fence)
        atomic_thread_fence(memory_order_seq_cst);
    else
        atomic_thread_fence(memory_order_acq_rel);
    window->owes_fence = false;
    if (UNLIKELY(error != MPI_SUCCESS))
        window->error = MPI_SUCCESS;
    return error;
}

#endif
