/* An origin that has the lock word mapped takes and frees it alone, as long as nobody is queued, and so does one
 * that has a slot (slot.h). Any other asks the target, which keeps the queue and grants in order of arrival, but for
 * the shared requests that patience.h lets overtake. While WORD_QUEUED is set, only the target adds holders or removes
 * the last one, so no origin can jump the queue and no release goes unnoticed.
 *
 * Every change of a word both acquires and releases, so a holder sees what those before it did in the window. */
#include "lib/window/lock_word.h"

#include "lib/window/keeper.h"
#include "lib/window/origin.h"
#include "lib/window/serve.h"
#include "lib/window/slot.h"

/* Spins for a held lock before queueing, which costs the target a frame and perhaps a wake-up. */
enum { SPINS = 256 };

/* Its address tells threads apart. */
static THREAD_LOCAL char own_thread;

static unsigned weight_of(uint64_t type)
{
    return type == MPI_LOCK_EXCLUSIVE ? WORD_EXCLUSIVE : WORD_SHARED;
}

static bool has_room_for(unsigned word, unsigned weight)
{
    return !(word & (weight == WORD_EXCLUSIVE ? ~(unsigned)WORD_QUEUED : WORD_EXCLUSIVE));
}

/* ---- The origin ---- */

static atomic_uint *word_of(struct control *control, int type)
{
    return type == LOCK_ALL ? &control->all : &control->lock;
}

/* For a word that is about to be changed, so that its line moves once. */
static unsigned peek(const atomic_uint *lock)
{
    prefetch_to_write(lock);
    return atomic_load_explicit(lock, memory_order_relaxed);
}

static bool take_alone(atomic_uint *lock, unsigned weight)
{
    unsigned needs_target = weight == WORD_EXCLUSIVE ? WORD_QUEUED | WORD_KEPT : WORD_QUEUED, word = peek(lock);

    for (int spin = 0; spin < SPINS && !(word & needs_target); spin++) {
        if (!has_room_for(word, weight)) {
            cpu_relax();
            word = atomic_load_explicit(lock, memory_order_relaxed);
        } else if (atomic_compare_exchange_strong(lock, &word, word + weight)) {
            return true;
        }
    }
    return false;
}

static bool free_alone(atomic_uint *lock, unsigned weight)
{
    for (unsigned word = peek(lock); (word & ~(unsigned)WORD_KEPT) != (weight | WORD_QUEUED);)
        if (atomic_compare_exchange_strong(lock, &word, word - weight))
            return true;
    return false;
}

struct plea {
    const struct target *target; /* first: see WAIT_WINDOW_LOCK */
    uint64_t remind_at;
};

static bool has_news(void *argument)
{
    const struct plea *plea = argument;

    return plea->target->is_granted || plea->target->remind_at != plea->remind_at;
}

static const struct condition news = {WAIT_WINDOW_LOCK, has_news, NULL};

/* Threads whose epochs merely overlap do not count, or they could keep MPI_Win_lock_all waiting for ever. */
static bool is_nested(const struct window *window)
{
    return window->exclusive_locks > 0 && window->exclusive_thread == &own_thread;
}

static NOINLINE int take_by_asking(struct target *target, int type)
{
    target->is_granted = false;
    target->remind_at = NEVER;
    TRY(origin_signal(target, FRAME_LOCK, is_nested(target->window) ? FRAME_NESTED : 0, (uint64_t)type));
    while (!target->is_granted) {
        channel_await(target->peer);
        if (condition_wait_until(&news, &(struct plea){target, target->remind_at}, target->remind_at))
            continue;
        target->remind_at = NEVER;
        if (origin_signal(target, FRAME_REMIND, 0, (uint64_t)type) != MPI_SUCCESS)
            target->remind_at = clock_now() + PATIENCE;
    }
    return window_check_intact(target->window);
}

