#include "tools/launch/binding.h"

#include "tools/tool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Returns the allowed part of each object that has one. */
static struct processors *find_places(enum hardware_level level, size_t *count)
{
    const char *problem;
    struct hardware *hardware = hardware_open(&problem);
    struct processors allowed;

    if (!hardware)
        tool_fail(EXIT_FAILURE, "cannot bind: %s", problem);
    if (processors_allowed(0, &allowed) == 0)
        tool_fail(EXIT_FAILURE, "cannot bind: sched_getaffinity: %s", strerror(errno));

    int objects = hardware_count(hardware, level);
    struct processors *places = tool_allocate((size_t)objects, sizeof *places);
    *count = 0;
    for (int index = 0; index < objects; index++)
        *count += hardware_processors(hardware, level, index, &allowed, &places[*count]) > 0;
    hardware_close(hardware);
    if (*count == 0)
        tool_fail(EXIT_FAILURE, "cannot bind: hwloc finds no %s on this machine", hardware_level_name(level));
    return places;
}

struct processors *binding_masks(const struct options *options)
{
    if (!options->binds)
        return NULL;

    size_t count, next = 0;
    struct processors *places = find_places(options->bind_level, &count);
    struct processors *masks = tool_allocate((size_t)options->size, sizeof *masks);
    for (int rank = 0; rank < options->size; rank++)
        for (size_t i = 0; i < MIN((size_t)options->objects_per_rank, count); i++, next = (next + 1) % count)
            CPU_OR_S(sizeof *masks, masks[rank].sets, masks[rank].sets, places[next].sets);
    free(places);
    return masks;
}
