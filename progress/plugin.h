/* Transports in shared libraries of their own. */
#ifndef PROGRESS_PLUGIN_H
#define PROGRESS_PLUGIN_H

#include <minimpi/transport.h>

/* Loads and opens a network of ours by its name, or any by its path, and puts the environment back as it was. Returns
 * NULL after progress_explain(). */
const struct minimpi_transport *plugin_open(const char *name, const struct minimpi_host *host,
                                            struct minimpi_port *port);

#endif
