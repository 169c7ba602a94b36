#include "tools/launch/command.h"

#include "lib/pmi/pmi_wire.h"
#include "support/process.h"
#include "support/text.h"
#include "tools/launch/server.h"
#include "tools/tool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Such a variable is an outer launcher's, or is about to be set for each rank. */
static bool describes_a_rank(const char *entry)
{
    return starts_with(entry, "PMI_") || starts_with(entry, "PMIX_RANK=") || starts_with(entry, "MPI_LOCALRANKID=") ||
           starts_with(entry, "MPI_LOCALNRANKS=");
}

static void build_environment(struct command *command, const struct options *options)
{
    struct texts environment = {0};

    for (int i = 0; i < RANK_VARIABLES; i++)
        texts_append(&environment, command->rank_variables[i]);
    for (char **entry = environ; *entry; entry++)
        if (!describes_a_rank(*entry))
            texts_append(&environment, *entry);
    variables_override(&environment, &options->variables);
    variables_override(&environment, &command->program->variables);
    texts_append(&environment, NULL);
    command->environment = environment.entries;
}

void command_set_rank(struct command *command, int rank, int size, int pmi_descriptor)
{
    char(*variable)[RANK_VARIABLE_MAX] = command->rank_variables;

    snprintf(*variable++, RANK_VARIABLE_MAX, "PMI_RANK=%d", rank);
    snprintf(*variable++, RANK_VARIABLE_MAX, "PMI_SIZE=%d", size);
    snprintf(*variable++, RANK_VARIABLE_MAX, "PMI_FD=%d", pmi_descriptor);
    snprintf(*variable++, RANK_VARIABLE_MAX, "MPI_LOCALRANKID=%d", rank);
    snprintf(*variable++, RANK_VARIABLE_MAX, "MPI_LOCALNRANKS=%d", size);
    snprintf(*variable, RANK_VARIABLE_MAX, PMI_OWN_VARIABLE "=%d:%d:%d:%s", rank, size, pmi_descriptor,
             server_socket_name());
}

static void find_program(struct command *command)
{
    const char *name = command->program->arguments[0], *search_path = NULL;
    char path[PATH_MAX];

    for (char **entry = command->environment; *entry; entry++)
        if (starts_with(*entry, "PATH="))
            search_path = *entry + strlen("PATH=");

    int cause = process_find_program(name, search_path, command->program->directory, path);
    if (cause)
        tool_fail(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s: %s", name, strerror(cause));
    command->path = tool_format("%s", path);
}

static void check_directory(const char *directory)
{
    char *inside = tool_format("%s/.", directory);

    if (access(*directory ? inside : "", X_OK) != 0)
        tool_fail(STATUS_USAGE, "cannot use the directory %s: %s", directory, strerror(errno));
    free(inside);
}

struct command *commands_prepare(const struct options *options)
{
    struct command *commands = tool_allocate((size_t)options->program_count, sizeof *commands);

    for (int i = 0; i < options->program_count; i++) {
        commands[i].program = &options->programs[i];
        if (options->programs[i].directory)
            check_directory(options->programs[i].directory);
        build_environment(&commands[i], options);
        find_program(&commands[i]);
    }
    return commands;
}
