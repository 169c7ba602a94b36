#include "lib/diagnosis/check/exposure.h"

#include "lib/diagnosis/check/intervals.h"

#include <stdlib.h>

/* Past this many open runs in a window, new ones are compared but not kept. */
enum { OPEN_RUNS_MAX = 1 << 18 };

/* One run of bytes. */
struct open_access {
    struct interval interval;
    struct list link;
    const struct spot *spot;
    enum access_kind kind;
    uint64_t digest;
};

/* A post that no start has met yet, or the reverse. */
struct half_epoch {
    struct list link;
    const struct spot *spot;
    bool is_post, is_unchecked;
};

/* What one origin has open. */
struct guest {
    struct keyed_node node;
    struct list link;
    struct list fetches, updates; /* struct open_access, of a passive epoch */
    struct list halves;           /* all posts or all starts */
    struct list lock_link;        /* empty unless it holds or wants the lock */
    const struct spot *locker;
    bool is_exclusive, is_unchecked;
};

/* It is made by the first memo, which may come before the window's creation has returned here. */
struct exposure {
    struct keyed_node node;
    struct list link;
    struct intervals open[ACCESS_KINDS];
    size_t open_count;
    struct list active; /* struct open_access, of a fence or a post */
    struct list guests, lockers;
    const struct spot *forbids_puts; /* the call that asserted MPI_MODE_NOPUT, or NULL */
    enum epoch forbidding_epoch;
    const struct lent_memory *memory; /* may be NULL */
};

uint64_t exposure_writes;

static struct keyed_queue by_context, guests_by_peer;
static struct list exposures = LIST_EMPTY(exposures);

static struct exposure *exposure_at(uint32_t context)
{
    struct keyed_node *node = *keyed_queue_place(&by_context, (struct queue_key){context, 0});

    if (node)
        return CONTAINER_OF(node, struct exposure, node);
    struct exposure *exposure = check_allocate(sizeof *exposure);

    list_init(&exposure->active);
    list_init(&exposure->guests);
    list_init(&exposure->lockers);
    list_append(&exposures, &exposure->link);
    keyed_queue_add(&by_context, (struct queue_key){context, 0}, &exposure->node);
    return exposure;
}

static struct guest *guest_of(struct exposure *exposure, const struct peer *peer)
{
    struct queue_key key = {(uintptr_t)exposure, (uint32_t)job_rank_of(peer)};
    struct keyed_node *node = *keyed_queue_place(&guests_by_peer, key);

    if (node)
        return CONTAINER_OF(node, struct guest, node);
    struct guest *guest = check_allocate(sizeof *guest);

    list_init(&guest->fetches);
    list_init(&guest->updates);
    list_init(&guest->halves);
    list_init(&guest->lock_link);
    list_append(&exposure->guests, &guest->link);
    keyed_queue_add(&guests_by_peer, key, &guest->node);
    return guest;
}

static void close_all(struct exposure *exposure, struct list *accesses)
{
    LIST_EACH (link, accesses) {
        struct open_access *access = CONTAINER_OF(link, struct open_access, link);

        intervals_remove(&exposure->open[access->kind], &access->interval);
        exposure->open_count--;
        free(access);
    }
    list_init(accesses);
}

static bool writes(enum access_kind kind)
{
    return kind == ACCESS_PUT || kind == ACCESS_ATOMIC_WRITE;
}

static bool do_conflict(enum access_kind a, enum access_kind b)
{
    return (writes(a) || writes(b)) && (a < ACCESS_ATOMIC_READ || b < ACCESS_ATOMIC_READ);
}

static void report_conflict(const struct open_access *access, struct spot *spot, const struct open_access *other)
{
    struct span ours = access->interval.span, theirs = other->interval.span;
    long long first = MAX(ours.low, theirs.low), last = MIN(ours.high, theirs.high) - 1;

    if (access->digest && access->digest == other->digest && ours.low == theirs.low && ours.high == theirs.high)
        note(NOTE_CONFLICT, spot, other->spot,
             "rank %d's %s also writes bytes %lld to %lld of this rank's window in this epoch; the standard leaves the "
             "result "
             "undefined, and it works only while both put the same data",
             other->spot->rank, other->spot->function, first, last);
    else
        finding(spot, other->spot,
                "it conflicts with rank %d's %s: both access bytes %lld to %lld of this rank's window in one epoch, "
                "and %s; synchronise between them, or make both accumulates",
                other->spot->rank, other->spot->function, first, last,
                writes(access->kind) && writes(other->kind) ? "both write" : "one writes");
}

