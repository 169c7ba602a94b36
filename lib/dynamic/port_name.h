/* Port names: "minimpi2+ADDRESS+ADDRESS-TCP_PORT-HOST-TOKEN-SECRET", which is a listener's address written out. The
 * secret comes last, so that a name that was cut short is seen to be, and so that messages can leave it out. */
#ifndef LIB_DYNAMIC_PORT_NAME_H
#define LIB_DYNAMIC_PORT_NAME_H

#include "progress/jobs/control_connection.h"

#include <mpi.h>

void port_name_format(const struct listener_address *address, char name[MPI_MAX_PORT_NAME]);

/* Ignores blanks around the name, and a byte-order mark. Returns an error code. */
int port_name_parse(const char *name, struct listener_address *address);

#endif
