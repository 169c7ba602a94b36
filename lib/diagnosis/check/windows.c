#include "lib/diagnosis/check/windows.h"

#include "lib/diagnosis/arguments.h"
#include "lib/diagnosis/check/accesses.h"
#include "lib/diagnosis/check/contents.h"
#include "lib/diagnosis/check/memory.h"
#include "lib/diagnosis/check/races.h"
#include "lib/window/region.h"

#include <stdlib.h>

/* A larger window is summed at each fence only once the program has asserted MPI_MODE_NOSTORE on it. */
enum { ALWAYS_SUMMED = 4096 };

enum { REGIONS_FOLLOWED = 8 };

struct checked_window {
    struct keyed_node node; /* by handle */
    struct list link;
    uint32_t context;
    struct accesses accesses;
    /* That of MPI_Win_create, or the regions that were attached last. One that is not in use has no lender. */
    struct lent_memory lent[REGIONS_FOLLOWED];
    unsigned attachments;

    /* For MPI_MODE_NOSTORE. */
    bool asserts_no_stores;
    const struct spot *summed_at; /* the last fence, unless there is no sum or another synchronisation has followed */
    uint64_t checksum, writes;    /* the second is `exposure_writes` in that fence */
};

static struct keyed_queue by_handle;
static struct list windows = LIST_EMPTY(windows);

static struct checked_window *find(MPI_Win handle)
{
    struct keyed_node *node = *keyed_queue_place(&by_handle, (struct queue_key){(uintptr_t)handle, 0});

    return node ? CONTAINER_OF(node, struct checked_window, node) : NULL;
}

static struct cursor memory_of(const struct window *window)
{
    return cursor_of_bytes(window->base, (size_t)window->size);
}

static void adopt(struct watched_call *call)
{
    struct window *window = object_find(*call->new_win, OBJECT_WINDOW);
    struct checked_window *checked = check_allocate(sizeof *checked);

    checked->context = window->comm->context;
    accesses_init(&checked->accesses, window);
    if (window->flavor == MPI_WIN_FLAVOR_CREATE && window->size > 0) {
        checked->lent[0] = memory_lend(memory_of(window), spot_of_call(call));
        exposure_lend(checked->context, &checked->lent[0]);
    }
    keyed_queue_add(&by_handle, (struct queue_key){(uintptr_t)*call->new_win, 0}, &checked->node);
    list_append(&windows, &checked->link);
}

static void forget(struct checked_window *checked)
{
    accesses_clear(&checked->accesses);
    exposure_forget(checked->context);
    keyed_queue_remove(&by_handle, &checked->node);
    list_remove(&checked->link);
    free(checked);
}

static void check_new_memory(struct watched_call *call)
{
    struct block block;

    if (call->buffer_count == 0 || !buffer_block(&call->buffers[0], NULL, 0, &block) || block.cursor.size == 0)
        return;
    const char *fault = memory_unmapped(block.cursor);

    if (fault)
        finding(spot_of_call(call), NULL, "base, which is to hold %zu bytes, %s", block.cursor.size, fault);
}

static bool withdraws_memory(enum family family)
{
    return family == FAMILY_WIN_FREE || family == FAMILY_WIN_DETACH;
}

/* Many programs free the memory just before they withdraw it, when nothing will touch it any more. */
static void check_memory(struct watched_call *call, const struct lent_memory *lent)
{
    const char *out_of_scope = memory_out_of_scope(lent->cursor),
               *fault = out_of_scope ? out_of_scope : lent_memory_gone(lent);

    if (fault && !out_of_scope && withdraws_memory(call->function->family))
        note(NOTE_MEMORY, spot_of_call(call), lent->lender, "the window's memory %s; " KEEP_WINDOW_MEMORY, fault);
    else if (fault)
        finding(spot_of_call(call), lent->lender, "the window's memory %s; " KEEP_WINDOW_MEMORY, fault);
}

static bool exposes_memory(enum family family)
{
    return family == FAMILY_WIN_FENCE || family == FAMILY_WIN_POST || family == FAMILY_WIN_WAIT;
}

