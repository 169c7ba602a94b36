/* The state that is kept for one rank of a window. It is made, and the rank's memory is mapped, on first use. */
#include "lib/window/loss.h"
#include "lib/window/region.h"

#include <stdlib.h>

struct target *target_of(struct window *window, int rank)
{
    const struct member *member = window_member(window, rank);
    struct target *target = window->targets[rank];

    if (target)
        return target;
    target = malloc(sizeof *target);
    if (!target)
        return NULL;
    *target = (struct target){.id = member->id,
                              .size = member->size,
                              .unit = member->unit,
                              .window = window,
                              .peer = comm_peer(window->comm, rank),
                              .rank = rank};
    list_init(&target->operations);
    list_init(&target->in_epoch);
    list_init(&target->busy);
    list_init(&target->lock_link);
    list_init(&target->shared_link);
    list_init(&target->loan_link);
    window->targets[rank] = target;
    return target;
}

static struct control *map_control(struct target *target)
{
    const struct member *member = window_member(target->window, target->rank);

    if (target->window->access != ACCESS_MESSAGES && target->peer->transport->memory == local_memory())
        peer_memory_map(target->peer, member->key, member->key_size, sizeof(struct control), &target->control_remote);
    return target->control_remote.mapped;
}

static int probe(struct target *target)
{
    struct window *window = target->window;

    peer_connect(target->peer);
    if (peer_is_foreign(target->peer) && peer_is_local(target->peer))
        peer_await(target->peer);
    if (UNLIKELY(target->peer->is_lost || window->comm->is_broken))
        return window_break(window);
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
        target->mapped = view->remote.mapped;
    }
    target->is_probed = true;
    return MPI_SUCCESS;
}

int target_probe(struct window *window, int rank, struct target **result)
{
    *result = target_of(window, rank);
    return *result ? probe(*result) : ERROR_NO_MEMORY();
}

void target_destroy(struct target *target)
{
    target_let_go(target);
    views_forget(target);
    peer_memory_unmap(target->peer, &target->control_remote);
    free(target);
}
