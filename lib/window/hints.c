#include "lib/window/hints.h"

#include "lib/core/session.h"

#include <stdlib.h>
#include <strings.h>

#define ACCESS_KEY "minimpi_access"
#define ALIGNMENT_KEY "mpi_minimum_memory_alignment"
#define ATOMICS_KEY "acc_single_intrinsic" /* as in Open MPI */
#define NONCONTIGUOUS_KEY "alloc_shared_noncontig"

/* The program's promises. None makes anything faster here, so they are only kept for MPI_Win_get_info. */
static const struct promise {
    const char *key, *fallback;
    bool is_switch;
} promises[] = {
    {"no_locks", "false", true},
    {"same_size", "false", true},
    {"same_disp_unit", "false", true},
    {"accumulate_ordering", "rar,raw,war,waw", false},
    {"accumulate_ops", "same_op_no_op", false},
    {"mpi_accumulate_granularity", "0", false},
};

static const char *const access_names[] = {
    [ACCESS_AUTO] = "auto", [ACCESS_DIRECT] = "direct", [ACCESS_MESSAGES] = "messages"};

static int take_promises(struct window *window, const struct info *info)
{
    for (const struct promise *promise = promises; promise < promises + COUNT_OF(promises); promise++) {
        const char *value = info_get(info, promise->key);

        if (value && promise->is_switch) {
            bool before = info_get_switch(window->hints, promise->key, false);

            value = info_get_switch(info, promise->key, before) ? "true" : "false";
        }
        if (value)
            TRY(info_set(&window->hints, promise->key, value));
    }
    return MPI_SUCCESS;
}

static int take_access(struct window *window, const char *value)
{
    for (size_t choice = 0; choice < COUNT_OF(access_names); choice++) {
        if (strcasecmp(value, access_names[choice]) != 0)
            continue;
        /* The memory of a shared window is mapped in any case. */
        window->access = window->flavor == MPI_WIN_FLAVOR_SHARED ? ACCESS_AUTO : (enum access_choice)choice;
        return MPI_SUCCESS;
    }
    return ERROR(MPI_ERR_INFO_VALUE, "info has " ACCESS_KEY "=%s; the choices are auto, direct and messages", value);
}

static int take_alignment(const char *value, size_t *alignment)
{
    char *end;

    *alignment = strtoull(value, &end, 10);
    if (*end || *alignment == 0 || *alignment > INT64_MAX || (*alignment & (*alignment - 1)))
        return ERROR(MPI_ERR_INFO_VALUE, "info has " ALIGNMENT_KEY "=%s, which is no power of two", value);
    return MPI_SUCCESS;
}

int hints_start(struct window *window, MPI_Info info, struct creation_hints *creation)
{
    const struct info *hints;

    TRY(info_find(info, "info", &hints));
    *creation = (struct creation_hints){info_get_switch(hints, NONCONTIGUOUS_KEY, false), 1,
                                        info_get_switch(hints, ATOMICS_KEY, false)};
    if (info_get(hints, ACCESS_KEY))
        TRY(take_access(window, info_get(hints, ACCESS_KEY)));
    if (info_get(hints, ALIGNMENT_KEY))
        TRY(take_alignment(info_get(hints, ALIGNMENT_KEY), &creation->alignment));
    return take_promises(window, hints);
}

static int describe(const struct window *window, struct info **used)
{
    for (const struct promise *promise = promises; promise < promises + COUNT_OF(promises); promise++)
        TRY(info_set(used, promise->key, promise->fallback));
    TRY(info_merge(used, window->hints, NULL));
    if (window->flavor == MPI_WIN_FLAVOR_SHARED)
        TRY(info_set(used, NONCONTIGUOUS_KEY, window->segment ? "false" : "true"));
    if (window->atomic_sizes)
        TRY(info_set(used, ATOMICS_KEY, "true"));
    TRY(session_describe_memory(window->comm->session, used));
    return info_set(used, ACCESS_KEY, access_names[window->access]);
}

static int get_info(struct window *window, MPI_Info *result)
{
    struct info *used = NULL;
    int error = describe(window, &used);

    return info_give(used, error, result);
}

#include "api/window/hints.inc"
