/* What libfabric pins and caches for itself. */
#ifndef TRANSPORTS_OFI_POOLS_H
#define TRANSPORTS_OFI_POOLS_H

#include "transports/ofi/library.h"

/* rxm pins its buffers 1,024 at a time, once for sending and once for receiving, so only small ones fit under the usual
 * limit on locked memory. All processes must have the same size. */
enum { RXM_BUFFER = 2 << 10 };

/* Before the library is loaded, and so before the provider is known. */
void pools_set_variables(const struct net *net);

/* Once it is known: opens `regions`. */
int pools_reserve(struct net *net);

/* Whether rxm's completion queue has room for the sends to only some of the job's ranks. */
bool pools_are_short(const struct net *net);

#endif