/* Frees what we hold in the word. */
static int give_up(struct target *target, int type, bool may_be_alone)
{
    if (may_be_alone && free_alone(word_of(target->control, type), weight_of((uint64_t)type)))
        return MPI_SUCCESS;
    return origin_signal(target, FRAME_UNLOCK, FRAME_ASKS, (uint64_t)type);
}

static int take(struct target *target, int type)
{
    unsigned weight = weight_of((uint64_t)type);

    if (!target->control) {
        target->holds_by_slot = slot_take(target, type);
        return target->holds_by_slot ? MPI_SUCCESS : take_by_asking(target, type);
    }
    if (take_alone(word_of(target->control, type), weight)) {
        if (LIKELY(type == LOCK_ALL || has_room_for(slots_lock(target->control), weight)))
            return MPI_SUCCESS;
        TRY(give_up(target, type, true));
    }
    return take_by_asking(target, type);
}

int lock_word_acquire(struct target *target, int type)
{
    TRY(take(target, type));
    target->held = type;
    if (type == MPI_LOCK_EXCLUSIVE) {
        target->window->exclusive_locks++;
        target->window->exclusive_thread = &own_thread;
    }
    return MPI_SUCCESS;
}

int lock_word_release(struct target *target)
{
    int type = target->held;

    if (!type)
        return MPI_SUCCESS;
    flights_land(target);

    /* If the target has frames to serve anyway, one more is the quickest way. */
    bool is_idle = target->finished == target->issued;
    if (LIKELY(!target->holds_by_slot))
        TRY(give_up(target, type, is_idle && target->control));
    else if (!is_idle || !slot_release(target))
        TRY(origin_signal(target, FRAME_UNLOCK, FRAME_ASKS | FRAME_BY_SLOT, (uint64_t)type));
    target->held = 0;
    target->window->exclusive_locks -= type == MPI_LOCK_EXCLUSIVE;
    return MPI_SUCCESS;
}

/* ---- The target ---- */

/* The word as it would be with the holders of the slots, but for their number. */
static unsigned state_of(const struct window *window)
{
    unsigned word = atomic_load(&window->control->lock);

    return word | slots_lock(window->control);
}

void lock_waiter_append(struct list *waiters, struct target *origin, const struct window_header *request)
{
    if (!list_is_empty(&origin->lock_link))
        channel_refuse(origin->peer, "a second request for a window's lock");
    origin->lock_request = *request;
    list_append(waiters, &origin->lock_link);
}

static void enqueue(struct target *origin, const struct window_header *request)
{
    struct lock_queue *queue = &origin->window->lock_queue;

    lock_waiter_append(&queue->waiters, origin, request);
    if (request->offset == MPI_LOCK_SHARED)
        list_append(&queue->shared_waiters, &origin->shared_link);
    queue->nested_waiters += (request->flags & FRAME_NESTED) != 0;
    atomic_fetch_or(&origin->window->control->lock, WORD_QUEUED);
}

static void open_if_unqueued(struct window *window)
{
    if (list_is_empty(&window->lock_queue.waiters))
        atomic_fetch_and(&window->control->lock, ~(unsigned)WORD_QUEUED);
}

static bool try_to_grant(struct window *window, struct target *waiter)
{
    unsigned weight = weight_of(waiter->lock_request.offset);

    if (!has_room_for(state_of(window), weight))
        return false;
    atomic_fetch_add(&window->control->lock, weight);
    list_detach(&waiter->lock_link);
    list_detach(&waiter->shared_link);
    window->lock_queue.nested_waiters -= (waiter->lock_request.flags & FRAME_NESTED) != 0;
    /* Before the answer, so that the new holder finds the way clear to unlock alone. */
    open_if_unqueued(window);
    serve_answer(window, &waiter->lock_request, ANSWER_GRANTED, 0, NULL, 0);
    return true;
}

static struct target *shared_waiter_at(struct list *link)
{
    return CONTAINER_OF(link, struct target, shared_link);
}

