#include "tools/launch/cpus.h"

#include "tools/tool.h"

#include <stdlib.h>
#include <string.h>

enum hardware_level cpus_level(const struct placement *placement)
{
    return placement->counts_threads ? HARDWARE_THREAD : HARDWARE_CORE;
}

/* The objects among some processors that a list chooses. `asker` is for messages. */
static struct objects choose(enum hardware_level level, const struct processors *among, const char *list,
                             const char *asker)
{
    struct objects all = machine_objects(level, among);
    struct numbers indices = {0};

    if (strcmp(list, "*") == 0)
        return all;
    if (!numbers_parse(list, &indices) || indices.count > PROCESSORS_MAX)
        tool_fail(STATUS_USAGE, "%s has \"%s\", which is not a list such as 0-3,8", asker, list);

    struct objects chosen = {tool_allocate(indices.count, sizeof *chosen.entries), (int)indices.count};
    for (size_t i = 0; i < indices.count; i++) {
        if (indices.entries[i] >= all.count)
            tool_fail(STATUS_USAGE,
                      "%s asks for %s %d, but there are only %d, numbered from 0, among processors %s of %s", asker,
                      level_name(level), indices.entries[i], all.count, processors_text(among), this_machine());
        chosen.entries[i] = all.entries[indices.entries[i]];
    }
    free(indices.entries);
    free(all.entries);
    return chosen;
}

/* Frees the objects. */
static struct processors unite(struct objects objects)
{
    struct processors processors = {0};

    for (int i = 0; i < objects.count; i++)
        processors_add(&processors, &objects.entries[i].processors);
    free(objects.entries);
    return processors;
}

struct objects cpus_listed(const struct placement *placement)
{
    return choose(cpus_level(placement), machine_allowed(), placement->cpu_set, "the CPU set");
}

struct processors cpus_usable(const struct placement *placement)
{
    return placement->cpu_set ? unite(cpus_listed(placement)) : *machine_allowed();
}

int cpus_count(const struct placement *placement, enum hardware_level level)
{
    struct processors usable = cpus_usable(placement);
    struct objects objects = machine_objects(level, &usable);

    free(objects.entries);
    return objects.count;
}

static void add_threads(struct processors *processors, struct objects cores, const char *list, const char *asker)
{
    for (int i = 0; i < cores.count; i++) {
        struct processors threads = unite(choose(HARDWARE_THREAD, &cores.entries[i].processors, list, asker));

        processors_add(processors, &threads);
    }
    free(cores.entries);
}

/* A package holds for the items after it, up to a semicolon. */
static void add_items(struct processors *processors, enum hardware_level level, const char *text, const char *asker)
{
    struct texts items = texts_split(text, ",");
    struct processors scope = *machine_allowed();

    for (size_t i = 0; i < items.count; i++) {
        struct texts parts = texts_split(items.entries[i], ":");

        if (parts.count < 1 || parts.count > 3)
            tool_fail(STATUS_USAGE, "%s is not CORES, PACKAGE:CORES or PACKAGE:CORES:THREADS", asker);
        if (parts.count > 1)
            scope = unite(choose(HARDWARE_PACKAGE, machine_allowed(), parts.entries[0], asker));
        add_threads(processors,
                    choose(parts.count == 3 ? HARDWARE_CORE : level, &scope, parts.entries[parts.count > 1], asker),
                    parts.count == 3 ? parts.entries[2] : "*", asker);
    }
}

struct processors cpus_of_place(const struct placement *placement, const char *place)
{
    struct texts sections = texts_split(place, ";");
    struct processors processors = {0};

    for (size_t i = 0; i < sections.count; i++)
        add_items(&processors, cpus_level(placement), sections.entries[i],
                  tool_format("the rank file's slot=%s", place));
    return processors;
}

struct processors cpus_of_numbers(const char *list)
{
    struct processors processors = {0};
    struct numbers numbers = {0};

    numbers_parse(list, &numbers);
    for (size_t i = 0; i < numbers.count; i++) {
        if (!processors_have(machine_allowed(), numbers.entries[i]))
            tool_fail(STATUS_USAGE, "the binding asks for processor %d, but the job has only processors %s of %s",
                      numbers.entries[i], processors_text(machine_allowed()), this_machine());
        CPU_SET_S((size_t)numbers.entries[i], sizeof processors, processors.sets);
    }
    free(numbers.entries);
    return processors;
}
