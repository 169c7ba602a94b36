#include "progress/settings.h"
#include "tools/info/info.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>

static void print_transports(const struct facts *facts)
{
    printf("\nTransports\n");
    printf("  shm: usable; cross-memory calls are %s here\n", facts->has_cross_memory ? "allowed" : "denied");
    for (const struct network *network = facts->networks; network < facts->networks + facts->network_count; network++)
        printf("  %s: %s%s\n", network->name, *network->problem ? "not usable: " : "usable on ",
               *network->problem ? network->problem : network->device);
}

static void print_devices(const struct facts *facts)
{
    const struct adapter *adapter = &facts->adapter;

    printf("\nRDMA devices\n%s", facts->devices.gl_pathc || adapter->sharing ? "" : "  none\n");
    for (size_t i = 0; i < facts->devices.gl_pathc; i++)
        printf("  %s\n", basename(facts->devices.gl_pathv[i]));
    if (adapter->sharing)
        printf("  %s: %u of %u contexts free, for up to %u ranks each\n", adapter->name, adapter->free,
               adapter->contexts, adapter->sharing);
}

/* Ranks that are in order along the topology follow their owner. */
static void print_plan(const struct network *network, uint32_t ranks)
{
    uint32_t owners = plan_owner_count(network->budget, ranks), contexts = MIN(network->budget.contexts, owners);

    printf("  %s: %u of them open%s it, on %u context%s\n", network->name, owners, owners == 1 ? "s" : "", contexts,
           contexts == 1 ? "" : "s");
    for (uint32_t owner = 0, end = 0; owner < ranks; owner = end) {
        while (end < ranks && network->seats[end].owner == owner)
            end++;
        if (end == owner + 2)
            printf("      rank %u relays for rank %u\n", owner, owner + 1);
        else if (end > owner + 2)
            printf("      rank %u relays for ranks %u to %u\n", owner, owner + 1, end - 1);
    }
}

static void print_topology(const struct facts *facts)
{
    printf("\nTopology\n");
    if (facts->problem)
        printf("  unknown: %s\n", facts->problem);
    for (enum hardware_level level = 0; level < HARDWARE_LEVELS; level++)
        if (facts->counts[level] > 0)
            printf("  %-10s%d\n", hardware_level_name(level), facts->counts[level]);
    printf("  this process may run on %d PU\n", facts->allowed_processors);
}

void print_text(const struct facts *facts)
{
    struct setting_description setting;

    printf("minimpi %s: MPI %d.%d, standard ABI %d.%d\n", MINIMPI_VERSION, MPI_VERSION, MPI_SUBVERSION, MPI_ABI_VERSION,
           MPI_ABI_SUBVERSION);
    print_transports(facts);
    print_devices(facts);

    printf("\nPlan for %u rank%s on this node\n", facts->ranks, facts->ranks == 1 ? "" : "s");
    for (size_t i = 0; i < facts->network_count; i++)
        if (facts->networks[i].seats)
            print_plan(&facts->networks[i], facts->ranks);

    printf("\nLauncher protocols\n");
    for (const char *const *protocol = facts->launcher_protocols; *protocol; protocol++)
        printf("  %s\n", *protocol);
    print_topology(facts);

    printf("\nSettings\n");
    for (size_t i = 0; settings_describe(i, &setting); i++)
        printf("  %s=%s (default %s)\n      %s\n", setting.name, setting.value, setting.default_value, setting.meaning);
}
