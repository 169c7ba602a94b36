#include "lib/diagnosis/check/accesses.h"

#include "lib/datatype/overlap.h"
#include "lib/diagnosis/arguments.h"
#include "lib/diagnosis/check/contents.h"
#include "lib/window/origin.h"

#include <stdlib.h>

/* Past the first, the buffers of further accesses are not followed. The second is of one access's target datatype. */
enum { PENDING_MAX = 1 << 17, RUNS_TOLD_MAX = 256 };

enum { FETCHES_AWAITED = 16 };

/* A target that keeps something of ours open. */
struct told_target {
    struct keyed_node node;
    struct list link;
    int rank;
    bool has_fetches, has_updates, has_lock;
};

/* A thread that waits for answers. */
struct question {
    struct list link;
    uint64_t number;
    int unanswered;
};

static struct keyed_queue pending_by_target, told_by_target;
static struct list questions = LIST_EMPTY(questions);

static struct queue_key key_at(const struct accesses *accesses, int rank)
{
    return (struct queue_key){(uintptr_t)accesses, (uint32_t)rank};
}

void accesses_init(struct accesses *accesses, struct window *window)
{
    *accesses = (struct accesses){.window = window};
    list_init(&accesses->pending);
    list_init(&accesses->told);
}

static struct told_target *find_told(const struct accesses *accesses, int rank)
{
    struct keyed_node *node = *keyed_queue_place(&told_by_target, key_at(accesses, rank));

    return node ? CONTAINER_OF(node, struct told_target, node) : NULL;
}

static struct told_target *make_told(struct accesses *accesses, int rank)
{
    struct told_target *target = find_told(accesses, rank);

    if (target)
        return target;
    target = check_allocate(sizeof *target);
    target->rank = rank;
    keyed_queue_add(&told_by_target, key_at(accesses, rank), &target->node);
    list_append(&accesses->told, &target->link);
    return target;
}

static void forget_told(struct told_target *target)
{
    keyed_queue_remove(&told_by_target, &target->node);
    list_remove(&target->link);
    free(target);
}

void access_drop(struct record *record)
{
    ((struct accesses *)(uintptr_t)record->access.by_target.key_high)->pending_count--;
    keyed_queue_remove(&pending_by_target, &record->access.by_target);
    list_remove(&record->access.link);
    record_destroy(record);
}

void accesses_clear(struct accesses *accesses)
{
    LIST_EACH (link, &accesses->pending)
        access_drop(CONTAINER_OF(link, struct record, access.link));
    LIST_EACH (link, &accesses->told)
        forget_told(CONTAINER_OF(link, struct told_target, link));
}

/* Its true lower bound is put at FIRST_VALID_ADDRESS. */
static bool open_target(const struct watched_call *call, struct block *block)
{
    bool is_one_element = !call->target_datatype;
    MPI_Datatype handle = is_one_element ? call->buffers[0].datatype : call->target_datatype;
    const struct datatype *type = datatype_lookup(handle);

    return type && block_open((void *)(FIRST_VALID_ADDRESS - (uintptr_t)type->true_lower_bound),
                              is_one_element ? 1 : call->target_count, handle, block);
}

/* Sizes that do not fit are left to the ordinary error. */
static void compare_signatures(const struct watched_call *call, struct spot *spot)
{
    struct block target, local;
    char ours[SUMMARY_TEXT], theirs[SUMMARY_TEXT];

    for (int i = 0; i < call->buffer_count && open_target(call, &target); i++) {
        const struct watched_buffer *buffer = &call->buffers[i];

        if (!buffer_is_significant(call, buffer, NULL) || !buffer_block(buffer, NULL, 0, &local))
            continue;
        size_t size = MIN(local.cursor.size, target.cursor.size);
        struct summary here = summary_of(local.type, size), there = summary_of(target.type, size);
        enum likeness likeness = summaries_compare(&here, &there);

        if (likeness == SIGNATURES_MATCH)
            continue;
        here = summary_of(local.type, local.cursor.size);
        there = summary_of(target.type, target.cursor.size);
        summary_describe(&here, ours);
        summary_describe(&there, theirs);
        if (likeness == SIGNATURES_DIFFER)
            finding(spot, NULL, "%s has %s, but the target has %s; " SIGNATURES_MUST_MATCH, buffer->name, ours, theirs);
        note(NOTE_SIGNATURE, spot, NULL, "%s has %s, but the target has %s; " SIGNATURES_SHOULD_MATCH, buffer->name,
             ours, theirs);
    }
}

