/* The network that is part of the library, since it needs no other. */
#ifndef TRANSPORTS_BUILTIN_H
#define TRANSPORTS_BUILTIN_H

#include <minimpi/transport.h>

extern const struct minimpi_transport builtin_network;

#endif
