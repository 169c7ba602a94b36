#include "support/hardware.h"

#include "support/compiler.h"

#include <dlfcn.h>
#include <hwloc.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define HWLOC_LIBRARY "libhwloc.so.15"

static const struct {
    const char *name, *alias;
    hwloc_obj_type_t type;
} levels[HARDWARE_LEVELS] = {
    [HARDWARE_MACHINE] = {"Machine", "node", HWLOC_OBJ_MACHINE},
    [HARDWARE_PACKAGE] = {"Package", "socket", HWLOC_OBJ_PACKAGE},
    [HARDWARE_NUMA_NODE] = {"NUMANode", "numa", HWLOC_OBJ_NUMANODE},
    [HARDWARE_L3_CACHE] = {"L3Cache", "l3", HWLOC_OBJ_L3CACHE},
    [HARDWARE_L2_CACHE] = {"L2Cache", "l2", HWLOC_OBJ_L2CACHE},
    [HARDWARE_L1_CACHE] = {"L1Cache", "l1", HWLOC_OBJ_L1CACHE},
    [HARDWARE_CORE] = {"Core", "core", HWLOC_OBJ_CORE},
    [HARDWARE_THREAD] = {"PU", "hwthread", HWLOC_OBJ_PU},
};

struct hardware {
    void *library;
    hwloc_topology_t topology;
    __typeof__(hwloc_topology_init) *topology_init;
    __typeof__(hwloc_topology_set_flags) *topology_set_flags;
    __typeof__(hwloc_topology_set_components) *topology_set_components;
    __typeof__(hwloc_topology_set_io_types_filter) *topology_set_io_types_filter;
    __typeof__(hwloc_topology_load) *topology_load;
    __typeof__(hwloc_topology_destroy) *topology_destroy;
    __typeof__(hwloc_get_type_depth) *get_type_depth;
    __typeof__(hwloc_get_nbobjs_by_depth) *get_nbobjs_by_depth;
    __typeof__(hwloc_get_obj_by_depth) *get_obj_by_depth;
    __typeof__(hwloc_bitmap_next) *bitmap_next;
};

const char *hardware_level_name(enum hardware_level level)
{
    return levels[level].name;
}

bool hardware_level_find(const char *name, enum hardware_level *level)
{
    static const char scheme[] = "hwloc://";

    if (strncasecmp(name, scheme, strlen(scheme)) == 0)
        name += strlen(scheme);
    for (*level = 0; *level < HARDWARE_LEVELS; ++*level)
        if (strcasecmp(name, levels[*level].name) == 0 || strcasecmp(name, levels[*level].alias) == 0)
            return true;
    return false;
}

#define FIND(hardware, name) ((hardware)->name = dlsym((hardware)->library, "hwloc_" #name))

