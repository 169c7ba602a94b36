/* A plugin that was built for the next version of the contract. */
#include <minimpi/transport.h>

const struct minimpi_transport minimpi_transport_plugin = {.version = MINIMPI_TRANSPORT_VERSION + 1, .name = "future"};
