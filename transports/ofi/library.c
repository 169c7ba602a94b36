/* Loads libfabric. It and the libraries behind it read their variables as they load, so it cannot simply be linked. */
#include "transports/ofi/library.h"
#include "support/clock.h"
#include "transports/ofi/pools.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct libfabric libfabric;

static const char *const defaults[][2] = {
    /* The PSM libraries would take over signals, bind the process to a core, and listen on a port. */
    {"IPATH_NO_BACKTRACE", "1"},
    {"HFI_NO_BACKTRACE", "1"},
    {"IPATH_NO_CPUAFFINITY", "1"},
    {"HFI_NO_CPUAFFINITY", "1"},
    {"FI_PSM_NAME_SERVER", "0"},
    {"FI_PSM2_NAME_SERVER", "0"},
    {"FI_PSM3_NAME_SERVER", "0"},
    /* libfabric would ask for several endpoints a process, which keeps ranks from sharing a hardware context. */
    {"PSM2_MULTI_EP", "0"},
    /* EFA's own shared memory would never be used, and keeps it from offering a descriptor. */
    {"FI_EFA_ENABLE_SHM_TRANSFER", "0"},
};

/* Until libfabric 1.18 the TCP provider that we prefer was called net. What the user says of tcp holds for it too. */
static const char *const synonyms[][2] = {
    {"FI_NET_IFACE", "FI_TCP_IFACE"},
    {"FI_NET_PORT_LOW_RANGE", "FI_TCP_PORT_LOW_RANGE"},
    {"FI_NET_PORT_HIGH_RANGE", "FI_TCP_PORT_HIGH_RANGE"},
};

/* PSM shares its contexts among the processes that it is told of. Hydra tells it of all the node's ranks, also of those
 * that will open nothing. */
static void plan_sharing(const struct net *net)
{
    variables_set("MPI_LOCALNRANKS", "%u", net->host->owners);
    variables_set("MPI_LOCALRANKID", "%u", net->host->owner_index);
    variables_default_number("PSM_SHAREDCONTEXTS_MAX", net->host->contexts);
    variables_default_number("PSM2_MAX_CONTEXTS_PER_JOB", net->host->contexts);
}

/* Slurm names the virtual network of this job step first, and then, where it has one, that of all the job's steps. cxi
 * takes the first, on which jobs could not meet. */
static void share_virtual_network(void)
{
    const char *networks = getenv("SLINGSHOT_VNIS"), *comma = networks ? strchr(networks, ',') : NULL;

    if (comma && comma[1])
        variables_set("SLINGSHOT_VNIS", "%s", comma + 1);
}

static void set_variables(const struct net *net)
{
    uint64_t silence_seconds = MIN(round_up(net->host->silence_max, SECOND) / SECOND, INT_MAX);
    static const char *const uuids[] = {"FI_PSM_UUID", "FI_PSM2_UUID", "FI_PSM3_UUID", "FI_OPX_UUID"};

    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        variables_default(defaults[i][0], "%s", defaults[i][1]);
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        const char *value = getenv(synonyms[i][1]);

        if (value)
            variables_default(synonyms[i][0], "%s", value);
    }
    pools_set_variables(net);
    /* Over TCP, rxm then sends a packet in one step. It ignores this elsewhere. */
    variables_default_number("FI_OFI_RXM_EAGER_LIMIT", NET_HEAD_MAX + SOCKET_PAYLOAD_MAX);
    /* PSM aborts if a peer is stopped for the 5 or 10 s that it waits for a first answer. Zero is for ever there too.
     */
    variables_default_number("FI_PSM2_CONN_TIMEOUT", silence_seconds);
    variables_default_number("FI_PSM3_CONN_TIMEOUT", silence_seconds);
    if (net->host->owners)
        plan_sharing(net);

    /* PSM and opx talk only within one UUID. With one for each user, jobs can meet; their secrets keep them apart. */
    for (size_t i = 0; i < COUNT_OF(uuids); i++)
        variables_default(uuids[i], "6d696e69-6d70-6900-0000-0000%08x", (unsigned)getuid());
    share_virtual_network();
}

int library_load(struct net *net)
{
    set_variables(net);
    TRY(net_publish_variables(net));

    void *library = dlopen("libfabric.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library && net_find_symbol(library, "fi_version", &libfabric.version) &&
        net_find_symbol(library, "fi_getinfo", &libfabric.getinfo) &&
        net_find_symbol(library, "fi_dupinfo", &libfabric.dupinfo) &&
        net_find_symbol(library, "fi_freeinfo", &libfabric.freeinfo) &&
        net_find_symbol(library, "fi_fabric", &libfabric.fabric) &&
        net_find_symbol(library, "fi_strerror", &libfabric.strerror))
        return 0;
    net->host->explain("cannot load libfabric: %s; install it, or add its folder to LD_LIBRARY_PATH", dlerror());
    return ENOENT;
}

int library_check(const struct net *net, long result, const char *call)
{
    if (result >= 0)
        return 0;
    net->host->explain("%s failed on %s: %s; FI_LOG_LEVEL=warn shows more, and FI_PROVIDER chooses another provider",
                       call, net->port->device, libfabric.strerror((int)-result));
    return -result < FI_ERRNO_OFFSET ? (int)-result : EIO;
}
