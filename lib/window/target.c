/* The state that is kept for one rank of a window. It is made, and the rank is asked or mapped, on first use. */
#include "lib/window/atomic.h"
#include "lib/window/loss.h"
#include "lib/window/members.h"
#include "lib/window/slot.h"

#include <stdlib.h>

enum { FIRST_BUCKET_BITS = 4 };

static void add_to_bucket(struct window *window, struct target *target)
{
    struct target **bucket = window_bucket(window, target->rank);

    target->next_in_bucket = *bucket;
    *bucket = target;
}

/* Without memory the table stays as it is. */
static bool rehash(struct window *window, unsigned shift)
{
    struct target **buckets = calloc((size_t)1 << (32 - shift), sizeof(struct target *));

    if (!buckets)
        return false;
    free(window->targets);
    window->targets = buckets;
    window->target_shift = shift;
    LIST_EACH (link, &window->all_targets)
        add_to_bucket(window, CONTAINER_OF(link, struct target, link));
    return true;
}

int targets_start(struct window *window)
{
    return rehash(window, 32 - FIRST_BUCKET_BITS) ? MPI_SUCCESS : ERROR_NO_MEMORY();
}

/* A table that is at most a quarter full seldom has two targets in a bucket. */
static void add(struct window *window, struct target *target)
{
    list_append(&window->all_targets, &target->link);
    add_to_bucket(window, target);
    if (++window->target_count > UINT32_C(1) << 30 >> window->target_shift)
        rehash(window, window->target_shift - 1);
}

struct target *target_of(struct window *window, int rank)
{
    struct target *target = window_target(window, rank);

    if (target)
        return target;
    target = malloc(sizeof *target);
    if (!target)
        return NULL;
    *target = (struct target){.id = window_id_at(window, rank),
                              .size = window->has_one_size ? (uint64_t)window->size : NOT_ASKED,
                              .unit = window->has_one_unit ? (uint64_t)window->unit : NOT_ASKED,
                              .window = window,
                              .peer = comm_peer(window->comm, rank),
                              .rank = rank};

    const struct member *member = member_of(window, rank);
    if (member) {
        target->size = member->size;
        target->unit = member->unit;
    }
    list_init(&target->operations);
    list_init(&target->flights);
    list_init(&target->in_epoch);
    list_init(&target->busy);
    list_init(&target->lock_link);
    list_init(&target->shared_link);
    list_init(&target->loan_link);
    add(window, target);
    return target;
}

static struct control *map_control(struct target *target)
{
    const struct member *member = member_of(target->window, target->rank);

    if (member && target->window->access != ACCESS_MESSAGES && target->peer->transport->memory == local_memory())
        peer_memory_map(target->peer, member->key, member->key_size, sizeof(struct control), &target->control_remote);
    return target->control_remote.mapped;
}

/* Its engine answers if its application is away. */
static int ask_for_size_and_unit(struct target *target)
{
    struct description description;

    TRY(target_describe(target, 0, false, &description));
    if (description.range.size > INT64_MAX || description.unit - 1 >= INT64_MAX)
        channel_refuse(target->peer, "a window's description with a bad size or unit");
    target->size = description.range.size;
    target->unit = description.unit;
    return MPI_SUCCESS;
}

static int probe(struct target *target)
{
    struct window *window = target->window;

    peer_connect(target->peer);
    if (peer_is_foreign(target->peer) && peer_is_local(target->peer))
        peer_await(target->peer);
    if (target->size == NOT_ASKED || target->unit == NOT_ASKED)
        TRY(ask_for_size_and_unit(target));
    TRY(target_check_intact(target));
    if (target->is_probed)
        return MPI_SUCCESS; /* by another thread, meanwhile */
    if (window->segment)
        target->control = (struct control *)(void *)window->segment + target->rank;
    else if (!target->control)
        target->control = target->peer == own_peer ? window->control : map_control(target);
    if (target->control && target->size > 0) {
        const struct view *view = view_add(target, (struct range){0, target->size}, &target->control->key);

        if (!view)
            return ERROR_NO_MEMORY();
        if (!window->atomic_sizes)
            target->mapped = view->remote.mapped;
    }
    target->is_probed = true;
    return MPI_SUCCESS;
}

char *target_memory(const struct target *target)
{
    const struct range *range =
        target->window->atomic_sizes && target->control ? range_set_at(&target->views, 0) : NULL;

    return range ? CONTAINER_OF(range, struct view, node.range)->remote.mapped : target->mapped;
}

int target_probe(struct window *window, int rank, struct target **result)
{
    *result = target_of(window, rank);
    return *result ? probe(*result) : ERROR_NO_MEMORY();
}

static void destroy(struct target *target)
{
    target_let_go(target);
    views_forget(target);
    slot_forget(target);
    atomics_forget(target);
    peer_memory_unmap(target->peer, &target->control_remote);
    free(target);
}

void targets_stop(struct window *window)
{
    LIST_EACH (link, &window->all_targets)
        destroy(CONTAINER_OF(link, struct target, link));
    free(window->targets);
}
