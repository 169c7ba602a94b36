/* The open transports: the node's, and perhaps a network. */
#ifndef PROGRESS_PATH_H
#define PROGRESS_PATH_H

#include "support/compiler.h"

#include <minimpi/transport.h>

/* What a transport's open() starts from. */
#define PORT_CLOSED ((struct minimpi_port){.descriptor = -1, .urgent_descriptor = -1, .reminder_descriptor = -1})

/* An open transport. */
struct path {
    const struct minimpi_transport *transport; /* NULL while it is not open */
    struct minimpi_port port;
};

static inline void path_close(struct path *path)
{
    if (path->transport)
        path->transport->close(path->port.instance);
    path->transport = NULL;
}

struct paths {
    struct path local, network;
    bool is_network_shared; /* the job's processes opened it together, to reach each other */
};

extern INTERNAL struct paths paths;

#endif
