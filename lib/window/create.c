/* Making and freeing windows. Whatever goes wrong on one rank, every rank learns of it and none is left waiting. */
#include "lib/coll/coll.h"
#include "lib/construct/duplicate.h"
#include "lib/core/attribute.h"
#include "lib/core/errhandler.h"
#include "lib/window/atomic.h"
#include "lib/window/epoch.h"
#include "lib/window/flight.h"
#include "lib/window/hints.h"
#include "lib/window/internal.h"
#include "lib/window/keeper.h"
#include "lib/window/loss.h"
#include "lib/window/members.h"
#include "lib/window/origin.h"
#include "lib/window/serve.h"
#include "lib/window/storage.h"
#include "progress/settings.h"

#include <limits.h>
#include <stdlib.h>

struct window_spec {
    int flavor;
    void *base; /* the user's memory, or where the address of the allocation goes */
    MPI_Aint size, unit;
    MPI_Info info;
    MPI_Win *win;
};

/* The halves of a number and their complements, whose largest values show whether all ranks have the same. */
struct spread {
    int halves[2], complements[2];
};

/* What the ranks settle first. Each is the largest of their values. */
struct terms {
    int failure; /* 0, or the rank times FAILURE_CLASSES plus the error class */
    int key_size;
    int is_contiguous;
    int from_first_with_memory; /* how many ranks there are from that one on */
    int lacks_atomics[2];       /* of 4 and of 8 bytes */
    struct spread size, unit;
};

enum { FAILURE_CLASSES = 128 };

struct window *recent_window;

static int check_spec(const struct window_spec *spec, const struct comm *comm)
{
    TRY(check_pointer(spec->win, "win"));
    if (spec->size < 0)
        return ERROR(MPI_ERR_SIZE, "size is %lld", (long long)spec->size);
    if (spec->unit <= 0)
        return ERROR(MPI_ERR_DISP, "disp_unit is %lld, but must be positive", (long long)spec->unit);
    if (window_allocates(spec->flavor))
        TRY(check_pointer(spec->base, "baseptr"));
    else if (!spec->base && spec->size > 0)
        return ERROR(MPI_ERR_BASE, "base is NULL, but size is %lld", (long long)spec->size);
    for (int rank = 0; spec->flavor == MPI_WIN_FLAVOR_SHARED && rank < comm->size; rank++)
        if (!peer_is_local(comm_peer(comm, rank)))
            return ERROR(MPI_ERR_RMA_SHARED, "rank %d of comm is on another node; use MPI_Comm_split_type", rank);
    return MPI_SUCCESS;
}

void window_destroy(struct window *window)
{
    recent_window = NULL;
    window->object.handles = 0;
    serve_stop(window);
    serve_forget(window);
    targets_stop(window);
    regions_clear(window);
    storage_release(window);
    comm_release(window->comm);
    info_destroy(window->hints);
    attribute_discard_all(&window->object);
    errhandler_release(window->object.errhandler);
    object_unregister(&window->object);
    free(window->members);
    free(window->name);
    free(window);
    if (object_tables[OBJECT_WINDOW].used == 0) {
        origin_stop();
        flights_stop();
    }
}

static int new_window(const struct window_spec *spec, struct comm *comm, struct window **result)
{
    struct window *window = malloc(sizeof *window);

    if (!window)
        return ERROR_NO_MEMORY();
    *window = (struct window){.rank_count = comm->size,
                              .comm = comm,
                              .base = window_allocates(spec->flavor) ? NULL : spec->base,
                              .size = spec->size,
                              .unit = spec->unit,
                              .int_unit = spec->unit <= INT_MAX ? (int)spec->unit : MPI_UNDEFINED,
                              .flavor = spec->flavor};

    int error = object_register(&window->object, OBJECT_WINDOW);
    if (error != MPI_SUCCESS) {
        free(window);
        return error;
    }
    comm_retain(comm);
    list_init(&window->all_targets);
    list_init(&window->in_epoch);
    list_init(&window->busy);
    list_init(&window->flights);
    list_init(&window->lock_queue.waiters);
    list_init(&window->lock_queue.shared_waiters);
    list_init(&window->keeper.lockers);
    list_init(&window->keeper.claims);
    list_init(&window->keeper.unrecalled);
    serve_start(window);
    loss_set_window_review(windows_review);
    *result = window;
    return MPI_SUCCESS;
}

/* Returns this rank's own error, or else one for the failure of another. `terms` may be NULL. */
static int agree(struct comm *comm, int error, struct terms *terms)
{
    int count = terms ? sizeof *terms / sizeof(int) : 1;
    struct terms none;

    if (!terms)
        terms = &none;
    terms->failure = error ? comm->rank % (INT_MAX / FAILURE_CLASSES) * FAILURE_CLASSES + error_class_of(error) : 0;
    TRY(coll_allreduce(comm, MPI_IN_PLACE, (int *)terms, count, MPI_MAX));
    if (error != MPI_SUCCESS || !terms->failure)
        return error;
    return ERROR(terms->failure % FAILURE_CLASSES, "rank %d could not make its part of the window: %s",
                 terms->failure / FAILURE_CLASSES, error_cause(terms->failure % FAILURE_CLASSES));
}

static int add_memory(struct window *window)
{
    struct description description;

    if (window->size == 0)
        return MPI_SUCCESS;
    TRY(region_add(window, 0, (uint64_t)window->size));
    if (!window->segment) {
        peer_connect(own_peer);
        region_describe(window, 0, own_peer, &description);
        window->control->key = description.key;
    }
    return MPI_SUCCESS;
}

