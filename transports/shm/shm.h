/* The transport between the processes of one node. */
#ifndef TRANSPORTS_SHM_SHM_H
#define TRANSPORTS_SHM_SHM_H

#include <minimpi/transport.h>

extern const struct minimpi_transport shm_transport;

#endif
