#include "support/capacity.h"

#include "support/compiler.h"
#include "support/system.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>

enum { ALWAYS_POSSIBLE = 1 << 20 };

/* The memory controller's files, in each version of cgroups. */
struct controller {
    const char *mount, *membership; /* the second is what precedes the path in /proc/self/cgroup */
    const char *memory_limit, *swap_limit, *joint_limit;
    const char *anonymous, *shared; /* in memory.stat */
};

static const struct controller controllers[] = {
    {"/sys/fs/cgroup/memory", ":memory:", "memory.limit_in_bytes", NULL, "memory.memsw.limit_in_bytes", "total_rss ",
     "total_shmem "},
    {"/sys/fs/cgroup", "0::", "memory.max", "memory.swap.max", NULL, "anon ", "shmem "},
};

struct limits {
    uint64_t memory, swap, joint;
};

struct capacity {
    uint64_t node, group; /* memory and swap together */
    uint64_t group_name;
    uint64_t group_left; /* of memory alone */
};

static struct capacity known;

/* `limits` are the lowest that the node and the cgroups below this one have. */
static void add_cgroup(struct capacity *capacity, struct limits *limits, const struct controller *controller,
                       const char *folder)
{
    uint64_t memory = read_number(folder, controller->memory_limit, "", UINT64_MAX);
    struct stat status;

    if (memory < capacity->node) {
        uint64_t used = read_number(folder, "memory.stat", controller->anonymous, 0) +
                        read_number(folder, "memory.stat", controller->shared, 0);

        capacity->group_left = MIN(capacity->group_left, memory - MIN(memory, used));
    }
    uint64_t swap = read_number(folder, controller->swap_limit, "", UINT64_MAX);
    uint64_t joint = read_number(folder, controller->joint_limit, "", UINT64_MAX);
    *limits = (struct limits){MIN(limits->memory, memory), MIN(limits->swap, swap), MIN(limits->joint, joint)};

    /* Of cgroups with the same limit the outermost counts, since more processes share it. */
    uint64_t total = MIN(limits->memory + limits->swap, limits->joint);
    if ((total < capacity->group || memory == limits->memory) && stat(folder, &status) == 0) {
        capacity->group = total;
        capacity->group_name = status.st_ino;
    }
}

/* Goes from this process's cgroup up to the mount. In a container the mount may be the only one of them to exist. */
static void add_hierarchy(struct capacity *capacity, struct limits limits, const struct controller *controller,
                          const char *path)
{
    char folder[PATH_MAX];

    snprintf(folder, sizeof folder, "%s%.*s", controller->mount, (int)strcspn(path, "\n"), path);
    for (char *end = folder + strlen(folder); end; end = strrchr(folder + strlen(controller->mount), '/')) {
        *end = '\0';
        add_cgroup(capacity, &limits, controller, folder);
    }
}

static struct capacity measure(void)
{
    struct limits limits = {UINT64_MAX / 2, 0, UINT64_MAX};
    char memberships[SHORT_FILE_MAX];
    struct sysinfo node;

    if (sysinfo(&node) == 0) {
        limits.memory = (uint64_t)node.totalram * node.mem_unit;
        limits.swap = (uint64_t)node.totalswap * node.mem_unit;
    }
    struct capacity capacity = {limits.memory + limits.swap, limits.memory + limits.swap, 0, UINT64_MAX};
    read_short_file("/proc/self/cgroup", memberships, sizeof memberships);
    for (size_t i = 0; i < COUNT_OF(controllers); i++) {
        const char *line = strstr(memberships, controllers[i].membership);

        if (line) {
            add_hierarchy(&capacity, limits, &controllers[i], line + strlen(controllers[i].membership));
            break;
        }
    }
    return capacity;
}

uint64_t capacity_group(void)
{
    if (!known.node)
        known = measure();
    return known.group_name;
}

const char *capacity_exceeded(uint64_t of_node, uint64_t of_group)
{
    static char text[100];

    if (of_node <= ALWAYS_POSSIBLE || (of_node <= known.node && of_group <= known.group))
        return NULL;
    known = measure(); /* for the first time, or because a limit may have been raised */
    if (of_node > known.node)
        snprintf(text, sizeof text, "; the node has %llu bytes of memory and swap", (unsigned long long)known.node);
    else if (of_group > known.group)
        snprintf(text, sizeof text, "; the cgroup allows %llu bytes of memory and swap",
                 (unsigned long long)known.group);
    else
        return NULL;
    return text;
}

uint64_t capacity_left(void)
{
    uint64_t of_node = read_number("/proc", "meminfo", "MemAvailable:", UINT64_MAX / 1024) * 1024;
    uint64_t of_group = measure().group_left;

    return MIN(of_node, of_group);
}

const char *memory_limits(size_t wanted)
{
    static char text[300];
    uint64_t available = capacity_left();

    if (available >= wanted)
        return resource_limits(ENOMEM);
    snprintf(text, sizeof text, "; %llu bytes are available%s", (unsigned long long)available, resource_limits(ENOMEM));
    return text;
}
