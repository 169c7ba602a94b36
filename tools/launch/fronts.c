#include "tools/launch/fronts.h"

#include "tools/prebuilt.h"
#include "tools/tool.h"

#include <stdlib.h>
#include <strings.h>

static bool is_off(const struct command *command)
{
    const char *given = variables_value(&command->variables, ABI_VARIABLE "=");
    struct texts words = texts_split(given ? given : "", "");
    const char *mode = words.count > 0 ? words.entries[0] : "auto";

    if (strcasecmp(mode, "auto") != 0 && strcasecmp(mode, "off") != 0)
        tool_fail(STATUS_USAGE, "--abi and " ABI_VARIABLE " take auto or off, not \"%s\"", mode);
    return strcasecmp(mode, "off") == 0;
}

/* MPICH speaks the protocol of this launcher, and Open MPI does not. Other launchers are left to the user. */
static void check_static(const struct command *command, enum abi abi, bool may_keep_library)
{
    const char *name = command->program->arguments[0];

    if (abi == OPEN_MPI_ABI && !command->options->seat.launcher && (command->options->size > 1 || !may_keep_library))
        tool_fail(STATUS_CANNOT_RUN, "%s. Its ranks would be jobs of one here", describe_static_mpi(name, abi));
    if (!may_keep_library && !command->options->seat.launcher)
        tool_warn("%s. It runs on its own library", describe_static_mpi(name, abi));
}

/* A program of our own, and one that no loader starts, is spared the module. With --abi=off that only watches. */
void fronts_arrange(struct command *command)
{
    struct linkage linkage = linkage_of(command->path);
    bool may_keep_library = is_off(command);
    const char *problem = "";

    if (may_keep_library)
        variables_put(&command->variables, ABI_VARIABLE "=off");
    if (linkage.holds_mpi && abi_is_foreign(linkage.abi))
        check_static(command, linkage.abi, may_keep_library);
    if (linkage.holds_mpi || linkage.abi == STANDARD_ABI)
        return;

    char *list = audit_list(variables_value(&command->variables, "LD_AUDIT="), &problem);
    if (list)
        variables_put(&command->variables, tool_format("LD_AUDIT=%s", list));
    else if (linkage.abi == OPEN_MPI_ABI || (linkage.abi != NO_ABI && !may_keep_library))
        tool_fail(STATUS_CANNOT_RUN, "%s needs %s, but %s", command->program->arguments[0], abi_name(linkage.abi),
                  problem);

    char *options = list ? valgrind_options(variables_value(&command->variables, "VALGRIND_OPTS=")) : NULL;
    if (options)
        variables_put(&command->variables, tool_format("VALGRIND_OPTS=%s", options));
    free(options);
    free(list);
}
