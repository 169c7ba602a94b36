/* What an origin remembers of a target's regions.
 *
 * The views of a dynamic window hold until the generation in the target's control block moves. An origin that cannot
 * map that block cannot tell, so it sends frames, which the target checks, and forgets when one is refused. For a large
 * transfer it asks for a key, which serves for that one only. */
#include "lib/window/members.h"
#include "lib/window/origin.h"
#include "lib/window/region.h"

#include <stdlib.h>

enum { VIEWS_MAX = 1 << 14 };

void view_release(struct view *view)
{
    if (--view->references > 0)
        return;
    if (view->is_attached)
        view->peer->transport->memory->detach(view->peer->endpoint, &view->remote);
    free(view);
}

static void release_range(struct range *range)
{
    view_release(CONTAINER_OF(range, struct view, node.range));
}

void views_forget(struct target *target)
{
    range_set_clear(&target->views, release_range);
}

static void attach(const struct target *target, struct view *view, const struct memory_key *key)
{
    const struct window *window = target->window;
    const struct minimpi_memory *memory = target->peer->transport->memory;

    if (target->peer == own_peer)
        view->remote.mapped = window_address(window, view->node.range.start);
    else if (window->segment)
        view->remote.mapped = window->segment + member_of(window, target->rank)->place;
    else if (memory && key->size > 0 && key->size <= MINIMPI_KEY_MAX)
        view->is_attached =
            memory->attach(target->peer->endpoint, key->bytes, key->size, view->node.range.size, &view->remote);
}

struct view *view_add(struct target *target, struct range range, const struct memory_key *key)
{
    struct view *view = malloc(sizeof *view);
    struct range *stale;

    if (!view)
        return NULL;
    if (target->views.count == VIEWS_MAX)
        views_forget(target);
    while ((stale = range_set_overlap(&target->views, &range))) {
        range_set_remove(&target->views, stale);
        release_range(stale);
    }
    *view = (struct view){.node.range = range, .references = 1, .peer = target->peer};
    attach(target, view, key);
    range_set_add(&target->views, &view->node);
    return view;
}

static void note_generation(struct target *target, unsigned generation)
{
    if (target->generation != generation)
        views_forget(target);
    target->generation = generation;
}

int target_ask(struct target *target, uint64_t offset, unsigned flags, struct description *description)
{
    struct access question = access_of_bytes(FRAME_DESCRIBE, offset, sizeof *description, NULL, description);

    question.flags = (uint8_t)flags;
    *description = (struct description){0};
    TRY(origin_issue(target, &question, NULL));
    return origin_wait_for(target, target->issued);
}

int target_describe(struct target *target, uint64_t offset, bool wants_key, struct description *description)
{
    if (target->peer == own_peer) {
        region_describe(target->window, offset, NULL, description);
        return MPI_SUCCESS;
    }
    TRY(target_ask(target, offset, wants_key ? FRAME_WANTS_KEY : 0, description));

    const struct range *range = &description->range;
    if (range->size && (range->start + range->size < range->start || !range_holds(range, offset, 1)))
        channel_refuse(target->peer, "the description of another region than was asked about");
    return MPI_SUCCESS;
}

int view_ask(struct target *target, uint64_t start, bool wants_key, struct view **view)
{
    struct description description;

    *view = NULL;
    TRY(target_describe(target, start, wants_key, &description));
    note_generation(target, (unsigned)description.generation);
    if (!description.range.size)
        return MPI_SUCCESS;
    *view = view_add(target, description.range, &description.key);
    if (!*view)
        return ERROR_NO_MEMORY();
    (*view)->has_failed = wants_key && !(*view)->is_attached;
    return MPI_SUCCESS;
}

int view_find(struct target *target, uint64_t start, uint64_t size, struct view **view)
{
    /* Pairs with the increment in detach(). A program that learns of a detach has synchronised with the target since,
     * by a message or by the fence in epoch_settle(), so no stronger order is needed. */
    if (target->control)
        note_generation(target, atomic_load_explicit(&target->control->generation, memory_order_relaxed));

    struct range *known = range_set_at(&target->views, start);
    if (LIKELY(known && range_holds(known, start, size))) {
        *view = CONTAINER_OF(known, struct view, node.range);
        return MPI_SUCCESS;
    }
    return view_ask(target, start, !views_go_stale(target), view);
}