static void begin_fence(struct watched_call *call, struct checked_window *checked)
{
    if (call->assertions & MPI_MODE_NOPRECEDE && checked->accesses.latest)
        finding(spot_of_call(call), checked->accesses.latest,
                "it asserts MPI_MODE_NOPRECEDE, but completes this rank's %s; remove the assertion",
                checked->accesses.latest->function);
    checked->accesses.latest = NULL;
    accesses_complete(&checked->accesses, ALL_TARGETS);
    accesses_close(&checked->accesses, ALL_TARGETS, CLOSE_NOTHING);
}

/* Every origin has made sure that we have heard of its accesses, and none can make another until we go on. */
static void agree_on_fence(struct watched_call *call, struct checked_window *checked)
{
    const struct window *window = checked->accesses.window;

    if (call->assertions & MPI_MODE_NOSTORE) {
        if (checked->summed_at && checked->writes == exposure_writes &&
            checked->checksum != contents_checksum(memory_of(window)))
            finding(spot_of_call(call), checked->summed_at,
                    "it asserts MPI_MODE_NOSTORE, but this rank has changed its window's memory since the last fence; "
                    "remove the assertion");
        checked->asserts_no_stores = true;
    }
    checked->writes = exposure_writes;
    exposure_fence(window, spot_of_call(call), call->assertions);
}

/* Other ranks may store to a shared window, and those of other jobs do not tell us of their accesses. */
static void end_fence(struct watched_call *call, struct checked_window *checked)
{
    const struct window *window = checked->accesses.window;

    checked->summed_at = NULL;
    if (window->flavor == MPI_WIN_FLAVOR_SHARED || window->size == 0 || !comm_is_of_own_job(window->comm) ||
        (window->size > ALWAYS_SUMMED && !checked->asserts_no_stores))
        return;
    checked->checksum = contents_checksum(memory_of(window));
    checked->summed_at = spot_of_call(call);
}

/* NULL if the call will reject it. */
static const struct group *members_of(const struct watched_call *call, const struct window *window)
{
    const struct group *group = object_find(call->group, OBJECT_GROUP);

    for (int i = 0; group && i < group->size; i++)
        if (group_rank_of(window->comm->group, group_peer(group, i)) == MPI_UNDEFINED)
            return NULL;
    return comm_is_of_own_job(window->comm) ? group : NULL;
}

static void begin_start(struct watched_call *call, struct checked_window *checked)
{
    const struct spot *spot = spot_of_call(call);
    const struct window *window = checked->accesses.window;
    const struct group *group = window->epoch <= EPOCH_FENCE ? members_of(call, window) : NULL;

    for (int i = 0; group && i < group->size; i++)
        accesses_tell(&checked->accesses, group_rank_of(window->comm->group, group_peer(group, i)), CHECK_MEMO_START,
                      call, spot);
}

static void begin_post(struct watched_call *call, const struct checked_window *checked)
{
    const struct spot *spot = spot_of_call(call);
    const struct window *window = checked->accesses.window;
    const struct group *group = window->is_exposed ? NULL : members_of(call, window);

    /* A start that has wrongly asserted that we have posted should find that we have not. */
    progress_catch_up();
    if (group)
        exposure_post(window, spot, call->assertions, group);
}

static void finish(struct checked_window *checked, int rank, enum closing closing)
{
    accesses_complete(&checked->accesses, rank);
    accesses_close(&checked->accesses, rank, closing);
}

static void begin_completion(const struct watched_call *call, struct checked_window *checked)
{
    switch (call->function->family) {
    case FAMILY_WIN_COMPLETE:
        finish(checked, ALL_TARGETS, CLOSE_NOTHING);
        break;
    case FAMILY_WIN_UNLOCK:
        finish(checked, call->target_rank, CLOSE_LOCK);
        break;
    case FAMILY_WIN_UNLOCK_ALL:
        finish(checked, ALL_TARGETS, CLOSE_LOCK);
        break;
    case FAMILY_WIN_FLUSH:
        finish(checked, call->target_rank, CLOSE_ACCESSES);
        break;
    case FAMILY_WIN_FLUSH_ALL:
        finish(checked, ALL_TARGETS, CLOSE_ACCESSES);
        break;
    case FAMILY_WIN_FLUSH_LOCAL:
        finish(checked, call->target_rank, CLOSE_FETCHES);
        break;
    case FAMILY_WIN_FLUSH_LOCAL_ALL:
        finish(checked, ALL_TARGETS, CLOSE_FETCHES);
        break;
    default:
        break;
    }
}

