/* Deals ranks to the slots of a list of hosts. When the slots are full, it fills them again. */
#ifndef TOOLS_LAUNCH_DEALING_H
#define TOOLS_LAUNCH_DEALING_H

#include "tools/launch/options.h"

/* Returns each rank's host, and adds to the hosts' counts of ranks. With `shares_slots`, the ranks that they have
 * already take up slots. Exits if there are too many for the hosts' limits. */
struct host **deal_ranks(const struct hosts *hosts, const struct placement *placement, int ranks, bool shares_slots);

#endif
