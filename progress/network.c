/* The job's network: which one it is, and how its processes find each other on it.
 *
 * Rank 0 chooses the network and the job's secret, and publishes them before the first fence. Then every rank gets
 * a way to it and publishes its address before the second. Addresses are fetched when they are first needed.
 * In a job that needs no network itself, a process may load one later, alone, to reach another job. */
#include "progress/network.h"
#include "progress/engine.h"
#include "progress/jobs/job.h"
#include "progress/jobs/link.h"
#include "progress/loop.h"
#include "progress/network_context.h"
#include "progress/path.h"
#include "progress/settings.h"
#include "progress/start.h"
#include "support/capacity.h"
#include "support/message.h"
#include "support/system.h"
#include "transports/builtin.h"
#include "transports/contexts/plan.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

struct proposal {
    unsigned char secret[MINIMPI_SECRET_SIZE];
    char provider[sizeof paths.network.port.provider];
    uint32_t least_fit;
    char network[SETTING_TEXT_MAX]; /* a value of MINIMPI_NETWORK other than auto; sent only as far as it goes */
};

static const char *const plugins[] = {"ucx", "ofi"};

static struct minimpi_host *host;
static const struct key_value_store *kvs;
static struct proposal proposal;
static bool is_leaving; /* another thread is using the key-value store */
static bool has_secret;
static bool has_tried; /* to open the network before the first fence */

static int find_marked_address(struct minimpi_name name, void *address, size_t *size)
{
    if (name.job != host->self.job)
        return link_find_address(name, address, size);
    if (is_leaving || name.rank >= host->job_size) {
        progress_explain("it is not a running process of this job");
        return EHOSTUNREACH;
    }
    return kvs->get(name.rank, "network", address, MINIMPI_ADDRESS_MAX, size) ? 0 : EHOSTUNREACH;
}

/* A network asks when it first sends, so this is where a peer turns out to be a tenant. */
static int find_address(struct minimpi_name name, void *address, size_t *size)
{
    int error = find_marked_address(name, address, size);

    if (!error && network_context_unmark(address, size))
        meter_start(peer_find(name));
    return error;
}

static const unsigned char *find_secret(struct minimpi_name name)
{
    return name.job == host->self.job ? host->secret : link_find_secret(name);
}

static const char *describe(struct minimpi_name name)
{
    static char text[NODE_NAME_SIZE + 64];
    char node[NODE_NAME_SIZE];
    size_t size;

    if (name.job != host->self.job)
        link_describe(name, text, sizeof text);
    else if (name.rank == host->self.rank)
        snprintf(text, sizeof text, "rank %u on %s", name.rank, node_name());
    else if (paths.is_network_shared && !is_leaving && kvs->get(name.rank, "host", node, sizeof node, &size))
        snprintf(text, sizeof text, "rank %u on %.*s", name.rank, (int)size, node);
    else
        snprintf(text, sizeof text, "rank %u", name.rank);
    return text;
}

static void lose(struct minimpi_name name, const char *cause)
{
    if (name.job == host->self.job)
        host->fail("%s", cause);
    else
        link_lose(name, cause);
}

/* Half of what the node has left, shared among its ranks, and no more than the kernel lets this user lock. */
static uint64_t default_registered_max(void)
{
    uint64_t share = capacity_left() / 2 / host->local_size;
    struct rlimit limit;

    if (geteuid() != 0 && getrlimit(RLIMIT_MEMLOCK, &limit) == 0)
        return MIN(share, limit.rlim_cur);
    return share;
}

static bool has_network_device(void)
{
    return has_rdma_device() || adapter_survey().sharing;
}

/* Returns the plugin that suits a device best, and may leave it open; or NULL, with each one's excuse in `tried`. */
static const char *choose_plugin(char *tried, size_t size)
{
    const char *best = NULL;

    host->least_fit = MINIMPI_FIT_DEVICE;
    for (size_t i = 0; i < COUNT_OF(plugins); i++) {
        if (!network_context_open(plugins[i])) {
            snprintf(tried + strlen(tried), size - strlen(tried), "; %s", progress_problem());
            continue;
        }
        if (paths.network.port.fit == MINIMPI_FIT_NATIVE || (!best && i + 1 == COUNT_OF(plugins)))
            return plugins[i];
        best = best ? best : plugins[i];
        path_close(&paths.network);
    }
    return best;
}

/* NULL if the device's contexts are all taken. Where there is no device, no library is loaded. */
static const char *choose_network(void)
{
    char tried[900] = "";
    const char *plugin = has_network_device() ? choose_plugin(tried, sizeof tried) : NULL;

    if (*tried && network_context_is_lacking())
        return NULL;
    if (plugin)
        return plugin;
    if (*tried)
        message_print("falling back to TCP, since the network device on %s cannot be used (MINIMPI_NETWORK=tcp hides "
                      "this)%s",
                      node_name(), tried);
    host->least_fit = MINIMPI_FIT_FALLBACK;
    return builtin_network.name;
}

static bool is_automatic(void)
{
    return strcmp(settings.network, "auto") == 0;
}

