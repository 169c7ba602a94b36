/* Makes a plugin treat TCP as it would an RDMA device. */
#include "transports/net/net.h"

const bool net_is_rma_forced = true;
