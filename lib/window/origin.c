#include "lib/window/origin.h"

#include "lib/window/piece.h"

/* An origin spends credit on each frame and gets it back with the answers. That bounds what a target may have to hold
 * for it, in requests that wait for the accumulate lock or in answers that wait for room. */
enum { CREDIT = 512 << 10, CREDIT_PER_FRAME = 128, QUEUE_MAX = 256 };

/* An operation in a target's queue. */
struct queued {
    struct pool_item item;
    struct list link;
    struct access access;
    uint64_t number;
    struct request *request;
};

static struct pool operation_pool = POOL_OF(operation_pool, struct queued);

void origin_stop(void)
{
    pool_clear(&operation_pool);
}

static struct queued *operation_at(struct target *target, struct list *link)
{
    return link == &target->operations ? NULL : CONTAINER_OF(link, struct queued, link);
}

static void retire(struct target *target, struct queued *operation)
{
    struct request *request = operation->request;

    list_remove(&operation->link);
    target->operation_count--;
    access_release(&operation->access);
    pool_give(&operation_pool, &operation->item);
    if (request)
        request_complete(request);
}

/* The header for the next `size` bytes of an operation, but for where they go. */
static ALWAYS_INLINE struct window_header header_for(const struct target *target, const struct access *access,
                                                     uint64_t number, size_t size)
{
    bool is_last = size == cursor_remaining(&access->target);
    uint32_t position = target->spent + (uint32_t)size + CREDIT_PER_FRAME;
    uint8_t flags = is_last ? access->flags : access->flags & ~FRAME_ASKS;

    if ((flags & FRAME_FETCHES) || position - target->spent_at_ask >= CREDIT / 4)
        flags |= FRAME_ASKS;
    return (struct window_header){.kind = access->kind,
                                  .flags = flags,
                                  .op = access->op,
                                  .element = access->element,
                                  .rank = target->window->comm->rank,
                                  .window = target->id,
                                  .offset = (uintptr_t)access->target.base + access->target.position,
                                  .size = (uint32_t)size,
                                  .sequence = (uint32_t)(is_last ? number : number - 1),
                                  .position = position};
}

static void note_sent(struct target *target, struct access *access, const struct window_header *header)
{
    target->spent = header->position;
    if (header->flags & FRAME_ASKS) {
        target->spent_at_ask = header->position;
        channel_await(target->peer);
    }
    if (cursor_remaining(&access->origin))
        access->origin.position += header->size;
    access->target.position += header->size;
}

/* Returns false if the transport has no room. */
static bool send_piece(struct target *target, struct queued *operation)
{
    struct access *access = &operation->access;
    struct piece piece;
    size_t size = piece_cut(&piece, access, target->peer->payload_max);

    piece.header = header_for(target, access, operation->number, size);
    if (!piece_emit(&piece, target->peer))
        return false;
    note_sent(target, access, &piece.header);
    if (cursor_remaining(&access->target))
        return true;
    target->unsent = operation_at(target, operation->link.next);
    if (!(access->flags & FRAME_FETCHES))
        retire(target, operation);
    return true;
}

static bool has_credit(const struct target *target)
{
    return target->spent - target->repaid < CREDIT;
}

static bool can_send(const struct target *target)
{
    return target->unsent && has_credit(target);
}

/* The quick way for the next operation, if it is one plain frame and nothing stands before it. */
static bool send_whole(struct target *target, struct access *access)
{
    size_t size = access->target.size, data_size = access->origin.size;

    if (target->unsent || !has_credit(target) || access->target.type || access->origin.type ||
        access->target.position || size > MIN(target->peer->payload_max, FRAME_DATA_MAX) ||
        (data_size && data_size != size) || access->kind == FRAME_SWAP)
        return false;

    struct window_header header = header_for(target, access, target->issued + 1, size);
    struct minimpi_frame frame = {
        .header = &header, .header_size = sizeof header, .size = (uint32_t)data_size, .data = access->origin.base};
    if (!channel_try(target->peer, &frame))
        return false;
    note_sent(target, access, &header);
    return true;
}

