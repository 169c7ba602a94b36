/* Under a cluster launcher, each rank starts as `mpiexec --as-rank LAUNCHER` with the options that concern it. That
 * finds the rank's program, sets its variables, binds it and becomes it. So options mean the same on one host and under
 * any launcher, which has only to put the right number of ranks on each host. */
#ifndef TOOLS_LAUNCH_SEAT_H
#define TOOLS_LAUNCH_SEAT_H

#include "tools/launch/options.h"

/* Launchers look for their own options and colons even among a program's arguments. So after LAUNCHER, a word that
 * starts with a dash, a colon or this character has one more of it in front. */
#define SEAT_ESCAPE '+'

/* Where a rank is in its job. The sizes are 0 if a launcher does not tell. */
struct seat {
    int rank, size;
    int local_rank, local_size;
    int host_index;
};

/* If the rank's output is to be changed or its status printed, this stays as its parent. */
_Noreturn void seat_take(struct options *options);

#endif
