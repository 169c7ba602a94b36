/* What a window can be asked and told outside its epochs. */
#include "lib/core/attribute.h"
#include "lib/core/text.h"
#include "lib/window/epoch.h"
#include "lib/window/members.h"

#include <limits.h>
#include <stdlib.h>

/* Sets `*address` to NULL if loads and stores do not reach the rank's memory. */
static int make_visible(struct window *window, int rank, void **address)
{
    struct target *target;

    if (window->segment || rank == window->comm->rank) {
        *address = window->segment ? window->segment + member_of(window, rank)->place : window->base;
        return MPI_SUCCESS;
    }
    *address = NULL;
    if (!peer_is_local(comm_peer(window->comm, rank)))
        return MPI_SUCCESS;
    TRY(target_reach(window, rank, &target));
    if (!target_memory(target) && target->size > 0 && window->flavor == MPI_WIN_FLAVOR_SHARED)
        return ERROR(MPI_ERR_RMA_SHARED, "rank is %d, whose %llu bytes cannot be mapped", rank,
                     (unsigned long long)target->size);
    if (!target_memory(target))
        return MPI_SUCCESS;
    target->is_visible = true;
    *address = target_memory(target);
    /* MPI_Win_start has left the wait for its post to the first access, which may now be a load or store. */
    return target->state == TARGET_EXPECTED ? epoch_open(window, rank, &target) : MPI_SUCCESS;
}

/* A rank of another node is asked only if the units differ. */
static int find_unit(struct window *window, int rank, MPI_Aint *unit)
{
    const struct member *member = member_of(window, rank);
    struct target *target;

    *unit = member ? (MPI_Aint)member->unit : window->unit;
    if (member || window->has_one_unit)
        return MPI_SUCCESS;
    TRY(target_reach(window, rank, &target));
    *unit = (MPI_Aint)target->unit;
    return MPI_SUCCESS;
}

static int query_shared(struct window *window, int rank, MPI_Aint *size, MPI_Aint *unit, void *base)
{
    void *address;

    TRY(window_check_rank(window, rank, "rank"));
    TRY(check_pointer(size, "size"));
    TRY(check_pointer(unit, "disp_unit"));
    TRY(check_pointer(base, "baseptr"));
    if (window->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return ERROR(MPI_ERR_RMA_FLAVOR, "win is dynamic, so its ranks have no one base");
    if (rank == MPI_PROC_NULL)
        rank = window->first_with_memory;
    TRY(make_visible(window, rank, &address));
    TRY(find_unit(window, rank, unit));
    *size = address ? (MPI_Aint)member_of(window, rank)->size : 0;
    memcpy(base, &address, sizeof address);
    return MPI_SUCCESS;
}

static int query_shared_int(struct window *window, int rank, MPI_Aint *size, int *unit, void *base)
{
    MPI_Aint large_unit;

    TRY(query_shared(window, rank, size, unit ? &large_unit : NULL, base));
    *unit = large_unit <= INT_MAX ? (int)large_unit : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

static int get_name(MPI_Win handle, char *name, int *length)
{
    const char *text = "MPI_WIN_NULL";
    struct window *window;

    if (handle != MPI_WIN_NULL) {
        TRY(window_find(handle, "win", &window));
        text = window->name ? window->name : "";
    }
    return text_get_name(text, name, "win_name", length);
}

static int get_attribute(MPI_Win handle, int keyval, void *value, int *flag)
{
    static int model = MPI_WIN_UNIFIED;
    struct window *window;

    if (keyval < MPI_WIN_BASE || keyval > MPI_WIN_MODEL)
        return attribute_get(OBJECT_WINDOW, handle, keyval, value, flag);
    TRY(window_find(handle, "win", &window));
    TRY(check_pointer(value, "attribute_val"));
    TRY(check_pointer(flag, "flag"));

    void *predefined[] = {[0] = window->base,
                          [MPI_WIN_DISP_UNIT - MPI_WIN_BASE] = &window->int_unit,
                          [MPI_WIN_SIZE - MPI_WIN_BASE] = &window->size,
                          [MPI_WIN_CREATE_FLAVOR - MPI_WIN_BASE] = &window->flavor,
                          [MPI_WIN_MODEL - MPI_WIN_BASE] = &model};
    memcpy(value, &predefined[keyval - MPI_WIN_BASE], sizeof(void *));
    *flag = true;
    return MPI_SUCCESS;
}

#include "api/window/query.inc"