void network_init(struct minimpi_host *job_host, const struct key_value_store *job_kvs)
{
    host = job_host;
    kvs = job_kvs;
    is_leaving = has_secret = has_tried = paths.is_network_shared = false;
    host->find_address = find_address;
    host->find_secret = find_secret;
    host->describe = describe;
    host->lose = lose;
    host->silence_max = settings.silence_milliseconds * MILLISECOND;
    network_context_init(host, kvs);
}

static void limit_registration(void)
{
    host->registered_max =
        settings.max_registered == SETTING_UNSET ? default_registered_max() : settings.max_registered;
}

/* Makes the secret, and settles on the network: the one named, or else the setting's, or else the best. */
static bool make_proposal(const char *name)
{
    if (!has_secret && !progress_random(host->secret, sizeof host->secret))
        return false;
    has_secret = true;
    host->least_fit = MINIMPI_FIT_FALLBACK;
    if (!name || !*name)
        name = is_automatic() ? choose_network() : settings.network;
    if (!name)
        return false;
    proposal = (struct proposal){.least_fit = host->least_fit};
    memcpy(proposal.secret, host->secret, sizeof proposal.secret);
    snprintf(proposal.network, sizeof proposal.network, "%s", name);
    return true;
}

/* A plugin explains each provider that fails, also if it then opens another. */
static bool open_and_confess(const char *name)
{
    progress_explain("%s", "");
    if (!network_context_open(name))
        return false;
    if (*progress_problem() && paths.network.port.fit <= MINIMPI_FIT_SOCKETS)
        message_print("falling back to TCP (%s), since %s", paths.network.port.device, progress_problem());
    return true;
}

/* Which of a device's providers works shows only in opening it. */
static bool publish_proposal(void)
{
    if (!make_proposal(NULL))
        return false;
    has_tried = !is_automatic() && has_network_device();
    if (has_tried)
        open_and_confess(proposal.network);
    if (paths.network.transport)
        memcpy(proposal.provider, paths.network.port.provider, sizeof proposal.provider);
    host->provider = proposal.provider;
    return kvs->put("proposal", &proposal, offsetof(struct proposal, network) + strlen(proposal.network));
}

bool network_propose(void)
{
    paths.is_network_shared = true;
    limit_registration();
    if (!network_context_announce())
        return false;
    return host->self.rank != 0 || publish_proposal();
}

static bool accept_proposal(void)
{
    size_t size;

    proposal = (struct proposal){0};
    if (!kvs->get(0, "proposal", &proposal, sizeof proposal - 1, &size))
        return false;
    if (!is_automatic() && strcmp(settings.network, proposal.network) != 0) {
        progress_explain("MINIMPI_NETWORK is %s here, but rank 0 uses %s; give all ranks the same network",
                         settings.network, proposal.network);
        return false;
    }
    memcpy(host->secret, proposal.secret, sizeof host->secret);
    host->provider = proposal.provider;
    host->least_fit = proposal.least_fit;
    return true;
}

bool network_join(void)
{
    const struct minimpi_port *port = &paths.network.port;
    const char *node = node_name();

    if (host->self.rank != 0 && !accept_proposal())
        return false;

    bool has_way = network_context_settle(proposal.network, has_tried);
    if (!has_way && host->least_fit >= MINIMPI_FIT_DEVICE)
        progress_explain("%s; rank 0 has a device, and MINIMPI_NETWORK=tcp does without", progress_problem());
    return network_context_fence(has_way && kvs->put("network", port->address, port->address_size) &&
                                 kvs->put("host", node, strlen(node)));
}

void network_label(char *label, size_t size)
{
    const char *name = paths.network.transport ? proposal.network : is_automatic() ? "" : settings.network;
    const char *folder_end = strrchr(name, '/'), *file = folder_end ? folder_end + 1 : name;

    memset(label, 0, size);
    memcpy(label, file, strnlen(file, size - 1));
}

const unsigned char *network_secret(void)
{
    return host->secret;
}

void network_watch(void)
{
    /* Unless the engine started with a descriptor by which peers wake it, it always has something to watch. */
    if (!paths.is_network_shared || paths.network.port.urgent_descriptor < 0)
        progress_work_begin();
    loop_note_news(); /* a thread that sleeps already must add the network's descriptor */
}

/* The ranks of a job do not agree here, so only one that has no others is free to choose its provider. */
static bool open_alone(const char *name)
{
    host->provider = host->job_size == 1 ? NULL : "";
    return make_proposal(name) && (paths.network.transport || open_and_confess(proposal.network));
}

static bool is_our_network(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(plugins); i++)
        if (strcmp(name, plugins[i]) == 0)
            return true;
    return strcmp(name, builtin_network.name) == 0;
}

bool network_load(const char *label)
{
    char own[CONTACT_NETWORK_MAX];

    network_label(own, sizeof own);
    /* Another job may choose among our networks, but never names a file to load. */
    bool is_ours = !*own && is_our_network(label);
    if (*label && !is_ours && strcmp(label, own) != 0) {
        progress_explain("the other job uses the network %s, and this one %s; give both the same MINIMPI_NETWORK",
                         label, *own ? own : "auto");
        return false;
    }
    if (paths.network.transport)
        return true;
    limit_registration();
    if (!network_context_claim(open_alone, is_ours ? label : NULL, proposal.network))
        return false;
    engine_refresh();
    network_watch();
    return true;
}

void network_refuse_newcomers(void)
{
    is_leaving = true;
}
