#include "tools/launch/dealing.h"

#include "tools/launch/cpus.h"
#include "tools/tool.h"

#include <stdlib.h>

enum { WHOLE_HOST = RANKS_MAX };

/* How many ranks a host gets before the next one has its turn. */
static int mapping_step(const struct placement *placement)
{
    if (placement->map_spans && placement->map_level != HARDWARE_MACHINE)
        return cpus_count(placement, placement->map_level);
    return placement->mapping == MAP_BY_NODE ? 1 : WHOLE_HOST;
}

/* How many of a host's ranks have consecutive numbers. */
static int ranking_step(const struct placement *placement)
{
    enum hardware_level level = placement->ranking == RANK_BY_SPAN ? placement->map_level : placement->rank_level;

    if (placement->ranking == RANK_UNSAID)
        return mapping_step(placement);
    if (placement->ranking == RANK_BY_SPAN || placement->rank_spans)
        return level == HARDWARE_MACHINE ? 1 : cpus_count(placement, level);
    return placement->ranking == RANK_BY_NODE ? 1 : WHOLE_HOST;
}

static int taken(const struct host_entry *entry, bool shares_slots)
{
    return shares_slots ? entry->host->ranks : 0;
}

static void check_limits(const struct hosts *hosts, const struct placement *placement, int ranks, bool shares_slots)
{
    int64_t room = 0;

    for (const struct host_entry *entry = hosts->entries; entry < hosts->entries + hosts->count; entry++)
        room += entry->most ? MAX(entry->most - taken(entry, shares_slots), 0) : RANKS_MAX;
    if (ranks <= room)
        return;

    const char *limit = placement->overload == OVERLOAD_FORBIDDEN ? "without oversubscribing" : "within max_slots";
    if (placement->ranks_per_object)
        limit = tool_format("with %d to a %s", placement->ranks_per_object,
                            placement->map_level == HARDWARE_MACHINE ? "node" : level_name(placement->map_level));
    tool_fail(STATUS_USAGE, "%d ranks are to run, but %s there are %d slots on %zu host%s", ranks, limit, (int)room,
              hosts->count, hosts->count == 1 ? "" : "s");
}

/* Returns how many ranks each host gets. */
static int *count_shares(const struct hosts *hosts, int step, int ranks, bool shares_slots)
{
    int *shares = tool_allocate(hosts->count, sizeof *shares);

    for (int64_t round = 1; ranks > 0;) {
        int before = ranks;

        for (size_t i = 0; i < hosts->count && ranks > 0; i++) {
            const struct host_entry *entry = &hosts->entries[i];
            int64_t limit = entry->most ? MIN(entry->slots * round, entry->most) : entry->slots * round;
            int more = (int)MAX(MIN(limit - taken(entry, shares_slots) - shares[i], MIN(step, ranks)), 0);

            shares[i] += more;
            ranks -= more;
        }
        round += ranks == before;
    }
    return shares;
}

static void deal_shares(const struct hosts *hosts, const struct placement *placement, int ranks, bool shares_slots,
                        struct host *result[])
{
    int *shares = count_shares(hosts, mapping_step(placement), ranks, shares_slots), step = ranking_step(placement);

    for (size_t i = 0, rank = 0; rank < (size_t)ranks; i = (i + 1) % hosts->count)
        for (int given = 0; given < step && shares[i] > 0; given++, shares[i]--)
            result[rank++] = hosts->entries[i].host;
    free(shares);
}

static void deal_in_turn(const struct hosts *hosts, int ranks, struct host *result[])
{
    for (size_t i = 0, rank = 0; rank < (size_t)ranks; i = (i + 1) % hosts->count)
        for (int slot = 0; slot < hosts->entries[i].slots && rank < (size_t)ranks; slot++)
            result[rank++] = hosts->entries[i].host;
}

struct host **deal_ranks(const struct hosts *hosts, const struct placement *placement, int ranks, bool shares_slots)
{
    struct host **result = tool_allocate((size_t)ranks, sizeof *result);
    struct hosts merged = hosts_merged(hosts);
    bool is_plain = mapping_step(placement) == WHOLE_HOST && ranking_step(placement) == WHOLE_HOST && !shares_slots;

    check_limits(&merged, placement, ranks, shares_slots);
    if (placement->mapping == MAP_BY_LINE || (hosts->takes_turns && is_plain && !merged.entries[0].most))
        deal_in_turn(hosts, ranks, result);
    else
        deal_shares(&merged, placement, ranks, shares_slots, result);
    for (int rank = 0; rank < ranks; rank++)
        result[rank]->ranks++;
    free(merged.entries);
    return result;
}