/* The components for graphics cards would start their drivers, or call on displays. */
static void ask_for_devices(struct hardware *hardware)
{
    static const char *const unwanted[] = {"cuda", "gl", "levelzero", "nvml", "opencl", "rsmi"};

    for (size_t i = 0; i < COUNT_OF(unwanted); i++)
        hardware->topology_set_components(hardware->topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, unwanted[i]);
    if (FIND(hardware, topology_set_io_types_filter))
        hardware->topology_set_io_types_filter(hardware->topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
}

/* Returns NULL, or what went wrong. */
static const char *load(struct hardware *hardware, bool wants_devices)
{
    /* It stays loaded, since its plugins' own libraries do not all survive being unloaded. */
    hardware->library = dlopen(HWLOC_LIBRARY, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!hardware->library)
        return HWLOC_LIBRARY " cannot be loaded: install hwloc 2 (libhwloc15 on Debian)";
    if (!FIND(hardware, topology_init) || !FIND(hardware, topology_set_flags) || !FIND(hardware, topology_load) ||
        !FIND(hardware, topology_destroy) || !FIND(hardware, get_type_depth) || !FIND(hardware, get_nbobjs_by_depth) ||
        !FIND(hardware, get_obj_by_depth) || !FIND(hardware, bitmap_next) || !FIND(hardware, topology_set_components))
        return HWLOC_LIBRARY " is not hwloc 2.1 or later";
    if (hardware->topology_init(&hardware->topology) != 0)
        return "hwloc cannot start";

    /* That component, where there is one, binds the calling thread to each processor in turn. */
    hardware->topology_set_components(hardware->topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (wants_devices)
        ask_for_devices(hardware);
    /* With the processors that a cgroup forbids left in, indices agree between processes in different cgroups. */
    if (hardware->topology_set_flags(hardware->topology, HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM) != 0 ||
        hardware->topology_load(hardware->topology) != 0)
        return "hwloc cannot read this machine's topology";
    return NULL;
}

static struct hardware *open_topology(const char **problem, bool wants_devices)
{
    struct hardware *hardware = calloc(1, sizeof *hardware);

    *problem = hardware ? load(hardware, wants_devices) : "out of memory";
    if (!*problem)
        return hardware;
    hardware_close(hardware);
    return NULL;
}

struct hardware *hardware_open(const char **problem)
{
    return open_topology(problem, false);
}

struct hardware *hardware_open_with_devices(const char **problem)
{
    return open_topology(problem, true);
}

void hardware_close(struct hardware *hardware)
{
    if (!hardware)
        return;
    if (hardware->topology)
        hardware->topology_destroy(hardware->topology);
    if (hardware->library)
        dlclose(hardware->library);
    free(hardware);
}

static int depth_of(const struct hardware *hardware, enum hardware_level level)
{
    return hardware->get_type_depth(hardware->topology, levels[level].type);
}

int hardware_count(const struct hardware *hardware, enum hardware_level level)
{
    return (int)hardware->get_nbobjs_by_depth(hardware->topology, depth_of(hardware, level));
}

int hardware_processors(const struct hardware *hardware, enum hardware_level level, int index,
                        const struct processors *among, struct processors *held)
{
    hwloc_obj_t object = hardware->get_obj_by_depth(hardware->topology, depth_of(hardware, level), (unsigned)index);

    *held = (struct processors){0};
    for (int processor = -1; object && (processor = hardware->bitmap_next(object->cpuset, processor)) >= 0;)
        if (processors_have(among, processor))
            CPU_SET_S((size_t)processor, sizeof *held, held->sets);
    return CPU_COUNT_S(sizeof *held, held->sets);
}

int hardware_holder_of(const struct hardware *hardware, enum hardware_level level, const struct processors *processors)
{
    struct processors held;
    int count = CPU_COUNT_S(sizeof *processors, processors->sets);

    if (count == 0)
        return level == HARDWARE_MACHINE ? 0 : -1;
    for (int index = 0; index < hardware_count(hardware, level); index++)
        if (hardware_processors(hardware, level, index, processors, &held) == count)
            return index;
    return -1;
}

int hardware_holder(const struct hardware *hardware, enum hardware_level level)
{
    struct processors allowed = {0};

    processors_allowed(getpid(), &allowed);
    return hardware_holder_of(hardware, level, &allowed);
}

static bool is_device(const struct hwloc_obj *object, const struct hardware_device *device)
{
    const struct hwloc_pcidev_attr_s *pci = &object->attr->pcidev;

    if (object->type == HWLOC_OBJ_OS_DEVICE)
        return object->name && strcmp(object->name, device->name) == 0;
    return device->has_pci && pci->domain == device->pci_domain && pci->bus == device->pci_bus &&
           pci->dev == device->pci_device && pci->func == device->pci_function;
}

static hwloc_obj_t find_device(const struct hardware *hardware, const struct hardware_device *device)
{
    static const int depths[] = {HWLOC_TYPE_DEPTH_PCI_DEVICE, HWLOC_TYPE_DEPTH_OS_DEVICE};

    for (size_t i = 0; i < COUNT_OF(depths); i++)
        for (hwloc_obj_t object = hardware->get_obj_by_depth(hardware->topology, depths[i], 0); object;
             object = object->next_cousin)
            if (is_device(object, device))
                return object;
    return NULL;
}

int hardware_distance(const struct hardware *hardware, const struct hardware_device *device,
                      const struct processors *from)
{
    for (hwloc_obj_t part = find_device(hardware, device); part; part = part->parent) {
        int size = 0, missing = CPU_COUNT_S(sizeof *from, from->sets);

        for (int processor = -1; part->cpuset && (processor = hardware->bitmap_next(part->cpuset, processor)) >= 0;
             size++)
            missing -= processors_have(from, processor);
        if (size > 0 && (missing == 0 || !part->parent))
            return size;
    }
    return INT_MAX;
}

int hardware_bound_processor(void)
{
    struct processors allowed;
    int count = processors_allowed(0, &allowed), processor = 0;

    if (count == 0 || count >= sysconf(_SC_NPROCESSORS_ONLN))
        return -1;
    while (!processors_have(&allowed, processor))
        processor++;
    return processor;
}

int hardware_place(const struct hardware *hardware, int processor)
{
    int depth = depth_of(hardware, HARDWARE_THREAD);

    for (int index = 0; index < hardware_count(hardware, HARDWARE_THREAD); index++)
        if ((int)hardware->get_obj_by_depth(hardware->topology, depth, (unsigned)index)->os_index == processor)
            return index;
    return 0;
}
