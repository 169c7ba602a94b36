/* The hints of a communicator. */
#ifndef LIB_COMM_HINTS_H
#define LIB_COMM_HINTS_H

#include "lib/comm/comm.h"
#include "lib/core/info.h"

/* Keeps those of the keys that mean something for a communicator and have a valid value. `info` may be NULL. */
int comm_take_hints(struct comm *comm, const struct info *info);

#endif
