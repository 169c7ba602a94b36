#include "tools/launch/binding.h"

#include "tools/tool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Returns the allowed part of each object that has one. */
static cpu_set_t *find_places(enum hardware_level level, size_t *count)
{
    const char *problem;
    struct hardware *hardware = hardware_open(&problem);
    cpu_set_t allowed;

    if (!hardware)
        tool_fail(EXIT_FAILURE, "cannot bind: %s", problem);
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        tool_fail(EXIT_FAILURE, "cannot bind: sched_getaffinity: %s", strerror(errno));

    int objects = hardware_count(hardware, level);
    cpu_set_t *places = tool_allocate((size_t)objects, sizeof *places);
    *count = 0;
    for (int index = 0; index < objects; index++) {
        cpu_set_t *place = &places[*count];

        hardware_processors(hardware, level, index, place);
        CPU_AND(place, place, &allowed);
        *count += CPU_COUNT(place) > 0;
    }
    hardware_close(hardware);
    if (*count == 0)
        tool_fail(EXIT_FAILURE, "cannot bind: hwloc finds no %s on this machine", hardware_level_name(level));
    return places;
}

cpu_set_t *binding_masks(const struct options *options)
{
    if (!options->binds)
        return NULL;

    size_t count, next = 0;
    cpu_set_t *places = find_places(options->bind_level, &count);
    cpu_set_t *masks = tool_allocate((size_t)options->size, sizeof *masks);
    for (int rank = 0; rank < options->size; rank++)
        for (size_t i = 0; i < MIN((size_t)options->objects_per_rank, count); i++, next = (next + 1) % count)
            CPU_OR(&masks[rank], &masks[rank], &places[next]);
    free(places);
    return masks;
}
