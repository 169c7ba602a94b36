#include "progress/settings.h"
#include "tools/info/info.h"
#include "tools/tool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS_MAX = 1 << 16 };

static const char usage[] =
    "Usage: minimpi-info [--json] [--ranks N] [PROGRAM]\n"
    "Prints minimpi's version, the transports and devices that it can use here, the topology and the settings.\n"
    "Given a program or a library, it says instead which MPI ABI that needs, whether it will run, and what is "
    "missing.\n"
    "  --json         the same for scripts\n"
    "  -n, --ranks N  plan the network contexts for N ranks on this node; the default is one for each core\n";

static uint32_t parse_ranks(const char *text)
{
    char *end;
    long ranks = strtol(text, &end, 10);

    if (*end || ranks < 1 || ranks > RANKS_MAX)
        tool_fail(STATUS_USAGE, "--ranks takes a number from 1 to %d, not \"%s\"", RANKS_MAX, text);
    return (uint32_t)ranks;
}

int main(int count, char **arguments)
{
    void (*print)(const struct facts *) = print_text;
    uint32_t ranks = 0;
    static struct facts facts;
    char problem[512];

    for (int i = 1; i < count; i++) {
        if (strcmp(arguments[i], "--json") == 0) {
            print = print_json;
        } else if (strcmp(arguments[i], "--ranks") == 0 || strcmp(arguments[i], "-n") == 0) {
            ranks = parse_ranks(++i < count ? arguments[i] : "");
        } else if (strcmp(arguments[i], "--help") == 0 || strcmp(arguments[i], "-h") == 0) {
            fputs(usage, stdout);
            tool_finish();
        } else if (strcmp(arguments[i], "--version") == 0) {
            puts("minimpi " MINIMPI_VERSION);
            tool_finish();
        } else if (*arguments[i] != '-' && count == 2) {
            examine_program(arguments[i]);
        } else if (*arguments[i] != '-') {
            tool_fail(STATUS_USAGE, "a program such as %s must be the only argument", arguments[i]);
        } else {
            tool_fail(STATUS_USAGE, "unknown option %s; --help lists the options", arguments[i]);
        }
    }
    settings_warn_unknown();
    if (!settings_load(problem, sizeof problem))
        tool_fail(EXIT_FAILURE, "%s", problem);
    facts_find(&facts, ranks);
    print(&facts);
    tool_finish();
}
