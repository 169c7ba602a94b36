#include "transports/shm/watching.h"

#include "transports/shm/ring.h"

enum {
    FRAMES_TO_WATCH = 4, /* by doorbell, with no sleep between them, before a ring is watched */
    WATCHED_CHEAPLY = 4, /* so few rings cost less to poll than to review */
    POLLS_PER_REVIEW = 1 << 16,
    POLLS_PER_CLOCK = 256,
};

static void review_chores(struct shm *shm)
{
    shm->has_chores = shm->watched_count > WATCHED_CHEAPLY || !list_is_empty(&shm->settling);
}

void watching_note_frames(struct endpoint *endpoint, unsigned count)
{
    struct shm *shm = endpoint->shm;

    endpoint->rung = (endpoint->nap == shm->naps ? endpoint->rung : 0) + count;
    endpoint->nap = shm->naps;
    if (endpoint->rung < FRAMES_TO_WATCH || shm->is_armed || shm->watched_count == WATCHED_MAX)
        return;
    endpoint->is_watched = true;
    endpoint->rung = 0;
    endpoint->received_before = 0;
    shm->watched[shm->watched_count++] = endpoint;
    list_detach(&endpoint->settling);
    review_chores(shm);
    atomic_store_explicit(&endpoint->in->is_watched, true, memory_order_relaxed);
}

void watching_note_change(struct shm *shm)
{
    shm->settled_at = clock_now() + SETTLING_TIME;
}

/* Stops watching all rings, or those that have been idle since the last time. */
static void unwatch(struct shm *shm, bool all)
{
    unsigned kept = 0;

    for (unsigned i = 0; i < shm->watched_count; i++) {
        struct endpoint *endpoint = shm->watched[i];

        if (all || endpoint->received == endpoint->received_before) {
            endpoint->is_watched = false;
            /* Not relaxed, so that the time of settling starts once the sender can see it. */
            atomic_store(&endpoint->in->is_watched, false);
            watching_note_change(shm);
            endpoint->settled_at = shm->settled_at;
            list_append(&shm->settling, &endpoint->settling);
        } else {
            shm->watched[kept++] = endpoint;
        }
        endpoint->received_before = endpoint->received;
    }
    shm->watched_count = kept;
}

/* This is the last look at those that had settled by `time`. */
static void look_at_settling(struct shm *shm, uint64_t time)
{
    LIST_EACH (link, &shm->settling) {
        struct endpoint *endpoint = CONTAINER_OF(link, struct endpoint, settling);

        ring_announce_unread(endpoint);
        if (endpoint->settled_at <= time)
            list_detach(link);
    }
    review_chores(shm);
}

void watching_stop(struct shm *shm)
{
    unwatch(shm, true);
    if (!shm->settled_at)
        return;

    uint64_t now = clock_now();
    look_at_settling(shm, now);
    if (shm->settled_at <= now)
        shm->settled_at = 0;
}

void watching_do_chores(struct shm *shm)
{
    if (++shm->polls % POLLS_PER_REVIEW == 0)
        unwatch(shm, false);
    if (!list_is_empty(&shm->settling))
        look_at_settling(shm, shm->polls % POLLS_PER_CLOCK == 0 ? clock_now() : 0);
}

void watching_forget(struct endpoint *endpoint)
{
    struct shm *shm = endpoint->shm;

    list_detach(&endpoint->settling);
    for (unsigned i = 0; i < shm->watched_count; i++)
        if (shm->watched[i] == endpoint)
            shm->watched[i] = shm->watched[--shm->watched_count];
    review_chores(shm);
}
