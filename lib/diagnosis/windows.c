/* Waits for a window's locks and epochs. */
#include "lib/comm/digest.h"
#include "lib/diagnosis/account.h"
#include "lib/window/window.h"
#include "support/text.h"

#include <string.h>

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

static uint64_t lock_identity(const struct target *target)
{
    return digest_peer(target->id, target->peer);
}

static const struct target *find_opening(const struct window *window)
{
    LIST_EACH (link, &window->in_epoch)
        if (CONTAINER_OF(link, struct target, in_epoch)->state == TARGET_OPENING)
            return CONTAINER_OF(link, struct target, in_epoch);
    return NULL;
}

static void describe_opening(const struct target *target, struct wait_account *wait)
{
    bool is_lock = target->window->epoch != EPOCH_START;

    wait->kind = is_lock ? WAIT_LOCK : WAIT_OTHER;
    wait->object = lock_identity(target);
    wait->peer = rank_in_job(target->peer);
    roster_append(&wait->entry, is_lock ? " for the lock at " : " for MPI_Win_post by ");
    if (wait->peer != NO_PEER)
        roster_append_peer(&wait->entry, wait->peer);
    else
        roster_append(&wait->entry, "a rank of another job");
    roster_append(&wait->entry, ", %s", window_label(target->window));
}

bool describe_window_wait(const struct long_wait *long_wait, struct wait_account *wait)
{
    const struct window *window;
    const struct target *target;

    for (uint32_t index = 0; (window = next_window(&index));) {
        if (long_wait->argument == window && window->awaited_origins > 0) {
            wait->kind = WAIT_OTHER;
            roster_append(&wait->entry, " for MPI_Win_complete by %d rank%s, %s", window->awaited_origins,
                          window->awaited_origins == 1 ? "" : "s", window_label(window));
            return true;
        }
    }
    /* The wait's argument does not say which target it is for, but only window calls open one. */
    if (!starts_with(wait->call, "MPI_Win_") && !strcasestr(wait->call, "put") && !strcasestr(wait->call, "get") &&
        !strcasestr(wait->call, "accumulate") && !strstr(wait->call, "_and_"))
        return false;
    for (uint32_t index = 0; (window = next_window(&index));) {
        if ((target = find_opening(window))) {
            describe_opening(target, wait);
            return true;
        }
    }
    return false;
}

void list_held_locks(struct account *account)
{
    const struct window *window;

    account->lock_count = 0;
    for (uint32_t index = 0; (window = next_window(&index));) {
        LIST_EACH (link, &window->in_epoch) {
            const struct target *target = CONTAINER_OF(link, struct target, in_epoch);

            if (target->held && account->lock_count < ACCOUNT_LOCKS)
                account->locks[account->lock_count++] =
                    (struct held_lock){lock_identity(target), target->held == MPI_LOCK_EXCLUSIVE};
        }
    }
}
