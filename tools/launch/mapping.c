#include "tools/launch/mapping.h"

#include "tools/launch/cpus.h"
#include "tools/tool.h"

#include <stdlib.h>
#include <string.h>

/* Some neighbours in a list of objects. */
struct stretch {
    int first, count;
};

struct region {
    struct object object;
    struct stretch units, cpus, threads; /* those that it meets */
    int room;                            /* for ranks that share no cpu */
    int ranks;
};

/* One rank, before it has its number. */
struct occupant {
    int region, turn; /* it is that region's rank number `turn` */
    int64_t key;      /* by which it is numbered */
    struct processors mask;
};

struct map {
    const struct placement *placement;
    enum hardware_level level;
    struct processors usable;
    struct objects units, cpus, threads; /* the first are what ranks are bound to */
    int width;                           /* units for each rank */
    struct region *regions;
    int region_count;
    struct occupant *occupants;
    int ranks;
};

static struct stretch stretch_in(const struct objects *objects, const struct object *region)
{
    struct stretch stretch = {0};

    for (int i = 0; i < objects->count; i++)
        if (object_meets(&objects->entries[i], region) && stretch.count++ == 0)
            stretch.first = i;
    return stretch;
}

/* --cpus-per-rank takes what there is, so that one command line does for a laptop too. */
static void choose_width(struct map *map)
{
    const struct placement *placement = map->placement;
    int asked = placement->elements ? placement->elements : placement->bind_count;
    const char *unit = level_name(placement->bind_level);

    if (placement->elements && placement->bind_level < HARDWARE_CORE)
        tool_fail(STATUS_USAGE, "PE=%d counts cores or hardware threads, so the ranks cannot be bound to a %s as well",
                  asked, unit);
    map->width = asked ? asked : MAX(placement->cpus_per_rank, 1);
    if (map->width <= map->units.count)
        return;

    char *text = tool_format("each rank is to be bound to %d %ss, but the job has %d on %s", map->width, unit,
                             map->units.count, this_machine());
    if (asked || placement->overload == OVERLOAD_FORBIDDEN)
        tool_fail(STATUS_USAGE, "%s", text);
    tool_warn("%s, so it gets those", text);
    free(text);
    map->width = map->units.count;
}

static void find_regions(struct map *map)
{
    struct objects objects = machine_objects(map->level, &map->usable);
    int width = MAX(map->placement->map_width, 1);

    map->region_count = (objects.count + width - 1) / width;
    map->regions = tool_allocate((size_t)map->region_count, sizeof *map->regions);
    for (int i = 0; i < objects.count; i++) {
        processors_add(&map->regions[i / width].object.processors, &objects.entries[i].processors);
        map->regions[i / width].object.first = objects.entries[i - i % width].first;
    }
    for (struct region *region = map->regions; region < map->regions + map->region_count; region++) {
        region->units = stretch_in(&map->units, &region->object);
        region->cpus = stretch_in(&map->cpus, &region->object);
        region->threads = stretch_in(&map->threads, &region->object);
        region->room = map->width > 1 ? region->units.count / map->width : MAX(region->units.count, region->cpus.count);
    }
    free(objects.entries);
}

static _Noreturn void refuse_sharing(const struct map *map, int ranks, int room, const char *where)
{
    tool_fail(
        STATUS_USAGE,
        "%d ranks are to have %d %s%s each, but %s %s has room for %d: the job has %d cores and %d hardware threads "
        "there in %d of the level %s; --oversubscribe lets ranks share",
        ranks, map->width, level_name(map->placement->bind_level), map->width > 1 ? "s" : "", where, this_machine(),
        room, cpus_count(map->placement, HARDWARE_CORE), map->threads.count, map->region_count, level_name(map->level));
}

static bool may_share(const struct placement *placement)
{
    return placement->overload == OVERLOAD_ALLOWED || (placement->overload == OVERLOAD_UNSAID && !placement->elements);
}

static void occupy(struct map *map, int rank, int region)
{
    map->occupants[rank].region = region;
    map->occupants[rank].turn = map->regions[region].ranks++;
}

static void fill_regions(struct map *map)
{
    int each = map->placement->ranks_per_object;

    if (map->ranks > (int64_t)each * map->region_count && map->placement->overload != OVERLOAD_ALLOWED)
        tool_fail(STATUS_USAGE, "%d ranks are to run on %s with %d to a %s, but the job has %d of those there",
                  map->ranks, this_machine(), each, level_name(map->level), map->region_count);
    for (int rank = 0; rank < map->ranks; rank++)
        occupy(map, rank, rank / each % map->region_count);
    for (const struct region *region = map->regions; region < map->regions + map->region_count; region++)
        if (region->ranks > region->room && !may_share(map->placement))
            refuse_sharing(map, region->ranks, region->room, tool_format("one %s of", level_name(map->level)));
}

