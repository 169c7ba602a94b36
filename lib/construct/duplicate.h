#ifndef LIB_CONSTRUCT_DUPLICATE_H
#define LIB_CONSTRUCT_DUPLICATE_H

#include "lib/comm/comm.h"

/* Collective: a private communicator over the same groups, with no attributes or topology. The user has
 * no handle to it. */
int comm_clone(struct comm *comm, struct comm **clone);

#endif
