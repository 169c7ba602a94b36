/* minimpi-info: what this build is and how it sees this machine. */
#include "support/hardware.h"
#include "support/settings.h"
#include "tools/tool.h"
#include "transports/shm/shm.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static const char usage[] = "Usage: minimpi-info [--json]\n"
                            "Prints minimpi's version, its transports, this machine's topology and the settings.\n";

/* The build gives the names of its plugins, each with a comma after it. */
static const char *const plugins[] = {PLUGIN_NAMES NULL};

#ifdef PMIX_DIRECTORY
static const char *const launcher_protocols[] = {"PMI-1", "PMIx"};
#else
static const char *const launcher_protocols[] = {"PMI-1"};
#endif

struct machine {
    bool has_cross_memory;
    int allowed_processors;
    int counts[HARDWARE_LEVELS];
    const char *problem; /* why the counts are all zero, or NULL */
};

static struct machine inspect_machine(void)
{
    struct machine machine = {0};
    struct hardware *hardware = hardware_open(&machine.problem);
    char from = 0, to;
    cpu_set_t allowed;

    for (enum hardware_level level = 0; hardware && level < HARDWARE_LEVELS; level++)
        machine.counts[level] = hardware_count(hardware, level);
    hardware_close(hardware);
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        machine.allowed_processors = CPU_COUNT(&allowed);
    machine.has_cross_memory =
        process_vm_readv(getpid(), &(struct iovec){&to, 1}, 1, &(struct iovec){&from, 1}, 1, 0) == 1;
    return machine;
}

static void print_text(const struct machine *machine)
{
    struct setting_description setting;

    printf("minimpi %s: MPI %d.%d, standard ABI %d.%d\n", MINIMPI_VERSION, MPI_VERSION, MPI_SUBVERSION, MPI_ABI_VERSION,
           MPI_ABI_SUBVERSION);
    printf("\nTransports\n");
    printf("  %s\n", shm_transport.name);
    for (const char *const *plugin = plugins; *plugin; plugin++)
        printf("  %s (plugin)\n", *plugin);
    printf("  cross-memory calls are %s here\n", machine->has_cross_memory ? "allowed" : "denied");

    printf("\nLauncher protocols\n");
    for (size_t i = 0; i < COUNT_OF(launcher_protocols); i++)
        printf("  %s\n", launcher_protocols[i]);

    printf("\nTopology\n");
    if (machine->problem)
        printf("  unknown: %s\n", machine->problem);
    for (enum hardware_level level = 0; level < HARDWARE_LEVELS; level++)
        if (machine->counts[level] > 0)
            printf("  %-10s%d\n", hardware_level_name(level), machine->counts[level]);
    printf("  this process may run on %d PU\n", machine->allowed_processors);

    printf("\nSettings\n");
    for (size_t i = 0; settings_describe(i, &setting); i++)
        printf("  %s=%s (default %s)\n      %s\n", setting.name, setting.value, setting.default_value, setting.meaning);
}

/* Prints `before`, then `text` as a JSON string. */
static void print_string(const char *before, const char *text)
{
    printf("%s\"", before);
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            printf("\\u%04x", (unsigned char)*text);
        else
            putchar(*text);
    }
    putchar('"');
}

static void print_json(const struct machine *machine)
{
    struct setting_description setting;

    printf("{\n  \"version\": \"%s\",\n  \"mpi_version\": \"%d.%d\",\n  \"abi_version\": \"%d.%d\",\n", MINIMPI_VERSION,
           MPI_VERSION, MPI_SUBVERSION, MPI_ABI_VERSION, MPI_ABI_SUBVERSION);
    print_string("  \"transports\": [", shm_transport.name);
    for (const char *const *plugin = plugins; *plugin; plugin++)
        print_string(", ", *plugin);
    printf("],\n  \"launcher_protocols\": [");
    for (size_t i = 0; i < COUNT_OF(launcher_protocols); i++)
        print_string(i ? ", " : "", launcher_protocols[i]);
    printf("],\n  \"cross_memory\": %s,\n", machine->has_cross_memory ? "true" : "false");

    printf("  \"topology\": {\"allowed_processors\": %d", machine->allowed_processors);
    if (machine->problem)
        print_string(", \"problem\": ", machine->problem);
    for (enum hardware_level level = 0; level < HARDWARE_LEVELS; level++)
        printf(", \"%s\": %d", hardware_level_name(level), machine->counts[level]);

    printf("},\n  \"settings\": {");
    for (size_t i = 0; settings_describe(i, &setting); i++) {
        print_string(i ? ",\n    " : "\n    ", setting.name);
        print_string(": {\"value\": ", setting.value);
        print_string(", \"default\": ", setting.default_value);
        print_string(", \"meaning\": ", setting.meaning);
        putchar('}');
    }
    printf("\n  }\n}\n");
}

int main(int count, char **arguments)
{
    void (*print)(const struct machine *) = print_text;
    char problem[512];

    for (int i = 1; i < count; i++) {
        if (strcmp(arguments[i], "--json") == 0) {
            print = print_json;
        } else if (strcmp(arguments[i], "--help") == 0 || strcmp(arguments[i], "-h") == 0) {
            fputs(usage, stdout);
            tool_finish();
        } else if (strcmp(arguments[i], "--version") == 0) {
            puts("minimpi " MINIMPI_VERSION);
            tool_finish();
        } else {
            tool_fail(STATUS_USAGE, "unknown option %s; --help lists the options", arguments[i]);
        }
    }
    settings_warn_unknown();
    if (!settings_load(problem, sizeof problem))
        tool_fail(EXIT_FAILURE, "%s", problem);

    struct machine machine = inspect_machine();
    print(&machine);
    tool_finish();
}