void access_prepare(const struct watched_call *call, struct record *record)
{
    compare_signatures(call, record->spot);
    /* Two accumulates may fetch different values from one place. */
    if (call->buffer_count == 1)
        record->buffers.source = hash_mix(hash_mix(hash_mix((uintptr_t)call->win, (uint32_t)call->target_rank),
                                                   (uint64_t)call->target_displacement),
                                          (uintptr_t)call->target_datatype) |
                                 1;
}

static void send_memo(const struct accesses *accesses, int rank, enum check_memo kind, struct window_memo *memo,
                      const struct spot *spot, const struct span runs[], size_t count)
{
    const struct comm *comm = accesses->window->comm;
    struct peer *peer = comm_peer(comm, rank);

    memo->context = comm_context_at(comm, rank);
    memo->spot = spot ? spot_tell(peer, spot) : 0;
    check_memo_send(peer, kind, &memo->head, sizeof *memo, runs, count * sizeof *runs);
}

static enum access_kind kind_of(const struct watched_call *call)
{
    if (call->op)
        return call->op == MPI_NO_OP ? ACCESS_ATOMIC_READ : ACCESS_ATOMIC_WRITE;
    if (call->function->family == FAMILY_COMPARE_AND_SWAP)
        return ACCESS_ATOMIC_WRITE;
    return call->buffers[0].is_written ? ACCESS_GET : ACCESS_PUT;
}

/* Gives the runs as offsets in the target's window. */
static size_t list_runs(const struct watched_call *call, const struct window *window, struct span runs[RUNS_TOLD_MAX])
{
    const struct target *target = window_target(window, call->target_rank);
    struct iovec pieces[RUNS_TOLD_MAX];
    struct block block, origin;

    if (!target || target->unit == NOT_ASKED || !open_target(call, &block))
        return 0;
    size_t size = block.cursor.size;

    /* What is sent may be shorter than the target's buffer. */
    if (call->buffer_count == 1 && buffer_block(&call->buffers[0], NULL, 0, &origin))
        size = MIN(size, origin.cursor.size);
    uint64_t shift = (uint64_t)call->target_displacement * target->unit + (uint64_t)block.type->true_lower_bound -
                     FIRST_VALID_ADDRESS;
    size_t count = size ? cursor_runs(&block.cursor, pieces, RUNS_TOLD_MAX, &size) : 0;

    for (size_t i = 0; i < count; i++) {
        runs[i].low = (int64_t)((uintptr_t)pieces[i].iov_base + shift);
        runs[i].high = runs[i].low + (int64_t)pieces[i].iov_len;
    }
    return count;
}

/* The call has waited for the lock or the post, so the memo reaches the target within the right epoch. */
static void tell_access(struct accesses *accesses, const struct watched_call *call, const struct spot *spot)
{
    struct span runs[RUNS_TOLD_MAX];
    size_t count = list_runs(call, accesses->window, runs);
    struct window_memo memo = {.kind = (uint8_t)kind_of(call),
                               .epoch = (uint8_t)accesses->window->epoch,
                               .fetches = call->buffers[call->buffer_count - 1].is_written};

    if (count == 0 || !comm_is_of_own_job(accesses->window->comm))
        return;
    struct told_target *target = make_told(accesses, call->target_rank);

    struct block origin;

    if (memo.kind == ACCESS_PUT && buffer_block(&call->buffers[0], NULL, 0, &origin))
        memo.digest = hash_mix(contents_digest(origin.cursor), (uint64_t)runs[0].low);
    memo.is_brief = memo.fetches && call_makes_request(call);
    *(memo.fetches ? &target->has_fetches : &target->has_updates) = true;
    send_memo(accesses, call->target_rank, CHECK_MEMO_ACCESS, &memo, spot, runs, count);
    /* Or the target could hear first of an access that follows the end of the request. */
    if (memo.is_brief)
        accesses_close(accesses, call->target_rank, CLOSE_NOTHING);
}

/* What a fetch writes can be sealed only once it has landed. Waiting for that costs a round trip, so only the first
 * fetches of a spot do. */
static bool land(struct window *window, const struct watched_call *call, struct spot *spot)
{
    struct target *target = window_target(window, call->target_rank);

    if (!target || !call->buffers[call->buffer_count - 1].is_written)
        return false;
    if (target->finished == target->issued && list_is_empty(&target->flights))
        return true;
    if (spot->fetches_awaited == FETCHES_AWAITED)
        return false;
    spot->fetches_awaited++;
    return origin_flush(target, COMPLETE_LOCALLY) == MPI_SUCCESS;
}

