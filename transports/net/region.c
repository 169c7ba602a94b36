/* A region that may be cached stays registered without users, until its memory changes or its room is needed. */
#include "transports/net/region.h"
#include "support/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CACHED_MAX = 4096, LEAST_BUDGET = 2 << 20 };

/* The root of a container mostly lacks the capability, or has it only in a user namespace, where it does not count. */
static bool may_lock_freely(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    char users[128];

    read_short_file("/proc/self/uid_map", users, sizeof users);
    return syscall(SYS_capget, &header, sets) == 0 && sets[0].effective & CAP_TO_MASK(CAP_IPC_LOCK) &&
           (!*users || strstr(users, "4294967295"));
}

uint64_t net_lock_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY || may_lock_freely())
        return UINT64_MAX;
    return limit.rlim_cur;
}

/* Before Linux 5.12 a fork can take a pinned page from the parent, so libraries keep such pages from the child. Neither
 * may happen to memory that is merely cached. */
static bool is_fork_harmless(void)
{
    enum { IBV_FORK_UNNEEDED = 2 };
    void *verbs = dlopen("libibverbs.so.1", RTLD_NOW | RTLD_NOLOAD);
    int (*ask)(void);

    return verbs && net_find_symbol(verbs, "ibv_is_fork_initialized", &ask) && ask() == IBV_FORK_UNNEEDED;
}

int net_regions_open(struct net_regions *regions, struct net *net, const struct net_registrar *registrar,
                     uint64_t reserve)
{
    /* Sockets pin nothing. */
    uint64_t limit = net->port->fit >= MINIMPI_FIT_DEVICE ? net_lock_limit() : UINT64_MAX;

    *regions = (struct net_regions){.net = net, .registrar = registrar, .is_fork_harmless = is_fork_harmless()};
    list_init(&regions->idle);
    net->lock_limit = limit == UINT64_MAX ? 0 : limit;
    if (reserve && limit < reserve + LEAST_BUDGET) {
        net->host->explain("ulimit -l is %" PRIu64 " (KiB), and %s needs %" PRIu64 " KiB of locked memory; raise it, "
                           "as by memlock in /etc/security/limits.conf or LimitMEMLOCK of the batch system's daemon",
                           limit >> 10, net->port->device, (reserve + LEAST_BUDGET) >> 10);
        return ENOMEM;
    }
    regions->budget = MIN(net->host->registered_max, limit - reserve);
    return 0;
}

int net_explain_refusal(const struct net_regions *regions, size_t size)
{
    const struct net *net = regions->net;
    uint64_t limit = net_lock_limit(), total = (net->port->registered + size) >> 10;

    if (total > net->host->registered_max >> 10)
        net->host->explain("%s needs %" PRIu64 " KiB of registered buffers, and MINIMPI_MAX_REGISTERED or ulimit -l "
                           "allows %" PRIu64 " KiB",
                           net->port->device, total, net->host->registered_max >> 10);
    else if (limit != UINT64_MAX)
        net->host->explain("cannot register %" PRIu64 " KiB of buffers with %s; ulimit -l is %" PRIu64 " (KiB)", total,
                           net->port->device, limit >> 10);
    else
        net->host->explain("cannot register %" PRIu64 " KiB of buffers with %s", total, net->port->device);
    return ENOMEM;
}

static struct area area_of(const struct net_region *region)
{
    return (struct area){(uintptr_t)region->address, (uintptr_t)region->address + region->size};
}

/* A region counts with all the pages that it touches. */
static size_t pinned_size(const struct net_region *region)
{
    size_t page = (size_t)getpagesize();

    return round_up((uintptr_t)region->address % page + region->size, page);
}

static void destroy(struct net_region *region)
{
    region->regions->registrar->deregister_region(region);
    region->regions->net->port->registered -= pinned_size(region);
    free(region);
}

