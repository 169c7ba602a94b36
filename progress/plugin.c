#include "progress/plugin.h"

#include "progress/path.h"
#include "progress/start.h"
#include "support/descriptor.h"
#include "transports/builtin.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Our plugins are beside the library, wherever that has been moved, or in the build tree. A program that holds the
 * static library has none beside it, and leaves the search to the loader. */
static bool find_plugin(const char *name, char path[PATH_MAX])
{
    static const char anchor;
    char library[PATH_MAX];
    Dl_info self;

    if (!dladdr(&anchor, &self) || !realpath(self.dli_fname, library))
        snprintf(library, sizeof library, "./");
    int length = (int)(strrchr(library, '/') - library);

    snprintf(path, PATH_MAX, "%.*s/minimpi/minimpi-%s.so", length, library, name);
    if (access(path, F_OK) == 0)
        return true;
    progress_explain("there is no %s; build minimpi with -D%s=enabled%s", path, name,
                     strstr(library, "/libmpi_abi.so") ? "" : " and add LIBDIR/minimpi to LD_LIBRARY_PATH");
    snprintf(path, PATH_MAX, "%.*s/../transports/%s/minimpi-%s.so", length, library, name, name);
    if (access(path, F_OK) == 0)
        return true;
    snprintf(path, PATH_MAX, "minimpi-%s.so", name);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE) != NULL;
}

static const struct minimpi_transport *load(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    const struct minimpi_transport *transport = library ? dlsym(library, "minimpi_transport_plugin") : NULL;

    if (!transport) {
        progress_explain("%s", dlerror());
    } else if (transport->version != MINIMPI_TRANSPORT_VERSION) {
        progress_explain("%s was built for version %u of the transport contract, and this library has version %d", path,
                         transport->version, MINIMPI_TRANSPORT_VERSION);
        transport = NULL;
    }
    return transport;
}

const struct minimpi_transport *plugin_open(const char *name, const struct minimpi_host *host,
                                            struct minimpi_port *port)
{
    const struct minimpi_transport *transport = NULL;
    char path[PATH_MAX];

    *port = PORT_CLOSED;
    if (strchr(name, '/'))
        transport = load(name);
    else if (strcmp(name, builtin_network.name) == 0)
        transport = &builtin_network;
    else if (find_plugin(name, path))
        transport = load(path);
    if (transport && SPARING_STANDARD_DESCRIPTORS(transport->open(host, port)) != 0)
        transport = NULL;
    if (!transport)
        progress_explain("cannot use the network %s: %s", name, progress_problem());
    return transport;
}
