/* Active-target synchronisation: fences, and post, start, complete and wait. */
#include "lib/coll/coll.h"
#include "lib/window/epoch.h"
#include "lib/window/origin.h"

static int fence(int assertions, struct window *window)
{
    TRY(epoch_check_assertions(assertions,
                               MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED));
    if (window->epoch != EPOCH_FENCE)
        TRY(epoch_check_none(window));
    TRY(epoch_check_unexposed(window));
    TRY(origin_flush_all(window, COMPLETE_REMOTELY));
    epoch_end(window);

    /* The barrier is needed under every assertion: it is what keeps the next epoch's direct accesses from a rank that
     * has not arrived. */
    int error = epoch_settle(window);

    TRY(coll_barrier(window->comm));
    window->epoch = assertions & MPI_MODE_NOSUCCEED ? EPOCH_NONE : EPOCH_FENCE;
    return error;
}

/* For a member of a group that find_members() has passed. */
static struct target *member_target(struct window *window, const struct group *group, int index)
{
    return window_target(window, group_rank_of(window->comm->group, group_peer(group, index)));
}

/* Makes the targets for a group's members, all of which must be in the window. */
static int find_members(struct window *window, MPI_Group handle, struct group **group)
{
    TRY(group_find(handle, "group", group));
    for (int index = 0; index < (*group)->size; index++) {
        int rank = group_rank_of(window->comm->group, group_peer(*group, index));

        if (rank == MPI_UNDEFINED)
            return ERROR(MPI_ERR_GROUP, "rank %d of group is not in the window's group", index);
        if (!target_of(window, rank))
            return ERROR_NO_MEMORY();
    }
    return MPI_SUCCESS;
}

static int post(MPI_Group group_handle, int assertions, struct window *window)
{
    struct group *group;

    TRY(epoch_check_assertions(assertions, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT));
    TRY(find_members(window, group_handle, &group));
    TRY(epoch_check_unexposed(window));
    if (window->epoch == EPOCH_FENCE)
        TRY(epoch_check_none(window));
    window->is_exposed = true;
    for (int index = 0; index < group->size; index++) {
        struct target *origin = member_target(window, group, index);

        expect_completions(origin, 1);
        TRY(target_check_intact(origin));
        if (!(assertions & MPI_MODE_NOCHECK))
            TRY(origin_signal(origin, FRAME_POST, 0, 0));
    }
    return MPI_SUCCESS;
}

/* Whether the user may reach another rank's memory by load and store, of which we would not hear. */
static bool is_visible(const struct target *target)
{
    return target->peer != own_peer && (target->window->segment || target->is_visible);
}

/* Each target's post is awaited at the first access, so a rank may start before it posts. */
static int start(MPI_Group group_handle, int assertions, struct window *window)
{
    struct group *group;

    TRY(epoch_check_assertions(assertions, MPI_MODE_NOCHECK));
    TRY(find_members(window, group_handle, &group));
    TRY(epoch_check_none(window));
    window->epoch = EPOCH_START;
    window->assertions = assertions;
    for (int index = 0; index < group->size; index++)
        epoch_enter(member_target(window, group, index), TARGET_EXPECTED);
    LIST_EACH (link, &window->in_epoch) {
        struct target *target = CONTAINER_OF(link, struct target, in_epoch);

        if (is_visible(target))
            TRY(epoch_open(window, target->rank, &target));
    }
    return MPI_SUCCESS;
}

/* Tells the targets in this state, behind our operations. One that we never accessed must have posted first, or it
 * would count the news towards an earlier epoch. */
static int signal_completion(struct window *window, enum target_state state)
{
    LIST_EACH (link, &window->in_epoch) {
        struct target *target = CONTAINER_OF(link, struct target, in_epoch);

        if (target->state != state)
            continue;
        TRY(epoch_open(window, target->rank, &target));
        flights_land(target);
        TRY(origin_signal(target, FRAME_COMPLETE, 0, 0));
    }
    return MPI_SUCCESS;
}

static int complete(struct window *window)
{
    if (window->epoch != EPOCH_START)
        return ERROR(MPI_ERR_RMA_SYNC, "win is not in an epoch that MPI_Win_start opened");
    TRY(signal_completion(window, TARGET_OPEN));
    TRY(signal_completion(window, TARGET_EXPECTED));
    TRY(origin_flush_all(window, COMPLETE_LOCALLY));
    epoch_end(window);
    return epoch_settle(window);
}

static int window_find_exposed(MPI_Win handle, const char *argument, struct window **window)
{
    TRY(window_find_intact(handle, argument, window));
    return (*window)->is_exposed ? MPI_SUCCESS : ERROR(MPI_ERR_RMA_SYNC, "win is not exposed; call MPI_Win_post first");
}

static bool have_all_completed(void *argument)
{
    const struct window *window = argument;

    return window->awaited_origins <= 0;
}

static int wait_for_origins(struct window *window)
{
    static const struct condition completes = {WAIT_WINDOW_COMPLETES, have_all_completed, NULL};

    TRY(window_wait(window, &completes, window));
    window->is_exposed = false;
    return MPI_SUCCESS;
}

static int test_for_origins(struct window *window, int *flag)
{
    if (!have_all_completed(window))
        progress_test();
    TRY(window_check_intact(window));
    *flag = have_all_completed(window);
    window->is_exposed = !*flag;
    return MPI_SUCCESS;
}

#include "api/window/active.inc"
