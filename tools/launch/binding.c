#include "tools/launch/binding.h"

#include "tools/launch/cpus.h"
#include "tools/launch/mapping.h"
#include "tools/tool.h"

#include <errno.h>
#include <limits.h>
#include <linux/mempolicy.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NODES_MAX = 1024, NODES_PER_WORD = CHAR_BIT * sizeof(unsigned long) };

static bool names_objects(const struct placement *placement)
{
    return placement->elements || placement->cpus_per_rank || placement->map_level != HARDWARE_MACHINE;
}

bool binding_is_asked(const struct placement *placement)
{
    if (placement->cpu_set)
        return true;
    if (placement->binding == BIND_UNSAID)
        return names_objects(placement) || placement->places.count > 0;
    return placement->binding != BIND_NONE;
}

static void check_length(const struct placement *placement, int ranks, int length, bool repeats)
{
    if (ranks > length && placement->overload != OVERLOAD_ALLOWED &&
        (!repeats || placement->overload == OVERLOAD_FORBIDDEN))
        tool_fail(STATUS_USAGE,
                  "%d ranks are to be bound on %s, but the list has places for %d; --oversubscribe repeats it", ranks,
                  this_machine(), length);
}

static void bind_to_list(const struct placement *placement, int ranks, struct processors masks[])
{
    check_length(placement, ranks, (int)placement->list.count, placement->list_repeats);
    for (int rank = 0; rank < ranks; rank++)
        masks[rank] = cpus_of_numbers(placement->list.entries[(size_t)rank % placement->list.count]);
}

/* Frees the objects. */
static void bind_to_each(struct objects objects, int ranks, struct processors masks[])
{
    for (int rank = 0; rank < ranks; rank++)
        masks[rank] = objects.entries[rank % objects.count].processors;
    free(objects.entries);
}

static void bind_in_order(const struct placement *placement, int ranks, struct processors masks[])
{
    if (!placement->cpu_set)
        tool_fail(STATUS_USAGE, "binding in the order of a list needs the list: add --cpu-list LIST");

    struct objects cpus = cpus_listed(placement);
    check_length(placement, ranks, cpus.count, false);
    bind_to_each(cpus, ranks, masks);
}

static int compare_first(const void *a, const void *b)
{
    return ((const struct object *)a)->first - ((const struct object *)b)->first;
}

static void bind_by_number(const struct placement *placement, int ranks, struct processors masks[])
{
    struct processors usable = cpus_usable(placement);
    struct objects threads = machine_objects(HARDWARE_THREAD, &usable);

    check_length(placement, ranks, threads.count, true);
    qsort(threads.entries, (size_t)threads.count, sizeof *threads.entries, compare_first);
    bind_to_each(threads, ranks, masks);
}

/* Puts the binding that other options imply in place of none, and refuses those that would undo each other. */
static struct placement settle(const struct placement *placement, bool has_threads)
{
    struct placement settled = *placement;
    bool is_counted = placement->elements || placement->cpus_per_rank, has_places = placement->places.count > 0;
    bool is_listed = has_places || placement->binding >= BIND_LIST;

    if (placement->binding == BIND_NONE)
        return settled;
    if (is_listed && MAX(placement->elements, placement->cpus_per_rank) > 1)
        tool_fail(STATUS_USAGE,
                  "a rank file or a list gives each rank its processors, so they cannot be counted as well");
    if (placement->cpu_set && (has_places || placement->binding == BIND_LIST))
        tool_fail(STATUS_USAGE, "a rank file or a list gives each rank its processors, so a CPU set cannot as well");
    if (has_places) {
        settled.binding = BIND_PLACES;
    } else if (placement->binding == BIND_UNSAID || placement->binding == BIND_SHARES) {
        settled.binding = (has_threads || placement->binding == BIND_SHARES) && !is_counted ? BIND_SHARES : BIND_LEVEL;
        settled.bind_level =
            is_counted || settled.binding == BIND_SHARES ? cpus_level(placement) : placement->map_level;
        settled.bind_count = is_counted || settled.binding == BIND_SHARES ? 0 : placement->map_width;
    }
    return settled;
}

static void fill_masks(const struct placement *placement, int ranks, struct processors masks[])
{
    switch (placement->binding) {
    case BIND_UNSAID:
    case BIND_NONE:
        masks[0] = cpus_usable(placement);
        for (int rank = 1; rank < ranks; rank++)
            masks[rank] = masks[0];
        break;
    case BIND_LEVEL:
    case BIND_SHARES:
        mapping_bind(placement, ranks, masks);
        break;
    case BIND_PLACES:
        for (int rank = 0; rank < ranks; rank++)
            masks[rank] = cpus_of_place(placement, placement->places.entries[rank]);
        break;
    case BIND_LIST:
        bind_to_list(placement, ranks, masks);
        break;
    case BIND_IN_ORDER:
        bind_in_order(placement, ranks, masks);
        break;
    case BIND_BY_NUMBER:
        bind_by_number(placement, ranks, masks);
    }
}

struct processors *binding_masks(const struct placement *placement, int ranks, bool has_threads)
{
    bool is_asked = binding_is_asked(placement);

    if (!is_asked && !(has_threads && ranks > 1 && placement->binding == BIND_UNSAID))
        return NULL;
    if ((!is_asked || placement->is_optional) && machine_problem()) {
        tool_warn("the ranks are not bound: %s", machine_problem());
        return NULL;
    }

    struct processors *masks = tool_allocate((size_t)ranks, sizeof *masks);
    struct placement settled = settle(placement, has_threads);
    fill_masks(&settled, ranks, masks);
    return masks;
}

/* The kernel would leave out the nodes that it does not have. */
void binding_set_memory(const struct placement *placement)
{
    unsigned long wanted[NODES_MAX / NODES_PER_WORD] = {0}, allowed[NODES_MAX / NODES_PER_WORD] = {0};
    struct numbers present = {0};

    if (placement->memory_mode == MPOL_DEFAULT)
        return;
    bool succeeds = syscall(SYS_get_mempolicy, NULL, allowed, NODES_MAX + 1, NULL, MPOL_F_MEMS_ALLOWED) == 0;
    for (int node = 0; node < NODES_MAX; node++)
        if (allowed[node / NODES_PER_WORD] >> node % NODES_PER_WORD & 1)
            numbers_append(&present, node);
    for (size_t i = 0; succeeds && i < placement->memory_nodes.count; i++) {
        int node = placement->memory_nodes.entries[i];

        if (!numbers_have(&present, node))
            tool_fail(STATUS_USAGE, "-membind asks for NUMA node %d, but the job has only nodes %s of %s", node,
                      numbers_text(&present), this_machine());
        wanted[node / NODES_PER_WORD] |= 1UL << node % NODES_PER_WORD;
    }
    if (!succeeds || syscall(SYS_set_mempolicy, placement->memory_mode, wanted, NODES_MAX + 1) != 0)
        tool_fail(EXIT_FAILURE, "cannot set the memory policy of -membind: %s", strerror(errno));
    free(present.entries);
}
