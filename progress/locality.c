#include "progress/locality.h"

#include "progress/progress.h"
#include "support/hardware.h"
#include "transports/node.h"

#include <stdlib.h>
#include <string.h>

struct table {
    atomic_bool is_claimed, is_complete;
    atomic_uint joined;
    struct entry {
        struct locality locality;
        struct processors allowed;
    } entries[]; /* by local rank */
};

_Static_assert(sizeof(struct table) + sizeof(struct entry) <= NODE_LOCALITY_SHARE, "the table fits in its memory");

static const struct minimpi_host *host;
static struct table *table; /* NULL where there are too few ranks to tell apart */

void localities_open(const struct minimpi_host *job_host)
{
    host = job_host;
    table = host->local_size > 2 ? node_transport.locality_table() : NULL;
    if (!table)
        return;
    processors_allowed(0, &table->entries[host->local_rank].allowed);
    atomic_fetch_add(&table->joined, 1);
}

static bool have_all_joined(void *unused)
{
    (void)unused;
    return atomic_load(&table->joined) == host->local_size;
}

static bool is_complete(void *unused)
{
    (void)unused;
    return atomic_load(&table->is_complete);
}

/* No frame announces these. */
static void wait_for(bool (*done)(void *unused))
{
    while (!done(NULL))
        progress_wait_until(done, NULL, clock_now() + MILLISECOND);
}

static bool are_bound_alike(void)
{
    for (uint32_t rank = 1; rank < host->local_size; rank++)
        if (memcmp(&table->entries[rank].allowed, &table->entries[0].allowed, sizeof(struct processors)) != 0)
            return false;
    return true;
}

/* Without hwloc the ranks are all in one place, as zeros say. */
static void complete_table(void)
{
    static const enum hardware_level levels[LOCALITY_LEVELS] = {HARDWARE_PACKAGE, HARDWARE_NUMA_NODE,
                                                                HARDWARE_L3_CACHE};
    const char *problem;
    struct hardware *hardware = are_bound_alike() ? NULL : hardware_open(&problem);

    for (struct entry *entry = table->entries; hardware && entry < table->entries + host->local_size; entry++)
        for (int level = 0; level < LOCALITY_LEVELS; level++)
            entry->locality.holders[level] = (int16_t)hardware_holder_of(hardware, levels[level], &entry->allowed);
    hardware_close(hardware);
    atomic_store(&table->is_complete, true);
}

void localities_find(void)
{
    if (!table || is_complete(NULL))
        return;
    wait_for(have_all_joined);
    if (!atomic_exchange(&table->is_claimed, true))
        complete_table();
    wait_for(is_complete);
}

struct locality locality_of(const struct peer *peer)
{
    uint32_t rank = peer_name(peer).rank;
    const uint32_t *found = bsearch(&rank, host->local_ranks, host->local_size, sizeof rank, compare_uint32);

    return table && found ? table->entries[found - host->local_ranks].locality : (struct locality){{0}};
}
