/* Processors by the numbers that users give them. These exit if this host has no such one, and say what it has. A cpu
 * is a core, or a hardware thread if those are counted. Cpus and packages are numbered from 0 in hwloc's order, among
 * those that mpiexec may run on. */
#ifndef TOOLS_LAUNCH_CPUS_H
#define TOOLS_LAUNCH_CPUS_H

#include "tools/launch/machine.h"
#include "tools/launch/options.h"

enum hardware_level cpus_level(const struct placement *placement);

/* Those of --cpu-set, in its order. */
struct objects cpus_listed(const struct placement *placement);

/* What the job may use here. */
struct processors cpus_usable(const struct placement *placement);
int cpus_count(const struct placement *placement, enum hardware_level level);

/* A rank file's place: CPUS, PACKAGE:CPUS or PACKAGE:CORES:THREADS, where a list may be a star. */
struct processors cpus_of_place(const struct placement *placement, const char *place);

/* A list of the system's own numbers. */
struct processors cpus_of_numbers(const char *list);

#endif
