/* The machine's topology, from hwloc. The library is loaded by hardware_open(), so a process that never asks does not
 * pay for it. Opening takes milliseconds: ask all that you need, then close. */
#ifndef SUPPORT_HARDWARE_H
#define SUPPORT_HARDWARE_H

#include "support/system.h"

#include <stdbool.h>

/* From the largest to the smallest, on most machines. */
enum hardware_level {
    HARDWARE_MACHINE,
    HARDWARE_PACKAGE,
    HARDWARE_NUMA_NODE,
    HARDWARE_L3_CACHE,
    HARDWARE_L2_CACHE,
    HARDWARE_L1_CACHE,
    HARDWARE_CORE,
    HARDWARE_THREAD,
    HARDWARE_LEVELS
};

/* hwloc's name for a level: "Machine", "Package", "NUMANode", "L3Cache", "L2Cache", "L1Cache", "Core" or "PU". */
const char *hardware_level_name(enum hardware_level level);

/* Accepts those names in any case, with or without "hwloc://" in front, and aliases such as "socket" and "l3". */
bool hardware_level_find(const char *name, enum hardware_level *level);

struct hardware;

/* Returns NULL if hwloc is missing or fails; `*problem` is then a constant text that says so. */
struct hardware *hardware_open(const char **problem);
void hardware_close(struct hardware *hardware);

/* How many objects a level has; 0 if this machine has no such level. */
int hardware_count(const struct hardware *hardware, enum hardware_level level);

/* Those of some processors that one object holds, and how many they are. An object's index means the same in all the
 * processes of a node. */
int hardware_processors(const struct hardware *hardware, enum hardware_level level, int index,
                        const struct processors *among, struct processors *held);

/* The index of the object that holds every processor this process may run on, or -1 if no one object does. */
int hardware_holder(const struct hardware *hardware, enum hardware_level level);

/* The same for any processors. */
int hardware_holder_of(const struct hardware *hardware, enum hardware_level level, const struct processors *processors);

/* An adapter, by its name in sysfs or by its place on the PCI bus. */
struct hardware_device {
    char name[64];
    bool has_pci;
    unsigned pci_domain, pci_bus, pci_device, pci_function;
};

/* Like hardware_open(), but it finds the adapters too, which takes several times as long. */
struct hardware *hardware_open_with_devices(const char **problem);

/* How many processors the smallest part of the machine has that holds an adapter and these processors. INT_MAX for an
 * adapter that it does not know. */
int hardware_distance(const struct hardware *hardware, const struct hardware_device *device,
                      const struct processors *from);

/* The first processor that this process may run on, or -1 if it may run on all. */
int hardware_bound_processor(void);

/* A processor's index at HARDWARE_THREAD, which follows the topology as its number does not. 0 if there is none. */
int hardware_place(const struct hardware *hardware, int processor);

#endif
