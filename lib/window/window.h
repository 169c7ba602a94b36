/* Windows. docs/windows.md describes the paths by which an operation reaches its target.
 *
 * An offset counts bytes from the base of a rank's window. A dynamic window's base is 0, so its offsets are addresses.
 */
#ifndef LIB_WINDOW_WINDOW_H
#define LIB_WINDOW_WINDOW_H

#include "lib/p2p/loss.h"
#include "lib/window/control.h"
#include "lib/window/frame.h"
#include "lib/window/patience.h"
#include "lib/window/range.h"
#include "progress/jobs/job.h"
#include "support/keyed_queue.h"
#include "support/shared_store.h"

#include <assert.h>

/* The kind of access epoch. A fence opens none until an operation follows, so EPOCH_FENCE may give way to another.
 * The passive kinds come last. */
enum epoch { EPOCH_NONE, EPOCH_FENCE, EPOCH_START, EPOCH_LOCK, EPOCH_LOCK_ALL };

/* The values of the info key minimpi_access. */
enum access_choice { ACCESS_AUTO, ACCESS_DIRECT, ACCESS_MESSAGES };

/* Memory that the window allocated. */
struct allocation {
    void *address;
    bool is_registered;
    void *registration;
};

/* What must be given back when the window goes. */
struct storage {
    struct allocation control, data, segment;
    struct minimpi_remote segment_remote; /* on the ranks that did not allocate the segment */
};

/* What a rank has asked of the keeper, in order of urgency. */
enum claim { CLAIM_NONE, CLAIM_PLAIN, CLAIM_NESTED };

/* Who waits for our lock. See lock_word.c. */
struct lock_queue {
    struct list waiters, shared_waiters; /* struct target, oldest first; the second has some of the first */
    int nested_waiters;
    struct patience patience;
    enum claim claim;
    bool is_recalled; /* the keeper waits for the exclusive holder */
};

/* What the keeper has done with a rank's lock. */
enum loan { LOAN_NONE, LOAN_CLAIMED, LOAN_OUT, LOAN_RECALLED };

/* See keeper.c. It stays empty on the other ranks. */
struct keeper {
    struct list lockers, claims, unrecalled; /* struct target */
    int loans;                               /* recalled or not */
    bool has_lent_last;                      /* so it is the lockers' turn */
    struct patience patience;
};

struct window {
    struct object object;
    int rank_count;
    struct target **targets; /* a hash table of those with which there have been dealings */
    unsigned target_shift;   /* 32 minus the number of bits in a bucket's index */
    unsigned target_count;
    struct list all_targets;
    bool owes_fence; /* a put has stored to mapped memory since the last flush */
    bool is_broken;  /* see loss.h */
    uint8_t calls;   /* counts towards the next poll; see window_stay_responsive() */

    /* As an origin. */
    enum epoch epoch;
    int assertions;       /* of MPI_Win_start */
    struct list in_epoch; /* the targets that are not TARGET_CLOSED */
    struct list busy;     /* the targets with unfinished operations */
    struct list flights;  /* see flight.h */
    unsigned flight_count;
    uint64_t flights_started;
    int unsettled;                /* the targets that have not reached their `flush_mark` */
    unsigned settlements;         /* how often that count has fallen to zero */
    int error;                    /* of an operation that a target refused, until a synchronisation returns it */
    int exclusive_locks;          /* that we hold */
    const void *exclusive_thread; /* that took the latest */

    /* As a target. */
    struct keyed_node by_id; /* see serve.c */
    struct control *control;
    struct range_set regions, empty_regions; /* struct region */
    bool is_exposed;                         /* between MPI_Win_post and MPI_Win_wait */
    int awaited_origins;
    struct lock_queue lock_queue;
    struct keeper keeper;
    struct list deferred; /* requests that wait for the accumulate lock or are our own, and those that came after */
    struct task deferred_task;
    int parting;       /* the targets that are `is_awaited` */
    bool is_abandoned; /* it is destroyed when there are none */

