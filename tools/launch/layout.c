#include "tools/launch/layout.h"

#include "lib/pmi/pmi_wire.h"
#include "tools/launch/allocation.h"
#include "tools/launch/cpus.h"
#include "tools/launch/dealing.h"
#include "tools/launch/rank_file.h"
#include "tools/launch/rank_map.h"
#include "tools/tool.h"

#include <stdlib.h>
#include <string.h>

static bool has_own_hosts(const struct program *program)
{
    return program->named_hosts.count > 0 || program->filed_hosts.count > 0;
}

/* How many ranks this host has cpus for. */
static int room_here(const struct placement *placement)
{
    bool has_threads = placement->binding == BIND_LEVEL && placement->bind_level == HARDWARE_THREAD;
    int cpus = cpus_count(placement, has_threads ? HARDWARE_THREAD : cpus_level(placement));

    return MAX(cpus / MAX(placement->elements, 1), 1);
}

/* What there is if no option names hosts. */
static struct hosts surrounding_hosts(const struct options *options, struct layout *layout)
{
    const struct placement *placement = &options->placement;
    struct hosts hosts = options->is_spawned ? (struct hosts){0} : allocation_find(options->batch_system);

    layout->is_allocated = hosts.count > 0;
    if (hosts.count == 0 && options->default_host_file)
        hosts_add_file(&hosts, options->default_host_file);
    layout->has_hosts |= hosts.count > 0;
    if (hosts.count == 0 && options->more_hosts.count == 0) {
        bool fills =
            placement->fills_machine || placement->overload == OVERLOAD_FORBIDDEN || options->universe_is_slots;

        hosts_append(&hosts,
                     (struct host_entry){host_find("localhost", ""), .slots = fills ? room_here(placement) : 1});
    }
    return hosts;
}

static bool has_positions(const struct hosts *hosts)
{
    for (size_t i = 0; i < hosts->count; i++)
        if (hosts->entries[i].host->position >= 0)
            return true;
    return false;
}

/* Puts the hosts of `base`, which is merged, in place of those that are given by position. */
static void resolve(struct hosts *hosts, const struct hosts *base)
{
    for (struct host_entry *entry = hosts->entries; entry < hosts->entries + hosts->count; entry++) {
        int position = entry->host->position;

        if (position >= 0 && (size_t)position >= base->count)
            tool_fail(STATUS_USAGE, "there is no host %s: the job has %zu, numbered from 0", entry->host->name,
                      base->count);
        if (position >= 0)
            entry->host = base->entries[position].host;
    }
}

/* Hosts that are named without a count have their slots in the file. */
static struct hosts choose_from(const struct hosts *named, const struct hosts *filed)
{
    struct hosts chosen = hosts_merged(named);

    for (size_t i = 0; i < filed->count; i++)
        filed->entries[i].host->index = (int)i;
    for (struct host_entry *entry = chosen.entries; entry < chosen.entries + chosen.count; entry++) {
        if (entry->host->index < 0)
            tool_fail(STATUS_USAGE, "-host chooses among the hostfile's %zu hosts, of which %s is none", filed->count,
                      entry->host->name);
        entry->most = filed->entries[entry->host->index].most;
        if (!entry->has_count)
            entry->slots = filed->entries[entry->host->index].slots;
    }
    for (size_t i = 0; i < filed->count; i++)
        filed->entries[i].host->index = -1;
    return chosen;
}

/* The hosts of a program that has its own, or of options->common. */
static struct hosts hosts_of(struct options *options, struct program *program, struct layout *layout)
{
    struct hosts *named = &program->named_hosts;
    struct hosts *filed = program->filed_hosts.count > 0 ? &program->filed_hosts : &options->common.filed_hosts;
    bool needs_base = filed->count > 0 ? has_positions(filed) : named->count == 0 || has_positions(named);
    struct hosts surrounding = needs_base ? surrounding_hosts(options, layout) : (struct hosts){0};
    struct hosts base = hosts_merged(&surrounding);

    if (named->count == 0 && filed->count == 0)
        return surrounding;
    layout->has_hosts = true;
    layout->is_allocated = false;
    if (filed->count > 0) {
        resolve(filed, &base);
        base = hosts_merged(filed);
    }
    if (named->count == 0)
        return *filed;
    resolve(named, &base);
    return filed->count > 0 ? choose_from(named, &base) : *named;
}

static int compare_slots(const void *a, const void *b, void *order)
{
    const struct host_entry *first = a, *second = b;

    return first->slots != second->slots ? (first->slots - second->slots) * *(const int *)order
                                         : strverscmp(first->host->name, second->host->name);
}

static struct hosts without_unwanted(const struct hosts *hosts, const struct placement *placement)
{
    struct hosts kept = {.takes_turns = hosts->takes_turns};