/* Out of credit it leaves the channel, whose other frames, our own answers among them, must not wait for it. */
static bool resume_sending(struct outgoing *outgoing, struct peer *peer)
{
    struct target *target = CONTAINER_OF(outgoing, struct target, outgoing);

    (void)peer;
    while (can_send(target))
        if (!send_piece(target, target->unsent))
            return false;
    target->is_queued = false;
    if (!target->unsent && target->is_working) {
        target->is_working = false;
        progress_work_end();
    }
    return true;
}

static void start_sending(struct target *target)
{
    if (target->is_queued || !can_send(target))
        return;
    target->is_queued = true;
    target->outgoing.resume = resume_sending;
    channel_queue(target->peer, &target->outgoing);
}

static void enqueue(struct target *target, struct queued *operation, const struct access *access,
                    struct request *request)
{
    operation->access = *access;
    operation->number = target->issued;
    operation->request = request;
    access_retain(access);
    list_append(&target->operations, &operation->link);
    target->operation_count++;
}

static void send_in_turn(struct target *target, struct queued *operation)
{
    if (!target->unsent)
        target->unsent = operation;
    start_sending(target);
    if (target->unsent && !target->is_working) {
        target->is_working = true;
        progress_work_begin();
    }
}

int origin_issue(struct target *target, struct access *access, struct request *request)
{
    TRY(target_check_intact(target));

    struct queued *operation = pool_take(&operation_pool);
    bool was_idle = target->finished == target->issued;

    if (UNLIKELY(!operation))
        return ERROR_NO_MEMORY();
    /* A lone put or accumulate is often flushed at once. By asking now, it saves the flush a frame. */
    if (access->result.size)
        access->flags |= FRAME_ASKS | FRAME_FETCHES;
    else if (was_idle && access->origin.size)
        access->flags |= FRAME_ASKS;

    bool is_sent = send_whole(target, access);
    target->issued++;
    if (access->flags & FRAME_ASKS)
        target->last_asking = target->issued;
    if (was_idle)
        list_append(&target->window->busy, &target->busy);
    enqueue(target, operation, access, request);
    if (!is_sent)
        send_in_turn(target, operation);
    else if (!(access->flags & FRAME_FETCHES))
        retire(target, operation);
    return MPI_SUCCESS;
}

int origin_signal(struct target *target, enum window_frame kind, unsigned flags, uint64_t argument)
{
    struct access signal = {.kind = kind, .flags = (uint8_t)flags, .target.base = (char *)(uintptr_t)argument};

    peer_connect(target->peer);
    return origin_issue(target, &signal, NULL);
}

static bool has_room(void *target)
{
    return ((struct target *)target)->operation_count <= QUEUE_MAX / 2;
}

void origin_make_room(struct target *target)
{
    if (UNLIKELY(target->operation_count >= QUEUE_MAX))
        progress_wait(has_room, target);
}

struct goal {
    const struct target *target;
    uint64_t number;
};

static bool is_reached(void *argument)
{
    const struct goal *goal = argument;

    return goal->target->finished >= goal->number;
}

int origin_wait_for(struct target *target, uint64_t number)
{
    static const struct condition goal = {.done = is_reached};

    return window_wait(target->window, &goal, &(struct goal){target, number});
}

static bool needs_flush(const struct target *target, enum completion completion)
{
    return completion == COMPLETE_LOCALLY ? target->operation_count > 0 : target->finished < target->issued;
}

/* Makes sure that the last operation so far will be answered. */
static int ask(struct target *target)
{
    return target->last_asking == target->issued ? MPI_SUCCESS : origin_signal(target, FRAME_FLUSH, FRAME_ASKS, 0);
}

int origin_flush_busy(struct target *target, enum completion completion)
{
    if (needs_flush(target, completion)) {
        TRY(ask(target));
        TRY(origin_wait_for(target, target->issued));
    }
    return MPI_SUCCESS;
}

