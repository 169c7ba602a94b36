/* An origin that has the lock word mapped takes and frees it alone, as long as nobody is queued. Any other asks the
 * target, which keeps the queue and grants in order of arrival. While the queue is not empty, only the target adds
 * holders or removes the last one, so no origin can jump it and no release goes unnoticed.
 *
 * Strict order could deadlock a correct program: a shared holder may be waiting for an origin whose shared request is
 * queued behind an exclusive one. So once shared holders have blocked the head of the queue for PATIENCE, shared
 * requests overtake for as long again, then wait for twice as long, and so on. They always get their turn, and the
 * spells without newcomers grow until the holders have all left. */
#include "lib/window/lock_word.h"

#include "lib/window/origin.h"
#include "lib/window/serve.h"

#define PATIENCE (20 * MILLISECOND)

enum { WORD_QUEUED = 1, WORD_EXCLUSIVE = 2, WORD_SHARED = 4 /* each */ };

/* Spins for a held lock before queueing, which costs the target a frame and perhaps a wake-up. */
enum { SPINS = 256 };

static unsigned weight_of(uint64_t type)
{
    return type == MPI_LOCK_EXCLUSIVE ? WORD_EXCLUSIVE : WORD_SHARED;
}

static bool has_room_for(unsigned word, unsigned weight)
{
    return !(word & (weight == WORD_EXCLUSIVE ? ~(unsigned)WORD_QUEUED : WORD_EXCLUSIVE));
}

static bool take_alone(struct control *control, unsigned weight)
{
    unsigned word = 0;

    for (int spin = 0; spin < SPINS && !(word & WORD_QUEUED); spin++) {
        if (!has_room_for(word, weight)) {
            cpu_relax();
            word = atomic_load_explicit(&control->lock, memory_order_relaxed);
        } else if (atomic_compare_exchange_strong(&control->lock, &word, word + weight)) {
            return true;
        }
    }
    return false;
}

static bool free_alone(struct control *control, unsigned weight)
{
    unsigned word = weight;

    while (!atomic_compare_exchange_strong(&control->lock, &word, word - weight))
        if (word == (weight | WORD_QUEUED))
            return false;
    return true;
}

struct plea {
    const struct target *target;
    uint64_t remind_at;
};

static bool has_news(void *argument)
{
    const struct plea *plea = argument;

    return plea->target->is_granted || plea->target->remind_at != plea->remind_at || plea->target->window->is_broken;
}

static NOINLINE int take_by_asking(struct target *target, int type)
{
    target->is_granted = false;
    target->remind_at = NEVER;
    TRY(origin_signal(target, FRAME_LOCK, 0, (uint64_t)type));
    while (!target->is_granted && !target->window->is_broken) {
        channel_await(target->peer);
        if (progress_wait_until(has_news, &(struct plea){target, target->remind_at}, target->remind_at))
            continue;
        target->remind_at = NEVER;
        if (origin_signal(target, FRAME_REMIND, 0, 0) != MPI_SUCCESS)
            target->remind_at = clock_now() + PATIENCE;
    }
    return window_check_intact(target->window);
}

int lock_word_acquire(struct target *target, int type)
{
    if (!target->control || !take_alone(target->control, weight_of((uint64_t)type)))
        TRY(take_by_asking(target, type));
    target->held = type;
    return MPI_SUCCESS;
}

int lock_word_release(struct target *target)
{
    bool is_idle = target->finished == target->issued;

    if (!target->held)
        return MPI_SUCCESS;
    if (!is_idle || !target->control || !free_alone(target->control, weight_of((uint64_t)target->held)))
        TRY(origin_signal(target, FRAME_UNLOCK, FRAME_ASKS, (uint64_t)target->held));
    target->held = 0;
    return MPI_SUCCESS;
}

static struct target *waiter_at(struct list *link)
{
    return CONTAINER_OF(link, struct target, lock_link);
}

static bool try_to_grant(struct window *window, struct target *waiter)
{
    unsigned weight = weight_of(waiter->lock_request.offset);

    if (!has_room_for(atomic_load(&window->control->lock), weight))
        return false;
    atomic_fetch_add(&window->control->lock, weight);
    list_detach(&waiter->lock_link);
    /* Before the answer, so that the new holder finds the way clear to unlock alone. */
    if (list_is_empty(&window->lock_queue))
        atomic_fetch_and(&window->control->lock, ~(unsigned)WORD_QUEUED);
    serve_answer(window, &waiter->lock_request, ANSWER_GRANTED, 0, NULL, 0);
    return true;
}

/* The time until shared requests may next overtake; 0 if they may now. */
static uint64_t time_to_overtake(struct window *window)
{
    uint64_t now = clock_now(), opens = PATIENCE;

    if (!window->blocked_since)
        window->blocked_since = now;

    uint64_t blocked = now - window->blocked_since;
    while (blocked >= 2 * opens)
        opens *= 4;
    return blocked >= opens ? 0 : opens - blocked;
}

static void let_shared_overtake(struct window *window)
{
    uint64_t delay = time_to_overtake(window);

    LIST_EACH (link, &window->lock_queue) {
        struct target *waiter = waiter_at(link);

        if (waiter->lock_request.offset != MPI_LOCK_SHARED)
            continue;
        if (delay == 0) {
            try_to_grant(window, waiter);
        } else if (!waiter->will_remind) {
            waiter->will_remind = true;
            serve_answer(window, &waiter->lock_request, ANSWER_LATER, delay, NULL, 0);
        }
    }
}

static void grant_what_can_be(struct window *window)
{
    while (!list_is_empty(&window->lock_queue) && try_to_grant(window, waiter_at(window->lock_queue.next)))
        window->blocked_since = 0;
    if (!list_is_empty(&window->lock_queue) && !(atomic_load(&window->control->lock) & WORD_EXCLUSIVE))
        let_shared_overtake(window);
}

static void enqueue(struct target *origin, const struct window_header *request)
{
    struct window *window = origin->window;

    if (!list_is_empty(&origin->lock_link))
        channel_refuse(origin->peer, "a second request for a window's lock");
    origin->lock_request = *request;
    list_append(&window->lock_queue, &origin->lock_link);
    atomic_fetch_or(&window->control->lock, WORD_QUEUED);
}

static void free_for(struct target *origin, unsigned weight)
{
    unsigned word = atomic_fetch_sub(&origin->window->control->lock, weight);

    if (weight == WORD_EXCLUSIVE ? !(word & WORD_EXCLUSIVE) : word < WORD_SHARED)
        channel_refuse(origin->peer, "the release of a window's lock that is not held");
}

void lock_word_serve(struct target *origin, const struct window_header *request)
{
    if (request->kind != FRAME_REMIND && request->offset != MPI_LOCK_SHARED && request->offset != MPI_LOCK_EXCLUSIVE)
        channel_refuse(origin->peer, "a lock of an unknown type");
    if (request->kind == FRAME_LOCK)
        enqueue(origin, request);
    else if (request->kind == FRAME_UNLOCK)
        free_for(origin, weight_of(request->offset));
    origin->will_remind = false;
    grant_what_can_be(origin->window);
}