    for (size_t i = 0; i < hosts->count; i++)
        if (hosts->entries[i].slots > 0 &&
            !(placement->avoids_this_host && host_is_this_machine(hosts->entries[i].host)))
            hosts_append(&kept, hosts->entries[i]);
    if (kept.count == 0)
        tool_fail(STATUS_USAGE, "no host has a slot%s",
                  placement->avoids_this_host ? ", since this one is left out" : "");
    return kept;
}

/* Slots count ranks, but a batch system may have counted cores. This host tells only if it is one of them. */
static void limit_to_cpus(struct hosts *hosts, const struct placement *placement)
{
    bool is_among = false;

    for (size_t i = 0; i < hosts->count; i++)
        is_among |= host_is_this_machine(hosts->entries[i].host);
    for (size_t i = 0, room = is_among ? (size_t)room_here(placement) : RANKS_MAX; i < hosts->count; i++)
        hosts->entries[i].slots = MIN(hosts->entries[i].slots, (int)room);
}

/* Applies the options that change the hosts' slots and order. */
static struct hosts usable_hosts(struct hosts hosts, const struct placement *placement, int ranks_per_host)
{
    bool is_limited = placement->overload == OVERLOAD_FORBIDDEN;
    bool takes_turns = hosts.takes_turns || placement->hosts_take_turns;

    hosts = without_unwanted(&hosts, placement);
    if (placement->mapping == MAP_BY_LINE) {
        for (size_t i = 0; i < hosts.count; i++)
            hosts.entries[i].slots = 1;
        hosts.takes_turns = true;
        return hosts;
    }
    if (!takes_turns || ranks_per_host || placement->host_order || placement->elements || is_limited)
        hosts = hosts_merged(&hosts);
    hosts.takes_turns = takes_turns;
    if (placement->host_order)
        qsort_r(hosts.entries, hosts.count, sizeof *hosts.entries, compare_slots, (void *)&placement->host_order);
    if (placement->elements && !ranks_per_host)
        limit_to_cpus(&hosts, placement);
    for (struct host_entry *entry = hosts.entries; entry < hosts.entries + hosts.count; entry++) {
        if (is_limited)
            entry->most = entry->slots;
        if (ranks_per_host)
            entry->slots = ranks_per_host;
        if (placement->ranks_per_object && placement->overload != OVERLOAD_ALLOWED)
            entry->most = MIN(entry->most ? entry->most : RANKS_MAX, ranks_per_host);
    }
    return hosts;
}

static int count_slots(const struct hosts *hosts)
{
    int slots = 0;

    for (size_t i = 0; i < hosts->count; i++)
        slots = MIN(slots + hosts->entries[i].slots, RANKS_MAX + 1);
    return slots;
}

/* A rank file or a rank map gives an entry of one slot for each rank. */
static struct hosts place_each_rank(struct options *options, const struct hosts *offered)
{
    struct placement *placement = &options->placement;
    struct hosts hosts = {.takes_turns = true}, base = hosts_merged(offered);

    if (placement->rank_file) {
        placement->places = (struct texts){0};
        rank_file_read(placement->rank_file, &hosts, &placement->places);
        resolve(&hosts, &base);
        return hosts;
    }
    struct numbers map = rank_map_parse(placement->rank_map);
    for (size_t rank = 0; rank < map.count; rank++) {
        if ((size_t)map.entries[rank] >= base.count)
            tool_fail(STATUS_USAGE, "the rank map asks for host %d, but the job has %zu, numbered from 0",
                      map.entries[rank], base.count);
        hosts_append(&hosts, (struct host_entry){base.entries[map.entries[rank]].host, .slots = 1});
    }
    return hosts;
}

/* Programs with hosts of their own have offered theirs already. Where those are among the common ones, these count. */
static void offer_common(struct layout *layout, const struct hosts *common)
{
    struct hosts offered = hosts_merged(common);

    for (size_t i = 0; i < common->count; i++)
        common->entries[i].host->index = 0;
    for (size_t i = 0; i < layout->offered.count; i++)
        if (layout->offered.entries[i].host->index < 0)
            hosts_append(&offered, layout->offered.entries[i]);
    for (size_t i = 0; i < common->count; i++)
        common->entries[i].host->index = -1;
    layout->offered = offered;
}

static struct hosts common_hosts(struct options *options, struct layout *layout)
{
    struct hosts found = hosts_of(options, &options->common, layout), hosts = {.takes_turns = found.takes_turns};

    hosts_extend(&hosts, &found);
    if (options->more_hosts.count > 0) {
        found = hosts_merged(&found);
        resolve(&options->more_hosts, &found);
        layout->has_hosts = true;
        layout->is_allocated = false;
    }
    hosts_extend(&hosts, &options->more_hosts);
    offer_common(layout, &hosts);
    if (!options->placement.rank_file && !options->placement.rank_map)
        return usable_hosts(hosts, &options->placement, layout->ranks_per_host);
    layout->has_hosts = true;
    layout->is_allocated = false;
    return place_each_rank(options, &hosts);
}

