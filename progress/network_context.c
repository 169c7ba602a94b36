/* At the start of a job, a node's ranks all work out one plan from what its first rank has seen before anyone opened
 * the network. Each has a relay socket until it knows that it will be no owner, so a tenant learns from its owner's
 * relay socket whether the plan has worked. A process that comes later, alone, claims a network context by opening one
 * of as many relay sockets as the budget allows. Either way, a rank that gets no context becomes the tenant of one that
 * has. */
#include "progress/network_context.h"

#include "progress/loop.h"
#include "progress/path.h"
#include "progress/plugin.h"
#include "progress/settings.h"
#include "progress/start.h"
#include "progress/watch.h"
#include "support/descriptor.h"
#include "support/hardware.h"
#include "support/message.h"
#include "support/system.h"
#include "transports/contexts/plan.h"
#include "transports/contexts/relay.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* A claim is tried again, a millisecond later, if the ranks that held all the relay sockets have given them up
 * meanwhile. */
enum { CLAIMS_MAX = 1000 };

_Static_assert((int)RELAY_NETWORK_MAX == (int)SETTING_TEXT_MAX, "a lease names the network as the setting does");

/* What a rank tells the others on its node. */
struct announcement {
    uint64_t relay_socket;
    int32_t processor; /* the first that it is bound to, or -1 */
    uint32_t limit;    /* this and the adapter count only from the first rank */
    struct adapter adapter;
};

static struct minimpi_host *host;
static const struct key_value_store *kvs;
static struct announcement first; /* by which the budget is found */
static bool is_late, is_lacking, is_tenant, has_no_owner;
static struct lease *lease; /* that this process gives, or has been given */
static int relay_socket = -1, attention = -1;
static struct watch tenants_watch;

void network_context_init(struct minimpi_host *job_host, const struct key_value_store *job_kvs)
{
    host = job_host;
    kvs = job_kvs;
    is_late = is_lacking = is_tenant = has_no_owner = false;
    watch_init(&tenants_watch, NULL);
}

static bool begin(bool surveys)
{
    meters_open();
    first.limit = (uint32_t)MIN(settings.max_network_contexts, NETWORK_CONTEXTS_UNLIMITED);
    first.adapter = surveys ? adapter_survey() : (struct adapter){0};
    if (!lease && !(lease = calloc(1, sizeof *lease)))
        progress_explain("out of memory");
    return lease != NULL;
}

static struct budget budget_for(const char *network)
{
    return plan_budget(first.limit, adapter_serves(&first.adapter, network) ? &first.adapter : NULL);
}

const char *node_name(void)
{
    static char name[NODE_NAME_SIZE] = "?";

    gethostname(name, sizeof name - 1);
    return name;
}

/* ---- Owners ---- */

/* Looks again, since other jobs come and go. */
static bool check_lack(const char *network)
{
    struct adapter now = adapter_serves(&first.adapter, network) ? adapter_survey() : (struct adapter){0};

    is_lacking = now.sharing && (!now.free || !first.adapter.free);
    if (!is_lacking)
        return false;
    progress_explain("no network context is free on %s: %s has %u, and other processes hold them all; end those (see "
                     "fuser -v /dev/hfi1* /dev/ipath*), run them with a lower MINIMPI_MAX_CONTEXTS, or set "
                     "MINIMPI_NETWORK=ucx",
                     node_name(), now.name, now.contexts);
    return true;
}

/* An address ends in a byte that says whether it is a tenant's. */
bool network_context_unmark(unsigned char *address, size_t *size)
{
    if (*size == 0)
        return false;

    bool is_marked = address[--*size];
    address[*size] = 0;
    return is_marked;
}

bool network_context_open(const char *network)
{
    struct minimpi_port *port = &paths.network.port;
    struct budget budget = budget_for(network);

    host->owners = is_late ? 1 : plan_owner_count(budget, host->local_size);
    host->contexts = MIN(budget.contexts, host->owners);
    /* PSM would print pages of complaints. A context that is to be shared is not free, and still serves. */
    if (host->contexts == host->owners && check_lack(network))
        return false;
    paths.network.transport = plugin_open(network, owner_prepare(host), port);
    if (!paths.network.transport) {
        check_lack(network);
        return false;
    }
    if (port->address_size < MINIMPI_ADDRESS_MAX && (port->serves_tenants || budget.contexts >= host->local_size)) {
        port->address[port->address_size++] = false;
        return true;
    }
    progress_explain("cannot use the network %s: %s", network,
                     port->address_size < MINIMPI_ADDRESS_MAX
                         ? "it cannot relay, so it needs a context for each rank; raise MINIMPI_MAX_CONTEXTS"
                         : "its address is too long");
    path_close(&paths.network);
    return false;
}

