#ifndef TRANSPORTS_UCX_DEVICE_H
#define TRANSPORTS_UCX_DEVICE_H

#include "transports/ucx/ucx.h"

/* What depends on the kind of device. */
struct tuning {
    uint32_t payload_max, payload_step;
    uint32_t zero_copy_from; /* payloads of this size are sent from where they are */
    unsigned buffers, buffers_per_peer;
    unsigned in_flight_per_peer; /* beyond this, frames wait and so share packets */
};

/* Sets `expects_crowd`, and UCX_NET_DEVICES unless the user has: to the adapters that this rank is to use, which also
 * keeps UCX from listening on TCP, or where there are only sockets to those that lead somewhere. Returns whether the
 * context must be opened again for that. */
bool device_refine_context(struct ucx *ucx);

/* Looks at what the context has found, and sets `tuning`, `has_rma`, and the port's `fit` and `device`. */
int device_choose(struct net *net);

#endif
