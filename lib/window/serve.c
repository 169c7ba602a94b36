/* Serves requests, in an application thread or in the engine. Nothing in a frame is trusted, and nothing here waits. */
#include "lib/window/serve.h"

#include "lib/window/epoch.h"
#include "lib/window/keeper.h"
#include "lib/window/lock_word.h"
#include "lib/window/loss.h"
#include "lib/window/origin.h"
#include "lib/window/slot.h"
#include "support/message.h"

#include <sched.h>
#include <stdlib.h>

/* A request for data or with data, taken apart. */
struct piece {
    struct peer *peer;
    const struct window_header *header;
    const struct stride *strides; /* NULL if its bytes are contiguous */
    const char *data;
    size_t data_size;
};

struct deferred {
    struct list link;
    struct window_header header;
    size_t size;
    alignas(8) char payload[];
};

struct notice {
    struct outgoing outgoing;
    struct window_header header;
};

/* A request is served from start to end under the lock, so one pair of buffers does for all. */
static alignas(CACHE_LINE) char old_values[FRAME_DATA_MAX], new_values[FRAME_DATA_MAX];

static struct keyed_queue windows_by_id;

void serve_answer(struct window *window, const struct window_header *request, unsigned flags, uint64_t offset,
                  const void *data, size_t size)
{
    struct window_header answer = {.kind = FRAME_ANSWER,
                                   .flags = (uint8_t)(flags | (request->flags & FRAME_FETCHES)),
                                   .rank = window->comm->rank,
                                   .window = window_id_at(window, request->rank),
                                   .offset = offset,
                                   .size = request->size,
                                   .sequence = request->sequence,
                                   .position = request->position};

    channel_post(comm_peer(window->comm, request->rank), &answer, sizeof answer, data, size);
}

static void answer_if_asked(struct window *window, const struct window_header *request, const void *data)
{
    if (request->flags & FRAME_ASKS)
        serve_answer(window, request, 0, 0, data, request->flags & FRAME_FETCHES ? request->size : 0);
}

static struct piece take_apart(struct peer *peer, const struct window_header *header, const char *payload, size_t size)
{
    size_t strides_size = header->strides * sizeof(struct stride);
    const struct stride *strides = header->strides ? (const void *)payload : NULL;
    uint64_t total = 0;

    if (header->strides > FRAME_STRIDES_MAX || strides_size > size || header->size == 0 ||
        header->size > MIN(FRAME_DATA_MAX, peer->payload_max))
        channel_refuse(peer, "a window request of a bad size");
    for (uint32_t i = 0; i < header->strides && total <= header->size; i++)
        total += strides[i].size && strides[i].count ? (uint64_t)strides[i].size * strides[i].count : UINT32_MAX;
    if (strides && total != header->size)
        channel_refuse(peer, "a window request whose strides do not add up");
    return (struct piece){peer, header, strides, size ? payload + strides_size : NULL, size - strides_size};
}

/* Whether one region holds the whole stride, which saves a look at each block. */
static bool is_in_one_region(const struct window *window, const struct stride *stride)
{
    const struct range *range = range_set_at(&window->regions, stride->offset);
    bool goes_down = stride->step > INT64_MAX;
    uint64_t span;

    if (!range || __builtin_mul_overflow(goes_down ? -stride->step : stride->step, stride->count - 1, &span) ||
        span > range->size)
        return false;
    return range_holds(range, goes_down ? stride->offset - span : stride->offset, span + stride->size);
}

/* Otherwise it gives the offset of a block that is not inside. */
static bool is_inside(const struct window *window, const struct piece *piece, uint64_t *offset)
{
    *offset = piece->header->offset;
    if (LIKELY(!piece->strides &&
               range_holds(&(struct range){0, (uint64_t)window->size}, *offset, piece->header->size)))
        return true;
    if (!piece->strides)
        return regions_cover(window, *offset, piece->header->size);
    for (const struct stride *stride = piece->strides; stride < piece->strides + piece->header->strides; stride++) {
        if (is_in_one_region(window, stride))
            continue;
        for (uint32_t block = 0; block < stride->count; block++) {
            *offset = stride->offset + block * stride->step;
            if (!regions_cover(window, *offset, stride->size))
                return false;
        }
    }
    return true;
}

