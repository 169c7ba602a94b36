/* Alone in its file, so that the linker leaves it out of a plugin that has its own. */
#include "transports/net/net.h"

const bool net_is_rma_forced = false;
