#include "tools/launch/machine.h"

#include "tools/launch/hosts.h"
#include "tools/tool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct hardware *hardware;
static struct processors allowed;
static bool is_imitated;

const char *level_name(enum hardware_level level)
{
    static const char *const names[HARDWARE_LEVELS] = {
        [HARDWARE_MACHINE] = "machine",  [HARDWARE_PACKAGE] = "package",  [HARDWARE_NUMA_NODE] = "numa",
        [HARDWARE_L3_CACHE] = "l3cache", [HARDWARE_L2_CACHE] = "l2cache", [HARDWARE_L1_CACHE] = "l1cache",
        [HARDWARE_CORE] = "core",        [HARDWARE_THREAD] = "hwthread"};

    return names[level];
}

/* With HWLOC_SYNTHETIC or HWLOC_XMLFILE one can try a placement for another host. A file may well describe this one. */
static bool finds_imitation(void)
{
    const char *is_this_system = getenv("HWLOC_THISSYSTEM");

    return (getenv("HWLOC_SYNTHETIC") || hardware_count(hardware, HARDWARE_THREAD) > sysconf(_SC_NPROCESSORS_CONF)) &&
           !(is_this_system && strcmp(is_this_system, "1") == 0);
}

const char *machine_problem(void)
{
    static const char *problem;
    struct processors all;

    if (hardware || problem || !(hardware = hardware_open(&problem)))
        return problem;
    memset(&all, 0xff, sizeof all);
    is_imitated = finds_imitation();
    if (is_imitated)
        hardware_processors(hardware, HARDWARE_MACHINE, 0, &all, &allowed);
    else if (processors_allowed(0, &allowed) == 0)
        problem = "the kernel does not say which processors may be used";
    return problem;
}

bool machine_is_imitated(void)
{
    return is_imitated;
}

const struct processors *machine_allowed(void)
{
    if (machine_problem())
        tool_fail(EXIT_FAILURE, "cannot place the ranks: %s", machine_problem());
    return &allowed;
}

/* Two kinds of memory beside the same cores are two NUMA nodes, but one place to run. */
static struct objects find_objects(enum hardware_level level, const struct processors *among)
{
    machine_allowed();

    int count = hardware_count(hardware, level);
    struct objects objects = {tool_allocate((size_t)count, sizeof *objects.entries), 0};
    for (int index = 0; index < count; index++) {
        struct object *object = &objects.entries[objects.count];

        if (hardware_processors(hardware, level, index, among, &object->processors) == 0)
            continue;
        for (object->first = 0; !processors_have(&object->processors, object->first);)
            object->first++;
        objects.count += objects.count == 0 || object[-1].first != object->first;
    }
    return objects;
}

struct objects machine_objects(enum hardware_level level, const struct processors *among)
{
    struct objects objects = find_objects(level, among);

    if (objects.count == 0)
        tool_fail(STATUS_USAGE, "cannot place the ranks: hwloc finds no %s on %s", level_name(level), this_machine());
    return objects;
}

void processors_add(struct processors *processors, const struct processors *more)
{
    CPU_OR_S(sizeof *processors, processors->sets, processors->sets, more->sets);
}

static char *finish_text(struct numbers *numbers)
{
    char *text = numbers_text(numbers);

    free(numbers->entries);
    return text;
}

char *processors_text(const struct processors *processors)
{
    struct numbers numbers = {0};

    for (int processor = 0; processor < PROCESSORS_MAX; processor++)
        if (processors_have(processors, processor))
            numbers_append(&numbers, processor);
    return finish_text(&numbers);
}

/* The objects are counted as in --cpu-set and rank files. */
static char *describe_level(enum hardware_level level, const struct processors *processors)
{
    static struct objects levels[HARDWARE_LEVELS];
    struct numbers indices = {0};
    struct processors both;

    if (!levels[level].entries)
        levels[level] = find_objects(level, &allowed);
    for (int index = 0; index < levels[level].count; index++) {
        CPU_AND_S(sizeof both, both.sets, processors->sets, levels[level].entries[index].processors.sets);
        if (CPU_COUNT_S(sizeof both, both.sets) > 0)
            numbers_append(&indices, index);
    }
    return finish_text(&indices);
}

static const char *plural(const char *list)
{
    return strpbrk(list, ",-") ? "s" : "";
}

char *machine_describe(const struct processors *processors)
{
    char *numbers = processors_text(processors), *packages = describe_level(HARDWARE_PACKAGE, processors);
    char *cores = describe_level(HARDWARE_CORE, processors);
    char *text = tool_format("processor%s %s (package%s %s, core%s %s)", plural(numbers), numbers, plural(packages),
                             packages, plural(cores), cores);

    free(numbers);
    free(packages);
    free(cores);
    return text;
}

void machine_print(void)
{
    printf("%s has", this_machine());
    for (enum hardware_level level = HARDWARE_PACKAGE; level < HARDWARE_LEVELS; level++) {
        struct objects objects = find_objects(level, machine_allowed());

        printf(" %s:%d", level_name(level), objects.count);
        free(objects.entries);
    }
    putchar('\n');
}
