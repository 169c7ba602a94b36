/* How many ranks each program has, and which host each rank runs on. Where that takes a topology, all hosts are taken
 * to be like this one. */
#ifndef TOOLS_LAUNCH_LAYOUT_H
#define TOOLS_LAUNCH_LAYOUT_H

#include "tools/launch/options.h"

struct layout {
    struct hosts offered; /* what the job could use, for --display-allocation */
    struct hosts hosts;   /* those that have ranks, in the order of their first; `slots` is how many they have */
    struct numbers map;   /* for each rank, an index into that */
    bool has_hosts;       /* else nothing has named any, and the one above is this machine */
    bool is_allocated;    /* they are a batch system's, and no option has chosen among them */
    bool has_size;        /* else a cluster launcher may choose it */
    int ranks_per_host;   /* or 0 */
};

/* Sets the programs' ranks, the job's size and a rank file's places. Exits if the ranks do not fit. */
struct layout layout_make(struct options *options);

bool layout_is_here(const struct layout *layout);

#endif