static void check_run(const struct exposure *exposure, const struct open_access *access, struct spot *spot)
{
    struct interval *found;

    for (enum access_kind other = 0; other < ACCESS_KINDS; other++)
        if (do_conflict(access->kind, other) &&
            intervals_meeting(&exposure->open[other], access->interval.span, &found, 1))
            report_conflict(access, spot, CONTAINER_OF(found, struct open_access, interval));
}

static void keep_run(struct exposure *exposure, struct list *list, const struct open_access *access)
{
    struct open_access *kept = check_allocate(sizeof *kept);

    *kept = *access;
    intervals_add(&exposure->open[kept->kind], &kept->interval);
    list_append(list, &kept->link);
    exposure->open_count++;
}

/* The target makes no call in a passive epoch, so its memory is looked at when a guest comes. */
static struct list *passive_list(struct exposure *exposure, struct guest *guest, const struct spot *spot, bool fetches)
{
    if (exposure->memory && list_is_empty(&guest->fetches) && list_is_empty(&guest->updates)) {
        const char *fault = lent_memory_gone(exposure->memory);

        if (fault)
            finding(spot, exposure->memory->lender, "the window's memory on this rank %s; " KEEP_WINDOW_MEMORY, fault);
    }
    return fetches ? &guest->fetches : &guest->updates;
}

static void take_access(struct peer *peer, const void *head, const void *rest, size_t size)
{
    const struct window_memo *memo = head;
    const struct span *runs = rest;
    struct exposure *exposure = exposure_at(memo->context);
    struct spot *spot = spot_told(peer, memo->spot);
    struct open_access access = {.spot = spot, .kind = memo->kind % ACCESS_KINDS, .digest = memo->digest};
    struct list *list = memo->epoch < EPOCH_LOCK
                            ? &exposure->active
                            : passive_list(exposure, guest_of(exposure, peer), spot, memo->fetches);

    exposure_writes += writes(access.kind);
    if (writes(access.kind) && exposure->forbids_puts && memo->epoch == exposure->forbidding_epoch)
        finding(exposure->forbids_puts, spot,
                "it asserts MPI_MODE_NOPUT, but rank %d's %s updates this rank's window in the epoch that it opens; "
                "remove the assertion",
                spot->rank, spot->function);
    for (size_t i = 0; i < size / sizeof *runs; i++) {
        access.interval.span = runs[i];
        check_run(exposure, &access, spot);
        if (!memo->is_brief && exposure->open_count < OPEN_RUNS_MAX)
            keep_run(exposure, list, &access);
    }
}

static void take_close(struct peer *peer, const void *head, const void *rest, size_t size)
{
    struct window_memo memo = *(const struct window_memo *)head;
    struct exposure *exposure = exposure_at(memo.context);
    struct guest *guest = guest_of(exposure, peer);

    (void)rest, (void)size;
    if (memo.kind >= CLOSE_FETCHES)
        close_all(exposure, &guest->fetches);
    if (memo.kind >= CLOSE_ACCESSES)
        close_all(exposure, &guest->updates);
    if (memo.kind >= CLOSE_LOCK)
        list_detach(&guest->lock_link);
    check_memo_send(peer, CHECK_MEMO_CLOSED, &memo.head, sizeof memo, NULL, 0);
}

static void take_lock(struct peer *peer, const void *head, const void *rest, size_t size)
{
    const struct window_memo *memo = head;
    struct exposure *exposure = exposure_at(memo->context);
    struct guest *guest = guest_of(exposure, peer);

    (void)rest, (void)size;
    list_detach(&guest->lock_link);
    guest->locker = spot_told(peer, memo->spot);
    guest->is_exclusive = memo->is_exclusive;
    guest->is_unchecked = memo->is_unchecked;
    LIST_EACH (link, &exposure->lockers) {
        const struct guest *other = CONTAINER_OF(link, struct guest, lock_link);
        const struct guest *asserter = guest->is_unchecked ? guest : other, *rival = asserter == guest ? other : guest;

        if (asserter->is_unchecked && (guest->is_exclusive || other->is_exclusive))
            finding(asserter->locker, rival->locker,
                    "it asserts MPI_MODE_NOCHECK, but rank %d has a conflicting lock on this rank's window at the same "
                    "time; remove the assertion",
                    rival->locker->rank);
    }
    list_append(&exposure->lockers, &guest->lock_link);
}

