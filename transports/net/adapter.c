/* Which of several equal adapters a rank takes. */
#include "support/hardware.h"
#include "transports/net/net.h"

#include <unistd.h>

static size_t greatest_divisor(size_t first, size_t second)
{
    return second ? greatest_divisor(second, first % second) : first;
}

/* The ranks that share `nearest` adapters out of `all` are neighbours, or else every so many, if they were dealt to the
 * sockets in turn. Skipping one place in each round spreads them evenly either way. */
static size_t spread(size_t index, size_t nearest, size_t all)
{
    size_t stride = all / nearest, round = stride / greatest_divisor(stride, nearest) * nearest;

    return (index + (stride > 1 ? index / round : 0)) % nearest;
}

/* Without hwloc, or for a rank that may run anywhere, all are equally near. */
static void measure(const struct hardware_device *adapters, size_t count, int distances[])
{
    struct processors allowed;
    struct hardware *hardware = hardware_open_with_devices(&(const char *){NULL});

    processors_allowed(getpid(), &allowed);
    for (size_t i = 0; i < count; i++)
        distances[i] = hardware ? hardware_distance(hardware, &adapters[i], &allowed) : 0;
    hardware_close(hardware);
}

size_t net_choose_adapter(const struct minimpi_host *host, const struct hardware_device *adapters, size_t count)
{
    size_t nearest[NET_ADAPTERS_MAX] = {0}, nearest_count = 1;
    int distances[NET_ADAPTERS_MAX];

    if (count <= 1)
        return 0;
    measure(adapters, count, distances);
    for (size_t i = 1; i < count; i++) {
        if (distances[i] < distances[nearest[0]])
            nearest_count = 0;
        if (distances[i] <= distances[nearest[0]])
            nearest[nearest_count++] = i;
    }
    return nearest[spread(host->owners > 1 ? host->owner_index : host->local_rank, nearest_count, count)];
}