/* With a constant `size` the compiler makes a plain move of each block. */
static ALWAYS_INLINE void copy_blocks(uintptr_t to, uint64_t to_step, uintptr_t from, uint64_t from_step, size_t size,
                                      uint32_t count)
{
    for (; count > 0; count--, to += to_step, from += from_step)
        copy_bulk((void *)to, (const void *)from, size);
}

static void copy_stride(uintptr_t to, uint64_t to_step, uintptr_t from, uint64_t from_step, const struct stride *stride)
{
    if (stride->size == 4)
        copy_blocks(to, to_step, from, from_step, 4, stride->count);
    else if (stride->size == 8)
        copy_blocks(to, to_step, from, from_step, 8, stride->count);
    else
        copy_blocks(to, to_step, from, from_step, stride->size, stride->count);
}

static void copy_strides(const struct window *window, const struct piece *piece, const char *packed, bool write)
{
    const struct stride *stride = piece->strides;

    for (uintptr_t next = (uintptr_t)packed, end = next + piece->header->size; next < end; stride++) {
        uintptr_t memory = (uintptr_t)window_address(window, stride->offset);

        if (write)
            copy_stride(memory, stride->step, next, stride->size, stride);
        else
            copy_stride(next, stride->size, memory, stride->step, stride);
        next += (size_t)stride->size * stride->count;
    }
}

/* Copies the piece's bytes between the window and their packed form. */
static ALWAYS_INLINE void copy_piece(const struct window *window, const struct piece *piece, char *packed, bool write)
{
    char *memory = window_address(window, piece->header->offset);

    if (piece->strides)
        copy_strides(window, piece, packed, write);
    else
        copy_bytes(write ? memory : packed, write ? packed : memory, piece->header->size);
}

static void serve_put(struct window *window, const struct piece *piece)
{
    if (piece->data_size != piece->header->size || (piece->header->flags & FRAME_FETCHES))
        channel_refuse(piece->peer, "a put of a bad size");
    copy_piece(window, piece, (char *)piece->data, true);
    answer_if_asked(window, piece->header, NULL);
}

static void serve_get(struct window *window, const struct piece *piece)
{
    if (piece->strides)
        copy_piece(window, piece, old_values, false);
    answer_if_asked(window, piece->header, piece->strides ? old_values : window_address(window, piece->header->offset));
}

static struct update find_update(const struct piece *piece)
{
    const struct window_header *header = piece->header;
    const struct datatype *element = predefined_datatypes[header->element];
    struct update update = {.element_size = element ? (size_t)element->size : 0};
    bool is_valid = update.element_size && header->size % (uint32_t)update.element_size == 0;

    if (header->kind == FRAME_SWAP) {
        is_valid = is_valid && header->size == update.element_size && piece->data_size == 2 * update.element_size;
        update.compare = is_valid ? piece->data + header->size : NULL;
    } else {
        is_valid = is_valid && (piece->data_size == 0 || piece->data_size == header->size) &&
                   op_find_kernel((MPI_Op)(uintptr_t)header->op, element, &update.kernel) == MPI_SUCCESS;
    }
    if (!is_valid)
        channel_refuse(piece->peer, "an accumulate with a bad operation, type or size");
    return update;
}

/* Returns false, having done nothing, if another process holds the accumulate lock. */
static bool serve_accumulate(struct window *window, const struct piece *piece)
{
    const struct window_header *header = piece->header;
    struct update update = find_update(piece);
    char *memory = window_address(window, header->offset);

    if (!accumulate_lock_try(window->control))
        return false;
    if (piece->strides || (header->flags & FRAME_FETCHES))
        copy_piece(window, piece, old_values, false);
    if (piece->data_size && !piece->strides)
        update_apply(&update, memory, piece->data, memory, header->size);
    else if (piece->data_size && update_apply(&update, old_values, piece->data, new_values, header->size))
        copy_piece(window, piece, new_values, true);
    accumulate_lock_release(window->control);
    answer_if_asked(window, header, old_values);
    return true;
}