    /* Fixed at creation. MPI_Win_get_attr hands out the addresses of some. */
    struct comm *comm; /* private */
    char *base;
    MPI_Aint size, unit;
    int int_unit, flavor;
    enum access_choice access;
    unsigned atomic_sizes; /* see atomic.h */
    struct peer *far_peer; /* if there are any: one that the network reaches */
    char *segment; /* of a contiguous shared window: all ranks' control blocks, then their memory; otherwise NULL */
    bool has_one_size, has_one_unit; /* on all ranks */
    int first_with_memory;           /* or 0 */
    char *members;                   /* see members.h */
    int member_count;
    size_t member_size;
    struct storage storage;

    struct info *hints;
    char *name;
};

enum target_state {
    TARGET_CLOSED,
    TARGET_EXPECTED, /* in the group of MPI_Win_start; its post has not been taken */
    TARGET_OPENING,  /* a thread is waiting for its lock or its post */
    TARGET_OPEN,
    TARGET_VOID /* it was open when the window broke */
};

#define NOT_ASKED UINT64_MAX

/* Our dealings with one rank of a window, which may be our own. It lasts as long as the window. */
struct target {
    uint64_t size, unit;     /* NOT_ASKED until target_reach(), unless creation has told us */
    struct control *control; /* NULL if it cannot be mapped */
    char *mapped;            /* its memory, if that and the control block are mapped and there is a quick way */
    enum target_state state;
    int rank;
    struct target *next_in_bucket;
    int held; /* the type of lock that we hold on it, or 0 */

    /* The operations that go by frames are numbered from 1. */
    uint64_t issued, finished;
    struct list flights;
    uint64_t last_asking, last_accumulate, flush_mark;
    struct list operations; /* those not wholly sent and those that await data, oldest first */
    struct queued *unsent;  /* the first of them that is not wholly sent */
    unsigned operation_count;
    uint32_t spent, spent_at_ask, repaid; /* credit */
    bool is_queued;                       /* `outgoing` is with the channel */
    bool is_working;                      /* progress_work_begin() was called for `unsent` */
    bool is_attending;                    /* as the current access takes it; see path.c */
    uint8_t times_found;                  /* attending, by looks in a row */
    uint64_t attended_at;
    struct store_choice stores;
    struct outgoing outgoing;

    struct window *window;
    struct peer *peer;
    uint64_t id;     /* its own for the window */
    bool is_probed;  /* we have tried to map it */
    bool is_visible; /* MPI_Win_shared_query has given out its address */
    struct minimpi_remote control_remote;
    struct range_set views; /* struct view */
    unsigned generation;    /* of the control block, at which the views were true */
    struct list link, in_epoch, busy;

    unsigned posts; /* that have arrived from it and have not been taken */
    bool is_granted;
    bool has_asked_for_slot, holds_by_slot;
    struct slot *slot; /* ours at it, or NULL */
    unsigned its_slot; /* at us, counted from 1; or 0 */
    struct atomic_view *atomic_view;
    uint64_t remind_at; /* while we wait for its lock */

    /* Its own wish for our lock. */
    struct list lock_link, shared_link;
    struct window_header lock_request;

    /* Its own lock, if we are the keeper. */
    struct list loan_link;
    enum loan loan;

    /* For losses. */
    int completions_owed;        /* to our MPI_Win_post */
    unsigned direct_accesses;    /* ours that are under way in its memory, and may have released the lock */
    bool has_key;                /* to some of our memory */
    bool is_leaving, is_awaited; /* we owe it a FRAME_LET_GO; it owes us one */
};

static inline int window_find(MPI_Win handle, const char *argument, struct window **window)
{
    *window = object_find(handle, OBJECT_WINDOW);
    return LIKELY(*window) ? MPI_SUCCESS : error_nonzero(object_reject(handle, OBJECT_WINDOW, argument));
}

/* Breaks the window and its communicator, ends all that waits on it, and returns the error. */
COLD int window_break(struct window *window);

