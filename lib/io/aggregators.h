/* The ranks that touch the file in an exchange. Each rank works them out by itself, from the launcher's placement. */
#ifndef LIB_IO_AGGREGATORS_H
#define LIB_IO_AGGREGATORS_H

#include "lib/comm/comm.h"

struct aggregators {
    int *ranks; /* NULL until they are needed */
    int count;
    int own_index; /* negative if this rank is none */
};

/* Does nothing if they are chosen already. `wanted` is 0 for the default. Returns an error code. */
int aggregators_choose(struct aggregators *aggregators, const struct comm *comm, int wanted);

void aggregators_clear(struct aggregators *aggregators);

#endif