/* The part that needs no other rank. */
static int prepare(struct window *window, const struct creation_hints *hints, bool is_contiguous,
                   struct memory_key *key)
{
    TRY(targets_start(window));
    if (is_contiguous)
        return MPI_SUCCESS;
    TRY(storage_allocate_control(window, key));
    if (window_allocates(window->flavor))
        TRY(storage_allocate_data(window, hints->alignment));
    return add_memory(window);
}

static struct spread spread_of(int64_t number)
{
    int low = (int)number, high = (int)(number >> 32);

    return (struct spread){{low, high}, {~low, ~high}};
}

static bool is_one_number(const struct spread *spread)
{
    return spread->halves[0] == ~spread->complements[0] && spread->halves[1] == ~spread->complements[1];
}

/* The collective part, for a window that every rank has begun. `*is_known` says that others may go on to use it. */
static int build(struct window *window, const struct creation_hints *hints, bool is_contiguous, bool *is_known)
{
    struct memory_key key = {0};
    int error = prepare(window, hints, is_contiguous, &key);
    unsigned atomic_sizes = error == MPI_SUCCESS && hints->wants_atomics ? atomics_prepare(window) : 0;
    struct terms terms = {.lacks_atomics = {!(atomic_sizes & 4), !(atomic_sizes & 8)},
                          .key_size = (int)key.size,
                          .from_first_with_memory = window->size > 0 ? window->rank_count - window->comm->rank : 0,
                          .size = spread_of(window->size),
                          .unit = spread_of(window->unit)};

    TRY(agree(window->comm, error, &terms));
    window->first_with_memory = (window->rank_count - terms.from_first_with_memory) % window->rank_count;
    window->atomic_sizes = (terms.lacks_atomics[0] ? 0 : 4) + (terms.lacks_atomics[1] ? 0 : 8);
    window->has_one_size = is_one_number(&terms.size);
    window->has_one_unit = is_one_number(&terms.unit);
    TRY(agree(window->comm, members_allocate(window, (size_t)terms.key_size), NULL));
    TRY(members_gather(window, &key));
    error = is_contiguous ? storage_share_segment(window) : storage_check_sizes(window);
    if (is_contiguous && error == MPI_SUCCESS)
        error = add_memory(window);
    if (error == MPI_SUCCESS)
        error = keeper_start(window);
    *is_known = error == MPI_SUCCESS;
    /* No rank sends a frame before all are ready to serve it. */
    return agree(window->comm, error, NULL);
}

static int begin(const struct window_spec *spec, struct comm *comm, struct window **window,
                 struct creation_hints *hints)
{
    TRY(check_spec(spec, comm));
    TRY(new_window(spec, comm, window));
    return hints_start(*window, spec->info, hints);
}

static int create(struct window_spec spec, struct comm *parent)
{
    struct creation_hints hints = {0};
    struct window *window = NULL;
    struct comm *comm = NULL;
    bool is_known = false;

    if (spec.win)
        *spec.win = MPI_WIN_NULL;

    /* Cloning may fail on one rank alone, so the first agreement is on the parent. A fatal error does not wait. */
    int error = comm_clone(parent, &comm);
    if (error != MPI_SUCCESS && errhandler_target_of(&parent->object).is_fatal)
        return error;
    if (error == MPI_SUCCESS)
        error = begin(&spec, comm, &window, &hints);
    /* Separate pieces are mapped only by peers whose frames go through shared memory too. */
    bool may_be_separate = hints.is_noncontiguous && settings.shm;
    struct terms terms = {.is_contiguous = spec.flavor == MPI_WIN_FLAVOR_SHARED && !may_be_separate};
    int common_error = agree(parent, error, &terms);

    if (comm)
        comm_release(comm);
    if (error == MPI_SUCCESS)
        error = common_error ? common_error : build(window, &hints, terms.is_contiguous, &is_known);
    if (error != MPI_SUCCESS) {
        if (is_known && window->comm->is_broken)
            window_abandon(window);
        else if (window)
            window_destroy(window);
        return error;
    }
    if (window_allocates(spec.flavor))
        memcpy(spec.base, &window->base, sizeof window->base);
    assert(spec.win);
    *spec.win = window->object.handle;
    return MPI_SUCCESS;
}

int window_allocate(struct comm *comm, MPI_Aint size, void *baseptr, MPI_Win *win)
{
    return create((struct window_spec){MPI_WIN_FLAVOR_ALLOCATE, baseptr, size, 1, MPI_INFO_NULL, win}, comm);
}

/* After the barrier no frame for this window is on its way, and nobody touches its memory. */
static int finish_together(struct window *window)
{
    TRY(window_check_intact(window));
    TRY(origin_flush_all(window, COMPLETE_REMOTELY));
    return coll_barrier(window->comm);
}

/* A broken window is freed too, whatever epochs were open. */
int window_free(MPI_Win *handle)
{
    struct window *window;

    TRY(check_pointer(handle, "win"));
    TRY(window_find(*handle, "win", &window));
    if (!window->comm->is_broken) {
        TRY(epoch_check_none(window));
        TRY(epoch_check_unexposed(window));
    }
    TRY(attribute_delete_all(&window->object));

    int error = finish_together(window);
    if (error != MPI_SUCCESS && !window->comm->is_broken)
        return error;
    if (error == MPI_SUCCESS)
        error = epoch_settle(window);
    if (error != MPI_SUCCESS)
        call_blame(&window->object);
    (window->comm->is_broken ? window_abandon : window_destroy)(window);
    *handle = MPI_WIN_NULL;
    return error;
}

#include "api/window/create.inc"