static void set_size(struct options *options, struct program *program, int default_ranks)
{
    if (program->ranks == 0)
        program->ranks = default_ranks;
    options->size += program->ranks;
    if (options->size > RANKS_MAX)
        tool_fail(STATUS_USAGE, "a job has at most %d ranks", RANKS_MAX);
}

/* Returns the host of each of the program's ranks. Without a count it fills their slots. */
static struct host **place_on_own_hosts(struct options *options, struct program *program, struct layout *layout)
{
    const struct placement *placement = &options->placement;
    struct hosts offered = hosts_of(options, program, layout);
    struct hosts hosts = usable_hosts(offered, placement, layout->ranks_per_host);

    if (placement->rank_file || placement->rank_map)
        tool_fail(STATUS_USAGE, "a rank file or rank map places all ranks, so a program cannot have hosts of its own");
    hosts_extend(&layout->offered, &offered);
    set_size(options, program, count_slots(&hosts));
    return deal_ranks(&hosts, placement, program->ranks, false);
}

/* The same for all the programs that have no hosts of their own. Only a lone one fills the slots. */
static void place_on_common_hosts(struct options *options, struct layout *layout, struct host **by_program[])
{
    const struct placement *placement = &options->placement;
    struct hosts hosts = common_hosts(options, layout);
    bool counts_slots = layout->has_hosts || layout->ranks_per_host || placement->fills_machine;
    int before = options->size;

    for (struct program *program = options->programs; program < options->programs + options->program_count; program++)
        if (!has_own_hosts(program))
            set_size(options, program, options->program_count == 1 && counts_slots ? count_slots(&hosts) : 1);

    int ranks = options->size - before;
    if (placement->rank_file && (size_t)ranks > hosts.count)
        tool_fail(STATUS_USAGE, "%d ranks are to run, but the rank file %s places %zu", ranks, placement->rank_file,
                  hosts.count);

    bool is_placed = placement->rank_file || placement->rank_map;
    struct host **next = deal_ranks(&hosts, is_placed ? &(struct placement){0} : placement, ranks, before > 0);
    for (int i = 0; i < options->program_count; i++) {
        if (!has_own_hosts(&options->programs[i])) {
            by_program[i] = next;
            next += options->programs[i].ranks;
        }
    }
}

static void add_rank(struct layout *layout, struct host *host)
{
    if (host->index < 0) {
        host->index = (int)layout->hosts.count;
        hosts_append(&layout->hosts, (struct host_entry){host, .slots = host->ranks});
    }
    numbers_append(&layout->map, host->index);
}

static int ranks_per_host(const struct placement *placement)
{
    if (!placement->ranks_per_object)
        return placement->ranks_per_host;

    int objects = placement->map_level == HARDWARE_MACHINE ? 1 : cpus_count(placement, placement->map_level);
    return (int)MIN((int64_t)placement->ranks_per_object * objects, RANKS_MAX + 1);
}

/* As a variable it reaches the PMI server, and Hydra after a hand-over. */
static void set_universe_size(const struct layout *layout)
{
    setenv(UNIVERSE_VARIABLE, tool_format("%d", MAX(count_slots(&layout->offered), 1)), 1);
}

struct layout layout_make(struct options *options)
{
    struct layout layout = {.ranks_per_host = ranks_per_host(&options->placement)};
    struct host ***by_program = tool_allocate((size_t)options->program_count, sizeof *by_program);
    int sharers = options->program_count;

    layout.has_size = options->program_count > 1 || options->programs[0].ranks > 0;
    for (int i = 0; i < options->program_count; i++) {
        if (has_own_hosts(&options->programs[i])) {
            by_program[i] = place_on_own_hosts(options, &options->programs[i], &layout);
            sharers--;
        }
    }
    if (sharers > 0)
        place_on_common_hosts(options, &layout, by_program);
    for (int i = 0; i < options->program_count; i++)
        for (int rank = 0; rank < options->programs[i].ranks; rank++)
            add_rank(&layout, by_program[i][rank]);
    for (size_t i = 0; i < layout.hosts.count; i++)
        layout.hosts.entries[i].host->index = -1;
    layout.offered = hosts_merged(&layout.offered);
    layout.has_size |= layout.has_hosts;
    layout.is_allocated &= sharers == options->program_count;
    if (options->universe_is_slots)
        set_universe_size(&layout);
    free(by_program);
    return layout;
}

bool layout_is_here(const struct layout *layout)
{
    for (size_t i = 0; i < layout->hosts.count; i++)
        if (!host_is_this_machine(layout->hosts.entries[i].host))
            return false;
    return true;
}