void access_add(struct accesses *accesses, const struct watched_call *call, struct record *record)
{
    if (call->target_rank != MPI_PROC_NULL) {
        tell_access(accesses, call, record->spot);
        if (accesses->window->epoch == EPOCH_FENCE)
            accesses->latest = record->spot;
    }
    if (!record->buffers.uses || accesses->pending_count >= PENDING_MAX) {
        record_destroy(record);
        return;
    }
    buffers_seal_read(&record->buffers);
    /* A fetch may be shorter than its buffer. */
    struct block target;
    if (land(accesses->window, call, record->spot) && open_target(call, &target))
        buffers_seal_written(&record->buffers, target.cursor.size);
    keyed_queue_add(&pending_by_target, key_at(accesses, call->target_rank), &record->access.by_target);
    list_append(&accesses->pending, &record->access.link);
    accesses->pending_count++;
}

void accesses_tell(struct accesses *accesses, int rank, enum check_memo kind, const struct watched_call *call,
                   const struct spot *spot)
{
    struct window_memo memo = {.is_exclusive = call->lock_type == MPI_LOCK_EXCLUSIVE,
                               .is_unchecked = (call->assertions & MPI_MODE_NOCHECK) != 0};

    if (rank < 0 || !comm_is_of_own_job(accesses->window->comm))
        return;
    if (kind == CHECK_MEMO_LOCK)
        make_told(accesses, rank)->has_lock = true;
    send_memo(accesses, rank, kind, &memo, spot, NULL, 0);
}

static void ask(struct accesses *accesses, struct told_target *target, enum closing closing, struct question *question)
{
    struct window_memo memo = {.kind = (uint8_t)closing, .question = question->number};
    bool is_needed = target->has_fetches || (target->has_updates && closing != CLOSE_FETCHES) ||
                     (target->has_lock && closing == CLOSE_LOCK);
    int rank = target->rank;

    if (closing != CLOSE_NOTHING || accesses->window->epoch < EPOCH_LOCK) {
        target->has_fetches = false;
        target->has_updates &= closing == CLOSE_FETCHES;
        target->has_lock &= closing != CLOSE_LOCK;
        if (!target->has_updates && !target->has_lock)
            forget_told(target);
    }
    if (!is_needed)
        return;
    question->unanswered++;
    send_memo(accesses, rank, CHECK_MEMO_CLOSE, &memo, NULL, NULL, 0);
    channel_await(comm_peer(accesses->window->comm, rank));
}

static void take_answer(struct peer *peer, const void *head, const void *rest, size_t size)
{
    (void)peer, (void)rest, (void)size;
    LIST_EACH (link, &questions) {
        struct question *question = CONTAINER_OF(link, struct question, link);

        question->unanswered -= question->number == ((const struct window_memo *)head)->question;
    }
}

/* An older question of another thread may be closing what this one has found closed. */
static bool is_answered(void *argument)
{
    const struct question *own = argument;

    LIST_EACH (link, &questions) {
        const struct question *question = CONTAINER_OF(link, struct question, link);

        if (question->number <= own->number && question->unanswered > 0)
            return false;
    }
    return true;
}

void accesses_close(struct accesses *accesses, int rank, enum closing closing)
{
    static uint64_t asked;
    struct question question = {.number = ++asked};

    list_append(&questions, &question.link);
    if (rank == ALL_TARGETS) {
        LIST_EACH (link, &accesses->told)
            ask(accesses, CONTAINER_OF(link, struct told_target, link), closing, &question);
    } else if (find_told(accesses, rank)) {
        ask(accesses, find_told(accesses, rank), closing, &question);
    }
    progress_wait(is_answered, &question);
    list_remove(&question.link);
}

static void complete(struct record *record)
{
    buffers_complete(&record->buffers);
    access_drop(record);
}

void accesses_complete(struct accesses *accesses, int rank)
{
    if (rank == ALL_TARGETS) {
        LIST_EACH (link, &accesses->pending)
            complete(CONTAINER_OF(link, struct record, access.link));
        return;
    }
    for (struct keyed_node *node; (node = *keyed_queue_place(&pending_by_target, key_at(accesses, rank)));)
        complete(CONTAINER_OF(node, struct record, access.by_target));
}

void accesses_start(void)
{
    keyed_queue_init(&pending_by_target);
    keyed_queue_init(&told_by_target);
    check_memo_handle(CHECK_MEMO_CLOSED, sizeof(struct window_memo), take_answer);
}

void accesses_stop(void)
{
    keyed_queue_clear(&pending_by_target);
    keyed_queue_clear(&told_by_target);
}