/* The index of the first cached region that ends after an address. */
static size_t place_of(const struct net_regions *regions, uintptr_t address)
{
    size_t low = 0, high = regions->cached_count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (area_of(regions->cached[middle]).end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Takes the regions that overlap an area out of the cache. Those that are in use last until they are closed. */
static void forget(struct net_regions *regions, struct area area)
{
    size_t first = place_of(regions, area.start), end = first;

    for (; end < regions->cached_count && area_of(regions->cached[end]).start < area.end; end++) {
        struct net_region *region = regions->cached[end];

        region->is_cached = false;
        if (region->users)
            continue;
        list_remove(&region->idle);
        destroy(region);
    }
    if (end == first)
        return;
    memmove(regions->cached + first, regions->cached + end,
            (regions->cached_count - end) * sizeof(struct net_region *));
    regions->cached_count -= end - first;
}

static bool forget_oldest(struct net_regions *regions)
{
    if (list_is_empty(&regions->idle))
        return false;
    forget(regions, area_of(CONTAINER_OF(regions->idle.next, struct net_region, idle)));
    return true;
}

void net_regions_forget_changed(struct net_regions *regions)
{
    struct area changes[MONITOR_CHANGES_MAX];

    for (size_t count = monitor_take(changes); count > 0; count--)
        forget(regions, changes[count - 1]);
}

static bool make_room(struct net_regions *regions, size_t pinned)
{
    if (pinned > regions->budget)
        return false;
    while (regions->net->port->registered > regions->budget - pinned)
        if (!forget_oldest(regions))
            return false;
    return true;
}

/* UCX has taken them away in any case, which also splits their mapping. */
static void give_to_children(const struct net_region *region)
{
    size_t offset = (uintptr_t)region->address % (size_t)getpagesize();

    if (region->regions->is_fork_harmless)
        madvise(region->address - offset, offset + region->size, MADV_DOFORK);
}

static struct net_region *create(struct net_regions *regions, struct area area, unsigned rights)
{
    struct net_region *region = calloc(1, regions->registrar->region_size);
    struct minimpi_port *port = regions->net->port;

    if (!region)
        return NULL;
    *region = (struct net_region){
        .regions = regions, .address = (char *)area.start, .size = area.end - area.start, .rights = rights, .users = 1};
    if (!make_room(regions, pinned_size(region)) || !regions->registrar->register_region(region)) {
        free(region);
        return NULL;
    }
    port->registrations++;
    port->registered += pinned_size(region);
    port->registered_peak = MAX(port->registered_peak, port->registered);
    give_to_children(region);
    return region;
}

/* Returns whether the cache can be used, and then holds nothing stale. */
static bool refresh_cache(struct net_regions *regions)
{
    if (regions->may_cache && !regions->has_monitor) {
        regions->cached = malloc(CACHED_MAX * sizeof(struct net_region *));
        regions->may_cache = regions->has_monitor = regions->cached && monitor_start(regions->net);
    }
    if (!regions->has_monitor || !monitor_is_current())
        return false;
    net_regions_forget_changed(regions);
    return true;
}

static struct net_region *find(struct net_regions *regions, struct area area, unsigned rights)
{
    size_t place = place_of(regions, area.start);
    struct net_region *region = place < regions->cached_count ? regions->cached[place] : NULL;

    if (!region || area_of(region).start > area.start || area_of(region).end < area.end || rights & ~region->rights)
        return NULL;
    if (region->users++ == 0)
        list_remove(&region->idle);
    return region;
}

static struct net_region *create_cached(struct net_regions *regions, struct area area, unsigned rights)
{
    forget(regions, area);

    bool is_kept = (regions->cached_count < CACHED_MAX || forget_oldest(regions)) && monitor_watch(area);
    struct net_region *region = create(regions, area, rights);
    if (!region || !is_kept)
        return region;

    size_t place = place_of(regions, area.start);
    memmove(regions->cached + place + 1, regions->cached + place,
            (regions->cached_count++ - place) * sizeof(struct net_region *));
    regions->cached[place] = region;
    region->is_cached = true;
    return region;
}

/* A new region takes over the rights of those that it replaces, and their bytes unless that would more than double it.
 * So buffers that overlap, or serve in both directions, soon stop replacing each other. */
static struct net_region *replace(struct net_regions *regions, struct area area, unsigned rights)
{
    struct area whole = area;
    unsigned all_rights = rights;

    for (size_t i = place_of(regions, area.start);
         i < regions->cached_count && area_of(regions->cached[i]).start < area.end; i++) {
        whole.start = MIN(whole.start, area_of(regions->cached[i]).start);
        whole.end = MAX(whole.end, area_of(regions->cached[i]).end);
        all_rights |= regions->cached[i]->rights;
    }
    if ((whole.end - whole.start) / 2 > area.end - area.start)
        whole = area;

    struct net_region *region = create_cached(regions, whole, all_rights);
    bool was_more = all_rights != rights || whole.start != area.start || whole.end != area.end;
    return region || !was_more ? region : create_cached(regions, area, rights);
}

struct net_region *net_region_open(struct net_regions *regions, void *address, size_t size, unsigned rights)
{
    struct area area = {(uintptr_t)address, (uintptr_t)address + size};

    if (size > regions->budget)
        return NULL;
    if (!(rights & MINIMPI_MAY_CACHE) || !refresh_cache(regions))
        return create(regions, area, rights);

    struct net_region *region = find(regions, area, rights);
    return region ? region : replace(regions, area, rights);
}

void net_region_close(void *argument)
{
    struct net_region *region = argument;

    if (!region || --region->users > 0)
        return;
    if (region->is_cached)
        list_append(&region->regions->idle, &region->idle);
    else
        destroy(region);
}

void net_regions_close(struct net_regions *regions)
{
    forget(regions, (struct area){0, UINTPTR_MAX});
    if (regions->has_monitor)
        monitor_stop();
    free(regions->cached);
    *regions = (struct net_regions){0};
}
