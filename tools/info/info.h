/* minimpi-info: what this build is and how it sees this machine. */
#ifndef TOOLS_INFO_INFO_H
#define TOOLS_INFO_INFO_H

#include "support/hardware.h"
#include "transports/contexts/plan.h"

#include <glob.h>

struct network {
    const char *name;
    bool is_built;
    char device[64];   /* that it would use, if it is usable */
    char problem[512]; /* empty if it is */
    struct budget budget;
    struct seat *seats; /* the plan, or NULL if there is no context */
};

struct facts {
    const char *const *launcher_protocols; /* ends with NULL */
    bool has_cross_memory;
    int allowed_processors;
    int counts[HARDWARE_LEVELS];
    const char *problem; /* why the counts are all zero, or NULL */
    glob_t devices;      /* the folders of RDMA devices in sysfs */
    struct adapter adapter;
    uint32_t ranks; /* on this node, for the plans */
    struct network networks[4];
    size_t network_count;
};

/* Opens each network for a moment. The settings must have been loaded. With 0 ranks it plans for one on each core. */
void facts_find(struct facts *facts, uint32_t ranks);

void print_text(const struct facts *facts);
void print_json(const struct facts *facts);

/* Exits with 1 if it will not run. */
_Noreturn void examine_program(const char *name);

#endif