/* The same for a call of the program, which may reuse its buffers afterwards: it also waits for the flights. */
COLD int window_fail(struct window *window);

static inline int window_check_intact(struct window *window)
{
    return LIKELY(!window->comm->is_broken) ? MPI_SUCCESS : error_nonzero(window_fail(window));
}

/* The same for a call that needs this rank. */
static inline int target_check_intact(struct target *target)
{
    return LIKELY(!target->peer->is_lost) ? window_check_intact(target->window)
                                          : error_nonzero(window_fail(target->window));
}

/* For the calls that communicate or synchronise. */
static inline int window_find_intact(MPI_Win handle, const char *argument, struct window **window)
{
    TRY(window_find(handle, argument, window));
    assert(*window);
    return window_check_intact(*window);
}

/* Waits for a condition that window_break() must make true, and returns window_check_intact(). */
static ALWAYS_INLINE int window_wait(struct window *window, const struct condition *condition, void *argument)
{
    condition_wait(condition, argument);
    return window_check_intact(window);
}

static inline bool window_allocates(int flavor)
{
    return flavor == MPI_WIN_FLAVOR_ALLOCATE || flavor == MPI_WIN_FLAVOR_SHARED;
}

static inline bool window_spans_jobs(const struct window *window)
{
    return !list_is_empty(&window->comm->loss_link);
}

void window_destroy(struct window *window);

/* What a rank calls the window in the frames that it receives, which others so know without asking. */
static inline uint64_t window_id_at(const struct window *window, int rank)
{
    return comm_context_at(window->comm, rank);
}

static inline struct target **window_bucket(const struct window *window, int rank)
{
    return &window->targets[(uint32_t)rank * UINT32_C(0x9E3779B9) >> window->target_shift];
}

/* NULL until there are dealings with the rank, which may be any number. */
static inline struct target *window_target(const struct window *window, int rank)
{
    struct target *target = *window_bucket(window, rank);

    while (LIKELY(target) && UNLIKELY(target->rank != rank))
        target = target->next_in_bucket;
    return target;
}

/* The window that window_open_target() found last, or NULL. */
extern INTERNAL struct window *recent_window;

/* For the quick ways: the target, if the arguments are good and an epoch has opened it. */
static inline struct target *window_open_target(MPI_Win handle, int rank, struct window **window)
{
    if (UNLIKELY(!recent_window || recent_window->object.handle != handle))
        recent_window = object_find(handle, OBJECT_WINDOW);
    *window = recent_window;
    if (UNLIKELY(!*window))
        return NULL;

    struct target *target = window_target(*window, rank);
    return LIKELY(target && target->state == TARGET_OPEN) ? target : NULL;
}

/* MPI_PROC_NULL passes. */
static inline int window_check_rank(const struct window *window, int rank, const char *argument)
{
    if (LIKELY((unsigned)rank < (unsigned)window->rank_count) || rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    return ERROR(MPI_ERR_RANK, "%s is %d, but the window has %d ranks", argument, rank, window->rank_count);
}

/* A program may spin on calls that need no other process. Now and then they poll, and give way on a crowded core. */
static inline void window_stay_responsive(struct window *window)
{
    if (UNLIKELY(++window->calls == 0))
        progress_test();
}

/* Returns NULL without memory. It neither connects nor maps. */
struct target *target_of(struct window *window, int rank);

/* Its memory, if that and the control block are mapped and the window is not dynamic. */
char *target_memory(const struct target *target);

/* The slow part of target_reach(). */
int target_probe(struct window *window, int rank, struct target **result);

/* As target_of(), for a rank that we are about to access: it learns its size and unit, for which it may
 * wait, and maps what can be mapped. Returns an error code. */
static inline int target_reach(struct window *window, int rank, struct target **result)
{
    *result = window_target(window, rank);
    return LIKELY(*result && (*result)->is_probed) ? MPI_SUCCESS : target_probe(window, rank, result);
}

/* The first makes the empty table, and returns an error code. The second may be called without it. */
int targets_start(struct window *window);
void targets_stop(struct window *window);

#endif