void window_call_begin(struct watched_call *call)
{
    enum family family = call->function->family;
    struct checked_window *checked = find(call->win);

    races_forget();
    if (family == FAMILY_WIN_CREATE || family == FAMILY_WIN_ATTACH)
        check_new_memory(call);
    if (!checked || call->buffer_count > 0)
        return;
    for (int i = 0; i < REGIONS_FOLLOWED; i++)
        if (checked->lent[i].lender && (exposes_memory(family) || withdraws_memory(family)))
            check_memory(call, &checked->lent[i]);
    if (family == FAMILY_WIN_FENCE && checked->accesses.window->epoch <= EPOCH_FENCE) {
        begin_fence(call, checked);
        return;
    }
    checked->summed_at = NULL;
    if (family == FAMILY_WIN_START)
        begin_start(call, checked);
    else if (family == FAMILY_WIN_POST)
        begin_post(call, checked);
    else
        begin_completion(call, checked);
}

void window_call_agreed(struct watched_call *call)
{
    struct checked_window *checked = find(call->win);

    if (checked && call->function->family == FAMILY_WIN_FENCE)
        agree_on_fence(call, checked);
}

static void end_attach(struct watched_call *call, struct checked_window *checked)
{
    struct cursor memory = cursor_of_bytes(call->buffers[0].address, (size_t)call->buffers[0].count);

    if (memory.size > 0)
        checked->lent[checked->attachments++ % REGIONS_FOLLOWED] = memory_lend(memory, spot_of_call(call));
}

static void end_detach(struct checked_window *checked)
{
    for (struct lent_memory *lent = checked->lent; lent < checked->lent + REGIONS_FOLLOWED; lent++)
        if (lent->lender && !regions_cover(checked->accesses.window, (uintptr_t)lent->cursor.base, 1))
            lent->lender = NULL;
}

static void end_on_window(struct watched_call *call, struct checked_window *checked)
{
    enum family family = call->function->family;

    if (family == FAMILY_WIN_FENCE)
        end_fence(call, checked);
    else if (family == FAMILY_WIN_WAIT || (family == FAMILY_WIN_TEST && *call->flag))
        exposure_close(checked->accesses.window);
    else if (family == FAMILY_WIN_ATTACH)
        end_attach(call, checked);
    else if (family == FAMILY_WIN_DETACH)
        end_detach(checked);
    else if (family == FAMILY_WIN_LOCK)
        accesses_tell(&checked->accesses, call->target_rank, CHECK_MEMO_LOCK, call, spot_of_call(call));
}

void window_call_end(struct watched_call *call, struct record *record)
{
    struct checked_window *checked = find(call->win);
    bool has_succeeded = call->error == MPI_SUCCESS;

    /* A free that fails may have destroyed the window all the same. */
    if (checked && !object_find(call->win, OBJECT_WINDOW)) {
        forget(checked);
        checked = NULL;
    }
    if (record && checked && has_succeeded)
        access_add(&checked->accesses, call, record);
    else if (record)
        record_destroy(record);
    else if (checked && has_succeeded)
        end_on_window(call, checked);
    else if (call->new_win && has_succeeded)
        adopt(call);
}

void window_checks_start(void)
{
    keyed_queue_init(&by_handle);
    accesses_start();
    exposures_start();
}

void window_checks_stop(void)
{
    LIST_EACH (link, &windows)
        forget(CONTAINER_OF(link, struct checked_window, link));
    keyed_queue_clear(&by_handle);
    exposures_stop();
    accesses_stop();
}
