#ifndef TRANSPORTS_UCX_CONNECTION_H
#define TRANSPORTS_UCX_CONNECTION_H

#include "transports/ucx/ucx.h"

void connections_close(struct ucx *ucx);

/* Starts to connect if this is the first use. NULL means that the peer is lost, cannot be reached yet, or has no
 * address, as when the job is ending; if it is not, net_suspect() ends it. */
ucp_ep_h endpoint_handle(struct endpoint *endpoint);

void endpoint_disconnect(void *argument);

#endif