struct round {
    const struct window *window;
    unsigned settlements;
};

static bool has_settled(void *argument)
{
    const struct round *round = argument;

    return round->window->settlements != round->settlements;
}

int origin_flush_all(struct window *window, enum completion completion)
{
    if (UNLIKELY(window->flight_count))
        flights_await(window);
    LIST_EACH (link, &window->busy) {
        struct target *target = CONTAINER_OF(link, struct target, busy);

        if (!needs_flush(target, completion))
            continue;
        TRY(ask(target));
        if (target->finished >= target->flush_mark)
            window->unsettled++;
        target->flush_mark = target->issued;
    }
    if (window->unsettled > 0)
        progress_wait(has_settled, &(struct round){window, window->settlements});
    return window_check_intact(window);
}

void origin_abandon(struct target *target)
{
    if (target->is_queued)
        list_remove(&target->outgoing.link);
    if (target->is_working)
        progress_work_end();
    target->is_queued = target->is_working = false;
    target->unsent = NULL;
    for (struct queued *operation; (operation = operation_at(target, target->operations.next));) {
        if (operation->request)
            operation->request->error = loss_error_of_comm(call_name(operation->request->call), target->window->comm);
        retire(target, operation);
    }
}

static void take_data(struct target *target, const struct window_header *answer, const void *data, size_t size,
                      int error)
{
    struct queued *operation = operation_at(target, target->operations.next);
    struct access *access = operation ? &operation->access : NULL;

    if (!access || !(access->flags & FRAME_FETCHES) || size != (error ? 0 : answer->size) ||
        answer->size > access->target.position - access->result.position)
        channel_refuse(target->peer, "window data that nothing asked for");
    if (error != MPI_SUCCESS)
        access->result.position += answer->size;
    else
        cursor_unpack(&access->result, data, size);
    if (error != MPI_SUCCESS && operation->request)
        operation->request->error = error;
    if (!cursor_remaining(&access->result))
        retire(target, operation);
}

static int note_refusal(struct target *target, const struct window_header *answer)
{
    struct window *window = target->window;

    views_forget(target);
    if (window->error == MPI_SUCCESS)
        window->error = error_format_in("an earlier one-sided operation", MPI_ERR_RMA_RANGE,
                                        "rank %d has no memory attached for the bytes at address %#llx", target->rank,
                                        (unsigned long long)answer->offset);
    return error_nonzero(window->error);
}

/* The counts never go back: the grant of a lock repeats those of its request, which later answers may have passed. */
static void take_counts(struct target *target, const struct window_header *answer)
{
    struct window *window = target->window;
    uint32_t newly_finished = answer->sequence - (uint32_t)target->finished;
    uint32_t newly_repaid = answer->position - target->repaid;

    if (newly_repaid <= target->spent - target->repaid)
        target->repaid = answer->position;
    if (newly_finished == 0 || newly_finished > target->issued - target->finished)
        return;

    const struct queued *oldest = operation_at(target, target->operations.next);
    bool was_unsettled = target->finished < target->flush_mark;
    target->finished += newly_finished;
    if (oldest && oldest->number <= target->finished)
        channel_refuse(target->peer, "the end of a one-sided operation that is not over");
    if (was_unsettled && target->finished >= target->flush_mark && --window->unsettled == 0)
        window->settlements++;
    if (target->finished == target->issued)
        list_detach(&target->busy);
}

void origin_take_answer(struct target *target, const struct window_header *answer, const void *data, size_t size)
{
    int error = UNLIKELY(answer->flags & ANSWER_REFUSED) ? note_refusal(target, answer) : MPI_SUCCESS;

    if (answer->flags & FRAME_FETCHES)
        take_data(target, answer, data, size, error);
    if (answer->flags & ANSWER_GRANTED)
        target->is_granted = true;
    if (answer->flags & ANSWER_LATER)
        target->remind_at = clock_now() + answer->offset;
    take_counts(target, answer);
    start_sending(target);
}
