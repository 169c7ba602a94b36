/* Waits for a window's locks and epochs. */
#include "lib/comm/digest.h"
#include "lib/diagnosis/account.h"
#include "lib/window/keeper.h"

static const struct window *next_window(uint32_t *index)
{
    const struct id_table *table = &object_tables[OBJECT_WINDOW];

    while (*index < table->size) {
        const struct window *window = id_table_at(table, (*index)++);

        if (window && window->object.handles > 0 && window->targets)
            return window;
    }
    return NULL;
}

static const char *window_label(const struct window *window)
{
    return window->name && *window->name ? window->name : "a window";
}

const char *comm_label(const struct comm *comm)
{
    const struct window *window;

    for (uint32_t index = 0; (window = next_window(&index));)
        if (window->comm == comm)
            return window_label(window);
    return comm_describe(comm);
}

/* See locks_overlap(). */
static uint64_t lock_identity(const struct target *target)
{
    const struct window *window = target->window;
    uint64_t digest = digest_peer(window_id_at(window, 0), comm_peer(window->comm, 0));

    return digest << 32 | (window->epoch == EPOCH_LOCK_ALL ? 0 : (uint64_t)target->rank + 1);
}

static void describe_peer(const struct target *target, const char *what, struct wait_account *wait)
{
    wait->peer = rank_in_job(target->peer);
    wait_report_append(&wait->entry, " for %s ", what);
    if (wait->peer != NO_PEER)
        wait_report_append_peer(&wait->entry, wait->peer);
    else
        wait_report_append(&wait->entry, "a rank of another job");
}

void describe_target_opening(struct wait_account *wait, const void *argument)
{
    const struct target *target = argument;
    enum epoch epoch = target->window->epoch;

    wait->obstacle = epoch == EPOCH_START ? OBSTACLE_OTHER : OBSTACLE_LOCK;
    wait->object = lock_identity(target);
    if (epoch == EPOCH_LOCK_ALL)
        wait_report_append(&wait->entry, " for the lock at some rank");
    else
        describe_peer(target, epoch == EPOCH_START ? "MPI_Win_post by" : "the lock at", wait);
    wait_report_append(&wait->entry, ", %s", window_label(target->window));
}

void describe_window_lock(struct wait_account *wait, const void *argument)
{
    describe_target_opening(wait, *(const struct target *const *)argument);
}

void describe_window_completes(struct wait_account *wait, const void *argument)
{
    const struct window *window = argument;

    wait->obstacle = OBSTACLE_OTHER;
    wait_report_append(&wait->entry, " for MPI_Win_complete by %d rank%s, %s", window->awaited_origins,
                       window->awaited_origins == 1 ? "" : "s", window_label(window));
}

static void list_if_held(struct account *account, const struct target *target)
{
    if (target && target->held && account->lock_count < ACCOUNT_LOCKS)
        account->locks[account->lock_count++] =
            (struct held_lock){lock_identity(target), target->held == MPI_LOCK_EXCLUSIVE};
}

void list_held_locks(struct account *account)
{
    const struct window *window;

    account->lock_count = 0;
    for (uint32_t index = 0; (window = next_window(&index));) {
        if (window->epoch == EPOCH_LOCK_ALL) {
            list_if_held(account, window_target(window, KEEPER));
            continue;
        }
        LIST_EACH (link, &window->in_epoch)
            list_if_held(account, CONTAINER_OF(link, struct target, in_epoch));
    }
}

bool windows_have_flights(void)
{
    const struct window *window;

    for (uint32_t index = 0; (window = next_window(&index));)
        if (window->flight_count)
            return true;
    return false;
}
