/* The hosts that a batch system has given to the job in which mpiexec runs. */
#ifndef TOOLS_LAUNCH_ALLOCATION_H
#define TOOLS_LAUNCH_ALLOCATION_H

#include "tools/launch/hosts.h"
#include "tools/launch/numbers.h"

/* Asks only that system, or any if it is NULL. There are none outside a batch job, and none for a rank that runs
 * mpiexec, which means its own node. Exits if the system's variables make no sense. */
struct hosts allocation_find(const char *system);

/* Whether Slurm says that it has given several nodes, perhaps without saying which. */
bool allocation_spans_slurm_nodes(void);

bool allocation_knows(const char *system);

/* Appends the numbers of a text such as Slurm's "4(x2),3". */
bool slurm_counts_parse(const char *text, struct numbers *counts);

#endif
