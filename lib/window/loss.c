#include "lib/window/loss.h"

#include "lib/window/flight.h"
#include "lib/window/keeper.h"
#include "lib/window/origin.h"
#include "lib/window/serve.h"
#include "lib/window/slot.h"
#include "support/message.h"

bool has_abandoned_window;

/* A break stands in for every answer that a wait may need, so no condition asks about it. Each wait is followed by
 * window_check_intact(), and a broken window starts no new one. */
static void stop_dealings(struct target *target)
{
    if (target->state == TARGET_OPEN)
        target->state = TARGET_VOID;
    origin_abandon(target);
    target->finished = target->issued;
    target->is_granted = true;
    target->posts = 1;
}

int window_break(struct window *window)
{
    if (!window->is_broken) {
        window->is_broken = true;
        comm_break(window->comm);
        serve_stop(window);
        window->awaited_origins = window->unsettled = 0;
        window->settlements++;
        LIST_EACH (link, &window->all_targets)
            stop_dealings(CONTAINER_OF(link, struct target, link));
    }
    return loss_error_of_comm(call_name(current_call), window->comm);
}

int window_fail(struct window *window)
{
    window_break(window);
    flights_await(window);
    return loss_error_of_comm(call_name(current_call), window->comm);
}

static bool is_needed(const struct target *target)
{
    return target->state != TARGET_CLOSED || target->operation_count > 0 || !list_is_empty(&target->flights) ||
           target->finished < target->last_asking || target->completions_owed > 0 ||
           (target->rank == KEEPER && target->window->lock_queue.claim != CLAIM_NONE);
}

static void stop_awaiting(struct target *target)
{
    target->window->parting -= target->is_awaited;
    target->is_awaited = false;
}

static void destroy_if_let_go(struct window *window)
{
    if (window->is_abandoned && window->parting == 0)
        window_destroy(window);
}

/* A rank that has left in good order breaks the window only when it is needed, which target_probe() finds out later. */
static void review(struct window *window)
{
    bool is_broken = window->comm->is_broken;

    if (!window_spans_jobs(window))
        return;
    LIST_EACH (link, &window->all_targets) {
        struct target *target = CONTAINER_OF(link, struct target, link);

        if (target->peer->is_lost) {
            is_broken |= is_needed(target);
            if (!is_broken)
                keeper_forget(target);
            target->is_probed = false;
            stop_awaiting(target);
        }
    }
    if (is_broken)
        window_break(window);
    destroy_if_let_go(window);
}

void windows_review(void)
{
    const struct id_table *table = &object_tables[OBJECT_WINDOW];

    for (uint32_t index = 0; index < table->size; index++)
        if (id_table_at(table, index))
            review(id_table_at(table, index));
}

void windows_leave(void)
{
    const struct id_table *table = &object_tables[OBJECT_WINDOW];

    for (uint32_t index = 0; index < table->size; index++) {
        struct window *window = id_table_at(table, index);

        if (window && window->epoch >= EPOCH_LOCK && window_spans_jobs(window))
            window_break(window);
    }
}

void windows_stop(void)
{
    const struct id_table *table = &object_tables[OBJECT_WINDOW];

    for (uint32_t index = 0; index < table->size; index++)
        if (id_table_at(table, index))
            regions_clear(id_table_at(table, index));
    slabs_stop();
}

static struct target *partner_at(struct window *window, int rank)
{
    struct target *target = target_of(window, rank);

    if (!target)
        message_fatal("out of memory for parting with rank %d of a broken window (MPI_ERR_NO_MEM)", rank);
    return target;
}

/* FRAME_LEAVING has all that its answer needs, since the receiver may have no window to look it up in. */
static void send_parting(struct peer *peer, enum window_frame kind, uint64_t id, int rank, uint64_t own_id,
                         int its_rank)
{
    struct window_header header = {
        .kind = kind, .rank = rank, .window = id, .offset = own_id, .size = (uint32_t)its_rank};

    channel_post(peer, &header, sizeof header, NULL, 0);
    channel_await(peer);
}

/* The user may still load and store in memory that the library has allocated, until MPI_Win_free. */
void target_let_go(struct target *target)
{
    const struct window *window = target->window;

    if (!target->is_leaving || target->direct_accesses > 0 ||
        (window_allocates(window->flavor) && window->object.handles > 0))
        return;
    target->is_leaving = false;
    send_parting(target->peer, FRAME_LET_GO, target->id, window->comm->rank, 0, 0);
}

void window_serve_parting(struct window *window, struct peer *peer, const struct window_header *header)
{
    if (!window) {
        if (header->kind == FRAME_LEAVING)
            send_parting(peer, FRAME_LET_GO, header->offset, (int)header->size, 0, 0);
        return;
    }
    struct target *target = partner_at(window, header->rank);

    if (header->kind == FRAME_LET_GO) {
        stop_awaiting(target);
        destroy_if_let_go(window);
        return;
    }
    window_break(window);
    target->id = header->offset;
    target->is_leaving = true;
    target_let_go(target);
}

static bool is_let_go(void *window)
{
    return ((const struct window *)window)->parting == 0;
}

/* Any other rank reaches our memory only by frames, which a broken window drops. */
static bool has_direct_access(const struct window *window, int rank)
{
    const struct peer *peer = comm_peer(window->comm, rank);

    return peer != own_peer && !peer->is_lost &&
           (peer_is_local(peer) || (window_target(window, rank) && window_target(window, rank)->has_key));
}

void window_abandon(struct window *window)
{
    uint64_t own_id = window_id_at(window, window->comm->rank);

    window_fail(window);
    has_abandoned_window = true;
    window->object.handles = 0;
    recent_window = NULL;
    for (int rank = 0; rank < window->rank_count; rank++) {
        if (!has_direct_access(window, rank))
            continue;
        struct target *target = partner_at(window, rank);

        target_let_go(target);
        target->is_awaited = true;
        window->parting++;
        send_parting(target->peer, FRAME_LEAVING, target->id, window->comm->rank, own_id, rank);
    }
    if (!window_allocates(window->flavor))
        progress_wait(is_let_go, window);
    window->is_abandoned = true;
    destroy_if_let_go(window);
}
