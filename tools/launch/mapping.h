/* Open MPI's three steps on one host. Ranks are mapped to regions, which are the objects of --map-by or else the whole
 * host; each is bound within or around its region; and then they are numbered. */
#ifndef TOOLS_LAUNCH_MAPPING_H
#define TOOLS_LAUNCH_MAPPING_H

#include "tools/launch/options.h"

/* For BIND_LEVEL, and for BIND_SHARES with the level of cpus. The masks start empty. Exits if the placement cannot be
 * met. */
void mapping_bind(const struct placement *placement, int ranks, struct processors masks[]);

#endif
