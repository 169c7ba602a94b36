#include "progress/settings.h"
#include "tools/escape.h"
#include "tools/info/info.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>

static void print_string(const char *before, const char *text)
{
    fputs(before, stdout);
    write_json_text(stdout, text);
}

static void print_network(const struct network *network, uint32_t ranks)
{
    if (*network->problem) {
        print_string(": {\"usable\": false, \"problem\": ", network->problem);
        putchar('}');
        return;
    }
    print_string(": {\"usable\": true, \"device\": ", network->device);
    if (network->budget.contexts == NETWORK_CONTEXTS_UNLIMITED)
        printf(", \"contexts\": null");
    else
        printf(", \"contexts\": %u", network->budget.contexts);
    for (uint32_t rank = 0; rank < ranks; rank++)
        printf("%s%u", rank ? ", " : ", \"plan\": [", network->seats[rank].owner);
    printf("]}");
}

static void print_networks(const struct facts *facts)
{
    const struct adapter *adapter = &facts->adapter;

    printf("  \"transports\": [\"shm\"");
    for (size_t i = 0; i < facts->network_count; i++)
        if (facts->networks[i].is_built)
            print_string(", ", facts->networks[i].name);
    printf("],\n  \"networks\": {");
    for (size_t i = 0; i < facts->network_count; i++) {
        print_string(i ? ",\n    " : "\n    ", facts->networks[i].name);
        print_network(&facts->networks[i], facts->ranks);
    }
    printf("\n  },\n  \"devices\": [");
    for (size_t i = 0; i < facts->devices.gl_pathc; i++)
        print_string(i ? ", " : "", basename(facts->devices.gl_pathv[i]));
    printf("],\n  \"adapter\": ");
    if (!adapter->sharing) {
        printf("null,\n");
        return;
    }
    print_string("{\"name\": ", adapter->name);
    printf(", \"contexts\": %u, \"free\": %u, \"sharing\": %u},\n", adapter->contexts, adapter->free, adapter->sharing);
}

void print_json(const struct facts *facts)
{
    struct setting_description setting;

    printf("{\n  \"version\": \"%s\",\n  \"mpi_version\": \"%d.%d\",\n  \"abi_version\": \"%d.%d\",\n", MINIMPI_VERSION,
           MPI_VERSION, MPI_SUBVERSION, MPI_ABI_VERSION, MPI_ABI_SUBVERSION);
    print_networks(facts);
    printf("  \"launcher_protocols\": [");
    for (size_t i = 0; facts->launcher_protocols[i]; i++)
        print_string(i ? ", " : "", facts->launcher_protocols[i]);
    printf("],\n  \"cross_memory\": %s,\n", facts->has_cross_memory ? "true" : "false");

    printf("  \"topology\": {\"allowed_processors\": %d", facts->allowed_processors);
    if (facts->problem)
        print_string(", \"problem\": ", facts->problem);
    for (enum hardware_level level = 0; level < HARDWARE_LEVELS; level++)
        printf(", \"%s\": %d", hardware_level_name(level), facts->counts[level]);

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
