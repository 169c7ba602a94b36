/* A device with $SCARCE_CONTEXTS contexts on each host, which says nothing of that until it refuses one too many. It is
 * the network in $SCARCE_PLUGIN otherwise. A context is a socket's name, which all jobs of a host compete for. */
#include <dlfcn.h>
#include <errno.h>
#include <minimpi/transport.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static const struct minimpi_transport *network;
static int context = -1;

static bool take_context(long count)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    context = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    for (long i = 0; i < count; i++) {
        snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "scarce-%ld", i);
        if (bind(context, (struct sockaddr *)&address, sizeof address) == 0)
            return true;
    }
    close(context);
    return false;
}

static int open_transport(const struct minimpi_host *host, struct minimpi_port *port)
{
    const char *count = getenv("SCARCE_CONTEXTS"), *path = getenv("SCARCE_PLUGIN");
    void *library = count && path ? dlopen(path, RTLD_NOW) : NULL;

    if (!library) {
        host->explain("SCARCE_CONTEXTS and SCARCE_PLUGIN must be set");
        return ENOENT;
    }
    if (!take_context(strtol(count, NULL, 10))) {
        host->explain("all %s contexts of the scarce device are taken", count);
        return EINVAL;
    }
    network = dlsym(library, "minimpi_transport_plugin");

    int error = network->open(host, port);
    port->has_rdma = false;
    port->atomic_sizes = 0;
    port->serves_tenants &= !getenv("SCARCE_NO_RELAY");
    return error;
}

static void close_transport(void *instance)
{
    network->close(instance);
    close(context);
}

static int connect_peer(void *instance, struct minimpi_name name, void *peer, void **endpoint)
{
    return network->connect(instance, name, peer, endpoint);
}

static void disconnect(void *endpoint)
{
    network->disconnect(endpoint);
}

static enum minimpi_result send_frame(void *endpoint, const struct minimpi_frame *frame)
{
    return network->send(endpoint, frame);
}

static unsigned poll_network(void *instance)
{
    return network->poll(instance);
}

static bool arm(void *instance)
{
    return network->arm(instance);
}

static void disarm(void *instance)
{
    network->disarm(instance);
}

const struct minimpi_transport minimpi_transport_plugin = {
    .version = MINIMPI_TRANSPORT_VERSION,
    .name = "scarce",
    .open = open_transport,
    .close = close_transport,
    .connect = connect_peer,
    .disconnect = disconnect,
    .send = send_frame,
    .poll = poll_network,
    .arm = arm,
    .disarm = disarm,
};