static bool serve_data(struct window *window, const struct piece *piece)
{
    uint64_t offset;

    if (UNLIKELY(!is_inside(window, piece, &offset)))
        serve_answer(window, piece->header, ANSWER_REFUSED, offset, NULL, 0);
    else if (piece->header->kind == FRAME_PUT)
        serve_put(window, piece);
    else if (piece->header->kind == FRAME_GET)
        serve_get(window, piece);
    else
        return serve_accumulate(window, piece);
    return true;
}

struct target *serve_partner(struct window *window, int rank)
{
    struct target *partner = target_of(window, rank);

    if (!partner)
        message_fatal("out of memory for rank %d's synchronisation with a window", rank);
    return partner;
}

static void serve_description(struct window *window, struct peer *peer, const struct window_header *header)
{
    struct description description;

    if (header->size != sizeof description)
        channel_refuse(peer, "a request for a description of a bad size");
    if (header->flags & FRAME_WANTS_SLOT)
        slot_describe(serve_partner(window, header->rank), &description);
    else if (header->flags & FRAME_WANTS_NETWORK_KEY)
        region_describe(window, header->offset, window->atomic_sizes ? window->far_peer : NULL, &description);
    else
        region_describe(window, header->offset, header->flags & FRAME_WANTS_KEY ? peer : NULL, &description);
    if (description.key.size)
        serve_partner(window, header->rank)->has_key = true;
    answer_if_asked(window, header, &description);
}

static void synchronise(struct target *origin, const struct window_header *header)
{
    if (header->kind == FRAME_LOCK || header->kind == FRAME_UNLOCK)
        slot_clear(origin);
    if (header->kind == FRAME_POST)
        origin->posts++;
    else if (header->kind == FRAME_COMPLETE)
        expect_completions(origin, -1);
    else if (header->kind == FRAME_CLAIM || header->kind == FRAME_RETURN ||
             (header->kind <= FRAME_REMIND && header->offset == LOCK_ALL))
        keeper_serve(origin, header);
    else
        lock_word_serve(origin, header);
}

static void serve_signal(struct window *window, struct peer *peer, const struct window_header *header)
{
    if (header->flags & FRAME_FETCHES)
        channel_refuse(peer, "a window signal that asks for data");
    if (header->kind != FRAME_FLUSH)
        synchronise(serve_partner(window, header->rank), header);
    answer_if_asked(window, header, NULL);
}

/* Returns false if it must be tried again. */
static bool serve(struct window *window, const struct window_header *header, const void *payload, size_t size)
{
    struct peer *peer = comm_peer(window->comm, header->rank);

    if (header->kind <= FRAME_SWAP) {
        struct piece piece = take_apart(peer, header, payload, size);

        return serve_data(window, &piece);
    }
    if (header->kind == FRAME_DESCRIBE)
        serve_description(window, peer, header);
    else
        serve_signal(window, peer, header);
    return true;
}

static void defer(struct window *window, const struct window_header *header, const void *payload, size_t size)
{
    struct deferred *deferred = malloc(sizeof *deferred + size);

    if (!deferred)
        message_fatal("out of memory for a one-sided operation of rank %d", header->rank);
    deferred->header = *header;
    deferred->size = size;
    if (size)
        memcpy(deferred->payload, payload, size);
    if (list_is_empty(&window->deferred))
        progress_work_begin();
    list_append(&window->deferred, &deferred->link);
    progress_schedule(&window->deferred_task);
}

static void drop(struct window *window, struct deferred *deferred)
{
    list_remove(&deferred->link);
    free(deferred);
    if (list_is_empty(&window->deferred))
        progress_work_end();
}

/* A holder keeps the accumulate lock for microseconds unless it has lost its core, so this yields and tries again. */
static void serve_deferred(struct task *task)
{
    struct window *window = CONTAINER_OF(task, struct window, deferred_task);

    LIST_EACH (link, &window->deferred) {
        struct deferred *deferred = CONTAINER_OF(link, struct deferred, link);

        if (!serve(window, &deferred->header, deferred->payload, deferred->size)) {
            sched_yield();
            progress_schedule(task);
            return;
        }
        drop(window, deferred);
    }
}