bool network_context_is_lacking(void)
{
    return is_lacking;
}

static bool serve(const char *network)
{
    if (relay_socket < 0 || !paths.network.port.serves_tenants) {
        relay_socket_close(&relay_socket);
        return true;
    }
    *lease = (struct lease){.owner = host->self.rank, .port = paths.network.port};
    memcpy(lease->secret, host->secret, sizeof lease->secret);
    snprintf(lease->network, sizeof lease->network, "%s", network);
    attention = owner_open(relay_socket, lease, paths.network.transport);
    return attention >= 0;
}

static void attend(struct watch *unused)
{
    (void)unused;
    paths.network.transport = owner_attend();
    loop_note_news(); /* the doorbell that has just been silenced was for a thread that sleeps */
}

static bool watch_tenants(void)
{
    watch_init(&tenants_watch, attend);
    return attention < 0 || watch_start(&tenants_watch, attention);
}

static void stop_serving(void)
{
    watch_stop(&tenants_watch);
    owner_close();
    relay_socket_close(&relay_socket);
    attention = -1;
}

/* ---- Tenants ---- */

static bool rent(uint64_t owner_relay_socket)
{
    static struct minimpi_host tenant_host;
    struct minimpi_port *port = &paths.network.port;

    tenant_host = *host;
    tenant_host.deliver = meter_deliver;
    paths.network.transport = tenant_open(&tenant_host, owner_relay_socket, port, lease);
    is_tenant = paths.network.transport != NULL;
    if (is_tenant)
        port->address[port->address_size - 1] = true;
    return is_tenant;
}

/* Spreads those who do this over the relay sockets that have owners. If none has, progress_problem() is to say why. */
static bool rent_from_any(uint64_t (*relay_socket_at)(uint32_t index), uint32_t count)
{
    uint64_t *found = malloc(count * sizeof *found);
    uint32_t owners = 0;

    if (!found) {
        progress_explain("out of memory");
        return false;
    }
    for (uint32_t i = 0; i < count && host->local_size > 1; i++) {
        found[owners] = relay_socket_at(i);
        owners += relay_socket_has_owner(found[owners]);
    }
    has_no_owner = owners == 0;
    if (has_no_owner && !is_lacking)
        progress_explain("no rank on %s has a network context: %s", node_name(), progress_problem());

    bool has_rented = owners > 0 && rent(found[host->local_rank % owners]);
    free(found);
    return has_rented;
}

/* ---- At the start of a job ---- */

bool network_context_announce(void)
{
    if (!begin(host->local_rank == 0))
        return false;
    if (host->local_size == 1)
        return true;
    first.processor = hardware_bound_processor();
    if (!progress_random(&first.relay_socket, sizeof first.relay_socket))
        return false;
    relay_socket = relay_socket_open(first.relay_socket);
    if (relay_socket < 0) {
        progress_explain("cannot open a Unix socket: %s; see ulimit -n", strerror(errno));
        return false;
    }
    return kvs->put("seat", &first, sizeof first);
}

static bool read_announcement(uint32_t local_rank, struct announcement *announcement)
{
    size_t size;

    return kvs->get(host->local_ranks[local_rank], "seat", announcement, sizeof *announcement, &size);
}

static uint64_t announced_relay_socket(uint32_t local_rank)
{
    struct announcement announcement;

    return read_announcement(local_rank, &announcement) ? announcement.relay_socket : 0;
}

/* Ranks that are not bound have no place, and are grouped by their numbers. */
static bool find_places(struct seat *seats)
{
    const char *ignored;
    struct hardware *hardware = first.processor < 0 ? NULL : hardware_open(&ignored);
    struct announcement other;
    bool is_read = true;

    for (uint32_t i = 0; hardware && i < host->local_size && (is_read = read_announcement(i, &other)); i++)
        seats[i].place = (uint32_t)hardware_place(hardware, other.processor);
    hardware_close(hardware);
    return is_read;
}

/* Finds this rank's owner, and if that is itself, its index among the owners. */
static bool follow_plan(uint32_t owners, uint32_t *owner)
{
    struct seat *seats = calloc(host->local_size, sizeof *seats);
    bool has_places = seats && find_places(seats);

    if (!seats)
        progress_explain("out of memory");
    if (has_places) {
        plan_make(seats, host->local_size, owners);
        *owner = seats[host->local_rank].owner;
        host->owner_index = 0;
        for (uint32_t i = 0; i < host->local_rank; i++)
            host->owner_index += seats[i].owner == i;
    }
    free(seats);
    return has_places;
}

