/* Where in the machine each of the node's ranks was bound when it joined the job. */
#ifndef PROGRESS_LOCALITY_H
#define PROGRESS_LOCALITY_H

#include "progress/peer.h"

enum { LOCALITY_LEVELS = 3 };

/* The package, NUMA node and third-level cache that hold all of a rank's processors, or -1 where no one does. */
struct locality {
    int16_t holders[LOCALITY_LEVELS];
};

/* The first process to call this asks hwloc for all, so all get the same answers. It may wait, but only for what other
 * processes do inside the library. */
void localities_find(void);

/* After localities_find(), for a process of this job and node. */
struct locality locality_of(const struct peer *peer);

/* ---- For this layer only ---- */

void localities_open(const struct minimpi_host *job_host);

#endif
