#ifndef TRANSPORTS_UCX_POOLS_H
#define TRANSPORTS_UCX_POOLS_H

#include "transports/ucx/ucx.h"

/* Once the device is known, and before the worker is made: sizes what UCX pins for itself, and opens `regions`. */
int pools_plan(struct net *net);

#endif