static void let_shared_overtake(struct window *window)
{
    struct lock_queue *queue = &window->lock_queue;

    if (list_is_empty(&queue->shared_waiters) ||
        !patience_allows_overtaking(&queue->patience, shared_waiter_at(queue->shared_waiters.next)))
        return;
    LIST_EACH (link, &queue->shared_waiters)
        try_to_grant(window, shared_waiter_at(link));
}

/* Only for an exclusive request that has nothing else to wait for. So a loan is not wasted, and ranks that are
 * deadlocked fall silent. */
static void claim_from_keeper(struct window *window)
{
    struct lock_queue *queue = &window->lock_queue;
    enum claim claim = queue->nested_waiters > 0 ? CLAIM_NESTED : CLAIM_PLAIN;

    if (claim <= queue->claim)
        return;
    queue->claim = claim;
    serve_notify(serve_partner(window, KEEPER), FRAME_CLAIM, claim == CLAIM_NESTED ? FRAME_NESTED : 0);
}

/* A recall goes before the queue, whose first request has had its chance since the loan. */
static void return_to_keeper(struct window *window)
{
    window->lock_queue.is_recalled = false;
    atomic_fetch_or(&window->control->lock, WORD_KEPT);
    open_if_unqueued(window);
    serve_notify(window_target(window, KEEPER), FRAME_RETURN, 0);
}

static void grant_what_can_be(struct window *window)
{
    struct lock_queue *queue = &window->lock_queue;

    if (queue->is_recalled && !(state_of(window) & WORD_EXCLUSIVE))
        return_to_keeper(window);
    while (!list_is_empty(&queue->waiters) && try_to_grant(window, lock_waiter_at(queue->waiters.next)))
        queue->patience = (struct patience){0};

    unsigned word = state_of(window);
    if (list_is_empty(&queue->waiters) || (word & WORD_EXCLUSIVE))
        return;
    if (word == (WORD_KEPT | WORD_QUEUED))
        claim_from_keeper(window);
    let_shared_overtake(window);
}

static void free_for(struct target *origin, unsigned weight)
{
    unsigned word = atomic_fetch_sub(&origin->window->control->lock, weight);

    if (weight == WORD_EXCLUSIVE ? !(word & WORD_EXCLUSIVE) : word < WORD_SHARED)
        channel_refuse(origin->peer, "the release of a window's lock that is not held");
}

static void serve_origin(struct target *origin, const struct window_header *request)
{
    if (request->offset != MPI_LOCK_SHARED && request->offset != MPI_LOCK_EXCLUSIVE)
        channel_refuse(origin->peer, "a lock of an unknown type");
    if (request->kind == FRAME_LOCK)
        enqueue(origin, request);
    else if (request->kind == FRAME_REMIND)
        origin->window->lock_queue.patience.reminder = NULL;
    else if (!(request->flags & FRAME_BY_SLOT))
        free_for(origin, weight_of(request->offset));
}

static void serve_keeper(struct target *keeper, bool lends)
{
    struct lock_queue *queue = &keeper->window->lock_queue;
    atomic_uint *lock = &keeper->window->control->lock;

    if (keeper->rank != KEEPER || (lends ? queue->claim == CLAIM_NONE : atomic_load(lock) & WORD_KEPT))
        channel_refuse(keeper->peer, "a loan or recall of a window's lock out of turn");
    if (lends) {
        queue->claim = CLAIM_NONE;
        atomic_fetch_and(lock, ~(unsigned)WORD_KEPT);
    } else {
        queue->is_recalled = true;
        atomic_fetch_or(lock, WORD_QUEUED);
    }
}

void lock_word_serve(struct target *origin, const struct window_header *request)
{
    if (request->kind == FRAME_LEND || request->kind == FRAME_RECALL)
        serve_keeper(origin, request->kind == FRAME_LEND);
    else
        serve_origin(origin, request);
    grant_what_can_be(origin->window);
}