bool network_context_settle(const char *network, bool has_tried)
{
    uint32_t owner = host->owner_index = host->local_rank;

    if (host->local_rank != 0 && !read_announcement(0, &first))
        return false;

    uint32_t owners = plan_owner_count(budget_for(network), host->local_size);
    if (owners > 0 && owners < host->local_size && !follow_plan(owners, &owner))
        return false;
    if (owner == host->local_rank && (paths.network.transport || (!has_tried && network_context_open(network))))
        return serve(network);
    relay_socket_close(&relay_socket);
    return (owner != host->local_rank && rent(announced_relay_socket(owner))) ||
           rent_from_any(announced_relay_socket, host->local_size);
}

static void *admit_tenants(void *stop)
{
    struct pollfd descriptors[] = {{attention, POLLIN, 0}, {*(int *)stop, POLLIN, 0}};

    while (poll(descriptors, COUNT_OF(descriptors), -1) < 0 || !descriptors[1].revents)
        paths.network.transport = owner_attend();
    return NULL;
}

/* Tenants need their owner's address before they can enter the fence, and the engine must not run until it is over. */
static bool fence_while_admitting(void)
{
    pthread_t thread;
    int stop = NEW_DESCRIPTOR(eventfd(0, EFD_CLOEXEC));
    int error = stop < 0 ? errno : thread_start(&thread, admit_tenants, &stop);

    if (stop < 0 || error) {
        progress_explain("cannot start a thread: %s; see ulimit -u, -v and -n", strerror(error));
        descriptor_close(&stop);
        return false;
    }
    bool has_passed = kvs->fence();
    eventfd_write(stop, 1);
    pthread_join(thread, NULL);
    descriptor_close(&stop);
    return has_passed;
}

bool network_context_fence(bool is_ready)
{
    /* Where no rank of the node has a context, the first says why and ends the job. One message is enough. */
    if (!is_ready && has_no_owner && host->local_rank != 0)
        kvs->fence();
    if (!is_ready || !(attention < 0 ? kvs->fence() : fence_while_admitting()))
        return false;
    if (!owner_has_tenants())
        stop_serving();
    return watch_tenants();
}

/* ---- Later ---- */

static uint64_t numbered_relay_socket(uint32_t number)
{
    return host->self.job + ((uint64_t)host->local_ranks[0] << 32 | number);
}

/* Returns false if others have all the relay sockets. */
static bool claim_relay_socket(uint32_t relay_sockets)
{
    for (uint32_t i = 0; i < relay_sockets && host->local_size > 1; i++)
        if ((relay_socket = relay_socket_open(numbered_relay_socket(i))) >= 0)
            return true;
    return host->local_size == 1;
}

bool network_context_claim(bool (*open)(const char *wish), const char *wish, char *network)
{
    if (!begin(true))
        return false;
    is_late = true;

    uint32_t relay_sockets = MIN(first.limit, host->local_size);
    for (unsigned claims = 0; claims < CLAIMS_MAX; claims++, poll(NULL, 0, 1)) {
        bool has_claimed = claim_relay_socket(relay_sockets);

        if (!has_claimed)
            progress_explain("cannot claim a network context: %s", strerror(errno));
        else if (open(wish) && serve(network) && watch_tenants())
            return true;
        path_close(&paths.network);
        stop_serving();
        if (rent_from_any(numbered_relay_socket, relay_sockets)) {
            memcpy(host->secret, lease->secret, sizeof host->secret);
            memcpy(network, lease->network, sizeof lease->network);
            return true;
        }
        if (has_claimed)
            break;
    }
    return false;
}

/* ---- The end ---- */

static bool is_vacant(void *unused)
{
    (void)unused;
    return !owner_has_tenants();
}

void network_context_stop(void)
{
    progress_wait(is_vacant, NULL);
    watch_stop(&tenants_watch);
}

static void report_tenant(const struct tenant_account *account)
{
    message_print("relayed for rank %u: %" PRIu64 " frames (%" PRIu64 " bytes) out, %" PRIu64 " frames (%" PRIu64
                  " bytes) in, at most %zu bytes queued",
                  account->rank, account->out.frames, account->out.bytes, account->in.frames, account->in.bytes,
                  account->peak);
}

static void report(void)
{
    if (is_tenant)
        message_print("reached %s through the context of rank %u", paths.network.port.device, lease->owner);
    else
        message_print("owned a context on %s", paths.network.port.device);
    owner_report(report_tenant);
}

void network_context_close(void)
{
    if (paths.network.transport && settings.report == REPORT_ALL)
        report();
    path_close(&paths.network);
    stop_serving();
    free(lease);
    lease = NULL;
}
