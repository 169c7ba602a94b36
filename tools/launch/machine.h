/* This host's topology, cut to the processors that mpiexec may run on. Nothing is loaded until it is asked for. */
#ifndef TOOLS_LAUNCH_MACHINE_H
#define TOOLS_LAUNCH_MACHINE_H

#include "support/hardware.h"
#include "tools/launch/numbers.h"

struct object {
    struct processors processors;
    int first; /* its lowest processor */
};

struct objects {
    struct object *entries; /* for the caller to free */
    int count;
};

/* NULL, or why there is no topology. The functions that need one exit then. */
const char *machine_problem(void);

/* If hwloc has been told to imitate another host, these are all of that one's. */
const struct processors *machine_allowed(void);
bool machine_is_imitated(void);

/* The objects of a level that have any of these processors, cut to them. Exits if there are none. */
struct objects machine_objects(enum hardware_level level, const struct processors *among);

/* "processors 0-3 (package 0, cores 0-1)", for the caller to free. */
char *machine_describe(const struct processors *processors);

/* As options spell it. */
const char *level_name(enum hardware_level level);

void processors_add(struct processors *processors, const struct processors *more);

/* For the caller to free. */
char *processors_text(const struct processors *processors);

static inline bool object_meets(const struct object *a, const struct object *b)
{
    return processors_have(&a->processors, b->first) || processors_have(&b->processors, a->first);
}

/* Prints how many objects each level has. */
void machine_print(void);

#endif
