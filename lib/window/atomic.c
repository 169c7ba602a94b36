#include "lib/window/atomic.h"

#include "lib/window/copy.h"
#include "progress/path.h"
#include "progress/settings.h"

#include <stdlib.h>

/* A target's memory as the network reaches it, even if that is on this node. */
struct atomic_view {
    void *endpoint;
    struct minimpi_remote remote;
};

union number {
    uint64_t eight;
    uint32_t four;
};

/* NULL if shared memory reaches all of the window's ranks. */
static struct peer *find_far_peer(const struct window *window)
{
    for (int rank = 0; rank < window->rank_count; rank++) {
        struct peer *peer = comm_peer(window->comm, rank);

        if (peer != own_peer && (!settings.shm || !peer_is_local(peer)))
            return peer;
    }
    return NULL;
}

unsigned atomics_prepare(struct window *window)
{
    struct description description;

    if (window->flavor == MPI_WIN_FLAVOR_DYNAMIC || window->flavor == MPI_WIN_FLAVOR_SHARED ||
        window->access == ACCESS_MESSAGES || window_spans_jobs(window) || (uintptr_t)window->base % sizeof(uint64_t) ||
        !(window->far_peer = find_far_peer(window)) || !paths.network.port.atomic_sizes)
        return 0;
    peer_connect(window->far_peer);
    region_describe(window, 0, window->far_peer, &description);
    return description.key.size || window->size == 0 ? paths.network.port.atomic_sizes : 0;
}

/* Pairs and complex numbers need not be aligned to their size. */
bool atomics_apply_to(const struct window *window, const struct access *access)
{
    size_t size = access->update.element_size;
    enum element_kind kind = predefined_datatypes[access->element]->format.kind;

    return (size == 4 || size == 8) && window->atomic_sizes & size && kind != ELEMENT_PAIR && kind != ELEMENT_COMPLEX;
}

static int error_of_device(const struct target *target, const char *what)
{
    return ERROR(MPI_ERR_OTHER, "%s could not %s the window of rank %d; do without the info key acc_single_intrinsic",
                 paths.network.port.device, what, target->rank);
}

static bool attach(struct target *target, const struct memory_key *key, struct atomic_view *view)
{
    const struct path *network = &paths.network;

    view->endpoint = target->peer->endpoint;
    if (!target->peer->is_over_network && network->transport->connect(network->port.instance, peer_name(target->peer),
                                                                      target->peer, &view->endpoint) != 0)
        return false;
    return key->size <= MINIMPI_KEY_MAX &&
           network->transport->memory->attach(view->endpoint, key->bytes, key->size, target->size, &view->remote);
}

static int open_view(struct target *target)
{
    struct description description;

    if (target->peer == own_peer)
        region_describe(target->window, 0, target->window->far_peer, &description);
    else
        TRY(target_ask(target, 0, FRAME_WANTS_NETWORK_KEY, &description));
    if (target->atomic_view)
        return MPI_SUCCESS; /* by another thread, meanwhile */

    struct atomic_view *view = malloc(sizeof *view);
    if (!view)
        return ERROR_NO_MEMORY();
    if (!attach(target, &description.key, view)) {
        free(view);
        return error_of_device(target, "reach");
    }
    target->atomic_view = view;
    return MPI_SUCCESS;
}

void atomics_forget(struct target *target)
{
    if (target->atomic_view)
        paths.network.transport->memory->detach(target->atomic_view->endpoint, &target->atomic_view->remote);
    free(target->atomic_view);
}

static uint64_t value_of(const void *bytes, size_t size)
{
    union number number = {0};

    memcpy(&number, bytes, size);
    return size == sizeof number.eight ? number.eight : number.four;
}

static union number number_of(uint64_t value, size_t size)
{
    return size == sizeof value ? (union number){.eight = value} : (union number){.four = (uint32_t)value};
}

static bool run(const struct target *target, const struct minimpi_update *update)
{
    return update_run(target->atomic_view->endpoint, &target->atomic_view->remote, *update);
}

/* Returns false if the device does not have the operation. */
static bool find_operation(const struct access *access, enum minimpi_operation *operation)
{
    MPI_Op op = (MPI_Op)(uintptr_t)access->op;

    *operation = access->kind == FRAME_SWAP ? MINIMPI_COMPARE_SWAP
                 : op == MPI_REPLACE        ? MINIMPI_SWAP
                 : op == MPI_BAND           ? MINIMPI_AND
                 : op == MPI_BOR            ? MINIMPI_OR
                 : op == MPI_BXOR           ? MINIMPI_XOR
                                            : MINIMPI_ADD;
    return *operation != MINIMPI_ADD ||
           (op == MPI_SUM && predefined_datatypes[access->element]->format.kind != ELEMENT_FLOATING);
}

/* Any other operation: computes the new value, and stores it if the old one is still there. The first try guesses. */
static bool compute_and_swap(const struct target *target, const struct access *access, struct minimpi_update *update,
                             const union number *operand)
{
    update->operation = MINIMPI_COMPARE_SWAP;
    for (update->compare = 0;; update->compare = *update->old) {
        union number number = number_of(update->compare, update->size);

        access->update.kernel(&number, operand, &number, 1);
        update->operand = value_of(&number, update->size);
        if (!run(target, update))
            return false;
        if (*update->old == update->compare)
            return true;
    }
}

/* An element that has no operand is read by adding zero. */
static bool update_element(const struct target *target, struct access *access, struct minimpi_update *update)
{
    union number operand;

    if (!cursor_remaining(&access->origin))
        return run(target, update);
    cursor_pack(&access->origin, &operand, update->size);
    if (!find_operation(access, &update->operation))
        return compute_and_swap(target, access, update, &operand);
    update->operand = value_of(&operand, update->size);
    if (access->kind == FRAME_SWAP)
        update->compare = value_of(access->update.compare, update->size);
    return run(target, update);
}

static int check_alignment(const struct target *target, struct cursor cursor, size_t element_size)
{
    while (cursor_remaining(&cursor)) {
        struct iovec run;
        size_t size = cursor_remaining(&cursor);

        cursor_runs(&cursor, &run, 1, &size);
        if ((uintptr_t)run.iov_base % element_size)
            return ERROR(MPI_ERR_DISP,
                         "an element of %zu bytes is at offset %llu of rank %d's window, and the info key "
                         "acc_single_intrinsic needs them aligned",
                         element_size, (unsigned long long)(uintptr_t)run.iov_base, target->rank);
    }
    return MPI_SUCCESS;
}

/* Each update is awaited, which keeps them in order. */
int atomics_accumulate(struct target *target, struct access *access)
{
    TRY(check_alignment(target, access->target, access->update.element_size));
    if (!target->atomic_view)
        TRY(open_view(target));
    while (cursor_remaining(&access->target)) {
        size_t size = access->update.element_size;
        struct iovec place;
        uint64_t old;

        cursor_runs(&access->target, &place, 1, &size);

        struct minimpi_update update = {
            .operation = MINIMPI_ADD, .size = (uint32_t)size, .offset = (uintptr_t)place.iov_base, .old = &old};
        if (!update_element(target, access, &update))
            return error_of_device(target, "update");

        union number number = number_of(old, size);
        if (access->result.size)
            cursor_unpack(&access->result, &number, size);
    }
    return MPI_SUCCESS;
}