/* A region that is full is passed over until all are. */
static void deal_to_regions(struct map *map)
{
    int room = 0;

    for (int i = 0; i < map->region_count; i++)
        room += map->regions[i].room;
    if (map->ranks > room && !may_share(map->placement))
        refuse_sharing(map, map->ranks, room, "the host");
    for (int rank = 0, next = 0; rank < map->ranks; next = (next + 1) % map->region_count)
        if (room == 0 || map->regions[next].ranks < map->regions[next].room * (rank / room + 1))
            occupy(map, rank++, next);
}

/* A rank that is wider than its region takes the units that follow it. */
static void bind_to_units(const struct map *map, struct occupant *occupant)
{
    struct stretch units = map->regions[occupant->region].units;

    for (int i = 0; i < map->width; i++) {
        int64_t offset = map->width <= units.count ? ((int64_t)occupant->turn * map->width + i) % units.count : i;

        processors_add(&occupant->mask, &map->units.entries[(units.first + offset) % map->units.count].processors);
    }
}

static void bind_to_share(const struct map *map, struct occupant *occupant)
{
    const struct region *region = &map->regions[occupant->region];
    bool splits_cores = region->ranks > region->cpus.count;
    const struct objects *objects = splits_cores ? &map->threads : &map->cpus;
    struct stretch stretch = splits_cores ? region->threads : region->cpus;
    int64_t first = (int64_t)occupant->turn * stretch.count / region->ranks;
    int64_t end = (int64_t)(occupant->turn + 1) * stretch.count / region->ranks;

    for (int64_t i = first; i < MAX(end, first + 1); i++)
        processors_add(&occupant->mask, &objects->entries[stretch.first + i].processors);
}

/* Makes the objects of a level the regions, as far as numbering goes. */
static void regroup(struct map *map, enum hardware_level level)
{
    struct objects objects = machine_objects(level, &map->usable);
    int *turns = tool_allocate((size_t)objects.count, sizeof *turns);

    for (struct occupant *occupant = map->occupants; occupant < map->occupants + map->ranks; occupant++) {
        int processor = 0, index = 0;

        while (!processors_have(&occupant->mask, processor))
            processor++;
        while (index + 1 < objects.count && !processors_have(&objects.entries[index].processors, processor))
            index++;
        occupant->region = index;
        occupant->turn = turns[index]++;
    }
    free(turns);
    free(objects.entries);
}

static int compare_keys(const void *a, const void *b)
{
    int64_t first = ((const struct occupant *)a)->key, second = ((const struct occupant *)b)->key;

    return (first > second) - (first < second);
}

/* To go round the objects below a region is to fill the regions one after another. */
static void number_ranks(struct map *map)
{
    const struct placement *placement = map->placement;
    enum ranking ranking = placement->ranking == RANK_UNSAID && placement->maps_to_fill && !placement->map_spans
                               ? RANK_BY_FILL
                               : placement->ranking;

    if (ranking == RANK_BY_LEVEL && map->level != HARDWARE_MACHINE && placement->rank_level > map->level)
        ranking = RANK_BY_FILL;
    if (ranking == RANK_BY_LEVEL)
        regroup(map, placement->rank_level);
    else if (ranking != RANK_BY_FILL && ranking != RANK_BY_SPAN)
        return;
    for (struct occupant *occupant = map->occupants; occupant < map->occupants + map->ranks; occupant++)
        occupant->key = ranking == RANK_BY_FILL ? (int64_t)occupant->region * RANKS_MAX + occupant->turn
                                                : (int64_t)occupant->turn * PROCESSORS_MAX + occupant->region;
    qsort(map->occupants, (size_t)map->ranks, sizeof *map->occupants, compare_keys);
}

void mapping_bind(const struct placement *placement, int ranks, struct processors masks[])
{
    struct map map = {
        .placement = placement, .level = placement->map_level, .usable = cpus_usable(placement), .ranks = ranks};
    bool is_shares = placement->binding == BIND_SHARES;

    /* As in core:PE=4, which has long meant four cores after four. */
    if ((placement->elements || placement->cpus_per_rank) && map.level >= placement->bind_level &&
        !placement->ranks_per_object)
        map.level = HARDWARE_MACHINE;
    map.cpus = machine_objects(cpus_level(placement), &map.usable);
    map.threads = machine_objects(HARDWARE_THREAD, &map.usable);
    map.units = machine_objects(placement->bind_level, &map.usable);
    map.occupants = tool_allocate((size_t)ranks, sizeof *map.occupants);
    choose_width(&map);
    find_regions(&map);
    if (placement->ranks_per_object)
        fill_regions(&map);
    else
        deal_to_regions(&map);
    for (int rank = 0; rank < ranks; rank++)
        (is_shares ? bind_to_share : bind_to_units)(&map, &map.occupants[rank]);
    number_ranks(&map);
    for (int rank = 0; rank < ranks; rank++)
        masks[rank] = map.occupants[rank].mask;
    free(map.occupants);
    free(map.regions);
    free(map.units.entries);
    free(map.threads.entries);
    free(map.cpus.entries);
}