/* The posts and starts of a pair of ranks meet in their order. */
static void add_half(struct guest *guest, struct half_epoch half)
{
    struct half_epoch *first =
        list_is_empty(&guest->halves) ? NULL : CONTAINER_OF(guest->halves.next, struct half_epoch, link);

    if (first && first->is_post != half.is_post) {
        if (first->is_unchecked != half.is_unchecked)
            finding(half.is_unchecked ? half.spot : first->spot, half.is_unchecked ? first->spot : half.spot,
                    "it asserts MPI_MODE_NOCHECK, but the call that matches it does not; give it to both the post and "
                    "the start, or to neither");
        list_remove(&first->link);
        free(first);
        return;
    }
    if (!half.is_post && half.is_unchecked)
        finding(half.spot, NULL,
                "it asserts MPI_MODE_NOCHECK, but this rank has not called MPI_Win_post yet; remove the assertion, or "
                "synchronise after the post");
    struct half_epoch *kept = check_allocate(sizeof *kept);

    *kept = half;
    list_append(&guest->halves, &kept->link);
}

static void take_start(struct peer *peer, const void *head, const void *rest, size_t size)
{
    const struct window_memo *memo = head;

    (void)rest, (void)size;
    add_half(guest_of(exposure_at(memo->context), peer),
             (struct half_epoch){.spot = spot_told(peer, memo->spot), .is_unchecked = memo->is_unchecked});
}

static struct exposure *renew(const struct window *window, enum epoch epoch, const struct spot *spot, int assertions)
{
    struct exposure *exposure = exposure_at(window->comm->context);

    close_all(exposure, &exposure->active);
    exposure->forbids_puts = assertions & MPI_MODE_NOPUT ? spot : NULL;
    exposure->forbidding_epoch = epoch;
    return exposure;
}

void exposure_fence(const struct window *window, const struct spot *spot, int assertions)
{
    renew(window, EPOCH_FENCE, spot, assertions);
}

void exposure_post(const struct window *window, const struct spot *spot, int assertions, const struct group *origins)
{
    struct exposure *exposure = renew(window, EPOCH_START, spot, assertions);

    for (int i = 0; i < origins->size; i++)
        add_half(guest_of(exposure, group_peer(origins, i)),
                 (struct half_epoch){.spot = spot, .is_post = true, .is_unchecked = assertions & MPI_MODE_NOCHECK});
}

void exposure_close(const struct window *window)
{
    renew(window, EPOCH_NONE, NULL, 0);
}

static void free_guest(struct exposure *exposure, struct guest *guest)
{
    close_all(exposure, &guest->fetches);
    close_all(exposure, &guest->updates);
    LIST_EACH (link, &guest->halves)
        free(CONTAINER_OF(link, struct half_epoch, link));
    keyed_queue_remove(&guests_by_peer, &guest->node);
    free(guest);
}

static void free_exposure(struct exposure *exposure)
{
    close_all(exposure, &exposure->active);
    LIST_EACH (link, &exposure->guests)
        free_guest(exposure, CONTAINER_OF(link, struct guest, link));
    keyed_queue_remove(&by_context, &exposure->node);
    list_remove(&exposure->link);
    free(exposure);
}

void exposure_lend(uint32_t context, const struct lent_memory *memory)
{
    exposure_at(context)->memory = memory;
}

void exposure_forget(uint32_t context)
{
    free_exposure(exposure_at(context));
}

void exposures_start(void)
{
    keyed_queue_init(&by_context);
    keyed_queue_init(&guests_by_peer);
    check_memo_handle(CHECK_MEMO_ACCESS, sizeof(struct window_memo), take_access);
    check_memo_handle(CHECK_MEMO_CLOSE, sizeof(struct window_memo), take_close);
    check_memo_handle(CHECK_MEMO_LOCK, sizeof(struct window_memo), take_lock);
    check_memo_handle(CHECK_MEMO_START, sizeof(struct window_memo), take_start);
}

void exposures_stop(void)
{
    LIST_EACH (link, &exposures)
        free_exposure(CONTAINER_OF(link, struct exposure, link));
    keyed_queue_clear(&by_context);
    keyed_queue_clear(&guests_by_peer);
}
