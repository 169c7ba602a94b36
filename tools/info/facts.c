#include "progress/plugin.h"
#include "progress/settings.h"
#include "progress/start.h"
#include "support/system.h"
#include "tools/info/info.h"
#include "tools/tool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_SECONDS_MAX = 30 };

/* The build gives the names of its networks, each with a comma after it. */
static const char *const plugins[] = {PLUGIN_NAMES NULL};

#ifdef PMIX_DIRECTORY
static const char *const launcher_protocols[] = {"PMI-1", "PMIx", NULL};
#else
static const char *const launcher_protocols[] = {"PMI-1", NULL};
#endif

static void inspect_machine(struct facts *facts)
{
    struct hardware *hardware = hardware_open(&facts->problem);
    char from = 0, to;
    struct processors allowed;

    for (enum hardware_level level = 0; hardware && level < HARDWARE_LEVELS; level++)
        facts->counts[level] = hardware_count(hardware, level);
    hardware_close(hardware);
    facts->allowed_processors = processors_allowed(0, &allowed);
    facts->has_cross_memory =
        process_vm_readv(getpid(), &(struct iovec){&to, 1}, 1, &(struct iovec){&from, 1}, 1, 0) == 1;
    glob(RDMA_DEVICES, GLOB_BRACE, NULL, &facts->devices);
    facts->adapter = adapter_survey();
}

/* As the only rank of a job, which talks to nobody. */
static _Noreturn void open_alone(struct network *network)
{
    static struct minimpi_port port;
    struct minimpi_host host = {.job_size = 1,
                                .local_size = 1,
                                .local_ranks = &(uint32_t){0},
                                .owners = 1,
                                .contexts = 1,
                                .registered_max = settings.max_registered,
                                .explain = progress_explain,
                                .warn = tool_warn,
                                .fail = tool_warn};

    dup2(STDERR_FILENO, STDOUT_FILENO); /* UCX logs there */
    alarm(OPEN_SECONDS_MAX);

    const struct minimpi_transport *transport = plugin_open(network->name, &host, &port);
    if (transport) {
        memcpy(network->device, port.device, sizeof network->device);
        transport->close(port.instance);
    }
    snprintf(network->problem, sizeof network->problem, "%s", transport ? "" : progress_problem());
    _exit(EXIT_SUCCESS);
}

/* In a child, since a provider may abort or hang where its device is broken. */
static void try_network(struct network *network)
{
    struct network *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status = 0;

    if (shared == MAP_FAILED)
        tool_fail(EXIT_FAILURE, "%s", resource_error(ENOMEM));
    *shared = *network;
    snprintf(shared->problem, sizeof shared->problem, "the process that opened it has ended");

    pid_t child = fork();
    if (child < 0)
        tool_fail(EXIT_FAILURE, "cannot start a process: %s", resource_error(errno));
    if (child == 0)
        open_alone(shared);
    waitpid(child, &status, 0);
    *network = *shared;
    if (WIFSIGNALED(status))
        snprintf(network->problem, sizeof network->problem, "the process that opened it was ended by a signal: %s",
                 strsignal(WTERMSIG(status)));
    munmap(shared, sizeof *shared);
}

static void add_network(struct facts *facts, const char *name)
{
    struct network *network = &facts->networks[facts->network_count++];
    const struct adapter *adapter = adapter_serves(&facts->adapter, name) ? &facts->adapter : NULL;

    network->name = name;
    for (const char *const *plugin = plugins; *plugin; plugin++)
        network->is_built |= strcmp(*plugin, name) == 0;
    network->budget = plan_budget((uint32_t)MIN(settings.max_network_contexts, NETWORK_CONTEXTS_UNLIMITED), adapter);
    if (!network->is_built && !strchr(name, '/'))
        snprintf(network->problem, sizeof network->problem, "it was not built; configure with -D%s=enabled", name);
    else if (network->budget.contexts == 0)
        snprintf(network->problem, sizeof network->problem, "%s has no free context", facts->adapter.name);
    else
        try_network(network);
    if (*network->problem)
        return;
    network->seats = tool_allocate(facts->ranks, sizeof *network->seats);
    plan_make(network->seats, facts->ranks, plan_owner_count(network->budget, facts->ranks));
}

void facts_find(struct facts *facts, uint32_t ranks)
{
    *facts = (struct facts){.launcher_protocols = launcher_protocols};
    inspect_machine(facts);
    facts->ranks = ranks ? ranks : (uint32_t)MAX(facts->counts[HARDWARE_CORE], 1);
    add_network(facts, "tcp");
    add_network(facts, "ucx");
    add_network(facts, "ofi");
    if (strchr(settings.network, '/'))
        add_network(facts, settings.network);
}
