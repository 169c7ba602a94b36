#ifndef TRANSPORTS_OFI_ADDRESS_H
#define TRANSPORTS_OFI_ADDRESS_H

#include "transports/ofi/ofi.h"

int address_publish(struct net *net);
bool address_resolve_first(struct endpoint *endpoint);

/* Puts a peer into the address vector at the first use. After false, the job is closing or the peer is lost. */
static inline bool address_resolve(struct endpoint *endpoint)
{
    return LIKELY(!endpoint->base.is_lost) && (LIKELY(endpoint->has_address) || address_resolve_first(endpoint));
}

/* Frees an endpoint, and its address, if it is disconnected and the provider has nothing of it left. */
void endpoint_free_if_unused(struct endpoint *endpoint);

#endif