/* channel_await() would not do: it wakes the peer when we come to wait, and our application may be about to leave. */
static bool send_notice(struct outgoing *outgoing, struct peer *peer)
{
    struct notice *notice = CONTAINER_OF(outgoing, struct notice, outgoing);
    struct minimpi_frame frame = {.header = &notice->header, .header_size = sizeof notice->header};

    if (channel_emit(peer, &frame) == MINIMPI_RETRY)
        return false;
    if (peer->transport->wake && !peer->transport->wake(peer->endpoint, MINIMPI_ALWAYS))
        channel_await(peer);
    free(notice);
    return true;
}

void serve_notify(struct target *receiver, enum window_frame kind, unsigned flags)
{
    struct window_header header = {
        .kind = kind, .flags = (uint8_t)flags, .rank = receiver->window->comm->rank, .window = receiver->id};

    if (receiver->peer == own_peer) {
        defer(receiver->window, &header, NULL, 0);
        return;
    }
    /* The review finds whoever now waits for a rank that has left. */
    if (UNLIKELY(receiver->peer->is_lost))
        loss_review_soon();

    struct notice *notice = malloc(sizeof *notice);

    if (!notice)
        message_fatal("out of memory for a frame to rank %d about a window's lock", receiver->rank);
    *notice = (struct notice){.outgoing.resume = send_notice, .header = header};
    channel_queue(receiver->peer, &notice->outgoing);
}

/* Returns NULL only for a window that may have gone because of a loss, or before a claim that crossed its loan. */
static struct window *window_of(struct peer *peer, const struct window_header *header)
{
    struct keyed_node *node = *keyed_queue_place(&windows_by_id, (struct queue_key){header->window, 0});
    struct window *window = node ? CONTAINER_OF(node, struct window, by_id) : NULL;

    if (UNLIKELY(!window) && (has_abandoned_window || header->kind == FRAME_LEAVING || header->kind == FRAME_CLAIM))
        return NULL;
    if (UNLIKELY(!window || (unsigned)header->rank >= (unsigned)window->rank_count ||
                 comm_peer(window->comm, header->rank) != peer))
        channel_refuse(peer, "a frame for a window that it does not share with us");
    return window;
}

static void receive_request(struct peer *peer, const void *header, const void *payload, size_t size)
{
    struct window *window = window_of(peer, header);

    if (UNLIKELY(!window || window->is_broken))
        return;
    if (UNLIKELY(!list_is_empty(&window->deferred) || !serve(window, header, payload, size)))
        defer(window, header, payload, size);
}

static void receive_answer(struct peer *peer, const void *bytes, const void *payload, size_t size)
{
    const struct window_header *header = bytes;
    struct window *window = window_of(peer, header);

    if (UNLIKELY(!window || window->is_broken))
        return;

    struct target *target = window_target(window, header->rank);
    if (UNLIKELY(!target))
        channel_refuse(peer, "an answer to no window request");
    origin_take_answer(target, header, payload, size);
}

static void receive_parting(struct peer *peer, const void *header, const void *payload, size_t size)
{
    (void)payload;
    (void)size;
    window_serve_parting(window_of(peer, header), peer, header);
}

void serve_start(struct window *window)
{
    if (!windows_by_id.buckets)
        keyed_queue_init(&windows_by_id);
    keyed_queue_add(&windows_by_id, (struct queue_key){window->comm->context, 0}, &window->by_id);
    list_init(&window->deferred);
    task_init(&window->deferred_task, serve_deferred);
    for (unsigned kind = FRAME_PUT; kind < FRAME_ANSWER; kind++)
        channel_handle(kind, sizeof(struct window_header), receive_request);
    channel_handle(FRAME_ANSWER, sizeof(struct window_header), receive_answer);
    channel_handle(FRAME_LEAVING, sizeof(struct window_header), receive_parting);
    channel_handle(FRAME_LET_GO, sizeof(struct window_header), receive_parting);
}

void serve_stop(struct window *window)
{
    LIST_EACH (link, &window->deferred)
        drop(window, CONTAINER_OF(link, struct deferred, link));
    list_detach(&window->deferred_task.link);
}

void serve_forget(struct window *window)
{
    keyed_queue_remove(&windows_by_id, &window->by_id);
    if (windows_by_id.keys == 0)
        keyed_queue_clear(&windows_by_id);
}
