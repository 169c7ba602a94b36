#include "tools/launch/command.h"

#include "lib/pmi/pmi_wire.h"
#include "support/process.h"
#include "support/text.h"
#include "tools/launch/fronts.h"
#include "tools/launch/machine.h"
#include "tools/launch/server.h"
#include "tools/tool.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define GPU_VARIABLE "CUDA_VISIBLE_DEVICES"

static bool is_among(const char *entry, const char *const patterns[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (name_matches(entry, strcspn(entry, "="), patterns[i]))
            return true;
    return false;
}

static bool is_in(const char *entry, const struct texts *patterns)
{
    return is_among(entry, (const char *const *)patterns->entries, patterns->count);
}

/* A rank needs its own launcher's variables whatever the options say, and must not have an outer launcher's. */
static bool is_inherited(const struct options *options, const struct program *program, const char *entry)
{
    static const char *const of_outer_rank[] = {"PMI_*", "PMIX_RANK"};
    static const char *const of_launcher[] = {"PMI_*", "PMIX_*", "OMPI_*", "PRTE_*", "SLURM_*"};
    const struct variables *own = &program->variables, *common = &options->common.variables;
    const struct variables *chooser = own->inheritance == INHERIT_UNSAID ? common : own;

    if (options->seat.launcher && is_among(entry, of_launcher, COUNT_OF(of_launcher)))
        return true;
    if (is_among(entry, of_outer_rank, COUNT_OF(of_outer_rank)))
        return false;
    if (is_in(entry, &own->exported) || is_in(entry, &common->exported))
        return true;
    if (is_in(entry, &own->excluded))
        return false;
    if (own->inheritance != INHERIT_ALL && is_in(entry, &common->excluded))
        return false;
    return chooser->inheritance != INHERIT_LISTED || is_in(entry, &chooser->listed);
}

static struct texts variables_of(const struct options *options, const struct program *program)
{
    struct texts variables = {0};

    for (char **entry = environ; *entry; entry++)
        if (is_inherited(options, program, *entry))
            texts_append(&variables, *entry);
    variables_override(&variables, &options->common.variables.set);
    variables_override(&variables, &program->variables.set);
    return variables;
}

static const char *find_program(const struct command *command, const char *name)
{
    const char *more = command->program->search_path, *usual = variables_value(&command->variables, "PATH=");
    char path[PATH_MAX];

    usual = usual ? usual : getenv("PATH");
    if (more)
        usual = tool_format("%s:%s", more, usual ? usual : DEFAULT_SEARCH_PATH);

    int cause = process_find_program(name, usual, command->program->directory, path);
    if (cause)
        tool_fail(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s%s%s: %s", name,
                  command->options->seat.launcher ? " on " : "", command->options->seat.launcher ? this_machine() : "",
                  strerror(cause));
    return tool_format("%s", path);
}

static void check_directory(const char *directory)
{
    char *inside = tool_format("%s/.", directory);

    if (access(*directory ? inside : "", X_OK) != 0)
        tool_fail(STATUS_USAGE, "cannot use the directory %s: %s", directory, strerror(errno));
    free(inside);
}

struct command command_prepare(const struct options *options, int index)
{
    const struct program *program = &options->programs[index];
    struct command command = {.options = options, .program = program, .variables = variables_of(options, program)};

    if (program->directory)
        check_directory(program->directory);
    command.path = find_program(&command, program->arguments[0]);
    fronts_arrange(&command);
    if (options->streams.terminals.has_all || options->streams.terminals.ranks.count > 0)
        command.terminal_path = find_program(&command, "xterm");
    return command;
}

struct command *commands_prepare(const struct options *options)
{
    struct command *commands = tool_allocate((size_t)options->program_count, sizeof *commands);

    for (int i = 0; i < options->program_count; i++)
        commands[i] = command_prepare(options, i);
    return commands;
}

bool commands_have_threads(const struct options *options)
{
    bool has_threads = false;

    for (const struct program *program = options->programs; program < options->programs + options->program_count;
         program++) {
        struct texts variables = variables_of(options, program);
        const char *binding = variables_value(&variables, "OMP_PROC_BIND="),
                   *places = variables_value(&variables, "OMP_PLACES=");
        const char *own_places = variables_value(&program->variables.set, "OMP_PLACES=");

        free(variables.entries);
        if (own_places && options->program_count > 1 && strchr(own_places, '{'))
            return false;
        has_threads |= binding && *binding ? strcasecmp(binding, "false") != 0 : places && *places;
    }
    return has_threads;
}

/* A batch system may have listed the GPUs that the job has. */
static struct texts listed_gpus(const struct command *command, int ranks)
{
    const char *list = variables_value(&command->variables, GPU_VARIABLE "=");
    struct texts gpus = texts_split(list ? list : "", ",");

    if (list && (size_t)ranks * (size_t)command->options->gpus_per_rank > gpus.count)
        tool_fail(STATUS_USAGE, "%d ranks on %s are to have %d GPUs each, but " GPU_VARIABLE " lists %zu", ranks,
                  this_machine(), command->options->gpus_per_rank, gpus.count);
    return gpus;
}

void commands_check_gpus(const struct command commands[], int ranks)
{
    for (int i = 0; commands->options->has_gpus && i < commands->options->program_count; i++)
        listed_gpus(&commands[i], ranks);
}

static void set_number(struct command *command, const char *name, int number)
{
    variables_put(&command->environment, tool_format("%s=%d", name, number));
}

static void set_gpus(struct command *command, const struct seat *seat)
{
    struct texts listed = listed_gpus(command, MAX(seat->local_size, seat->local_rank + 1)), gpus = {0};
    int count = command->options->gpus_per_rank;

    for (int gpu = seat->local_rank * count; gpu < (seat->local_rank + 1) * count; gpu++)
        texts_append(&gpus, listed.entries ? listed.entries[gpu] : tool_format("%d", gpu));
    variables_put(&command->environment, tool_format(GPU_VARIABLE "=%s", texts_join(&gpus, ",")));
}

/* Wrapper scripts look for the names of Hydra and Intel MPI, or for those of Open MPI. */
static void describe_seat(struct command *command, const struct seat *seat)
{
    set_number(command, "MPI_LOCALRANKID", seat->local_rank);
    set_number(command, "OMPI_COMM_WORLD_LOCAL_RANK", seat->local_rank);
    set_number(command, "OMPI_COMM_WORLD_NODE_RANK", seat->local_rank);
    set_number(command, "OMPI_COMM_WORLD_RANK", seat->rank);
    if (seat->size > 0)
        set_number(command, "OMPI_COMM_WORLD_SIZE", seat->size);
    if (seat->local_size > 0) {
        set_number(command, "MPI_LOCALNRANKS", seat->local_size);
        set_number(command, "OMPI_COMM_WORLD_LOCAL_SIZE", seat->local_size);
    }
}

static void set_environment(struct command *command, const struct seat *seat, int pmi_descriptor)
{
    texts_extend(&command->environment, &command->variables);
    describe_seat(command, seat);
    if (command->options->has_gpus)
        set_gpus(command, seat);
    if (pmi_descriptor < 0) {
        set_number(command, PMI_PROGRAM_VARIABLE, (int)(command->program - command->options->programs));
    } else {
        char *entry =
            tool_format(PMI_OWN_VARIABLE "=%d:%d:%d:%s", seat->rank, seat->size, pmi_descriptor, server_socket_name());

        set_number(command, "PMI_RANK", seat->rank);
        set_number(command, "PMI_SIZE", seat->size);
        set_number(command, "PMI_FD", pmi_descriptor);
        variables_put(&command->environment, entry);
        command->own_entry = entry;
    }
    texts_append(&command->environment, NULL);
}

static void set_arguments(struct command *command, int rank)
{
    const struct streams *streams = &command->options->streams;
    struct texts *arguments = &command->arguments;
    const char *name = command->program->arguments[0];

    command->executable = command->path;
    if (rank_set_has(&streams->terminals, rank)) {
        command->executable = command->terminal_path;
        texts_append(arguments, "xterm");
        texts_append(arguments, "-T");
        texts_append(arguments, tool_format("rank %d", rank));
        texts_append(arguments, streams->terminals_stay ? "-hold" : "+hold");
        texts_append(arguments, "-e");
        name = command->path;
    } else if (command->options->indexes_names) {
        name = tool_format("%s-%d", name, rank);
    }
    texts_append(arguments, name);
    for (char **argument = command->program->arguments + 1; *argument; argument++)
        texts_append(arguments, *argument);
    texts_append(arguments, NULL);
}

void command_set_seat(struct command *command, const struct seat *seat, int pmi_descriptor)
{
    free(command->arguments.entries);
    free(command->environment.entries);
    command->arguments = command->environment = (struct texts){0};
    set_environment(command, seat, pmi_descriptor);
    set_arguments(command, seat->rank);
}

/* The kernel leaves out processors that are not there, and fails with EINVAL only if that is all of them. That happens
 * where hwloc imitates another host, and the rank then runs unbound. */
void command_execute(const struct command *command, const struct processors *processors)
{
    if (command->program->directory && chdir(command->program->directory) != 0)
        return;
    if (processors && sched_setaffinity(0, sizeof *processors, processors->sets) != 0 &&
        (errno != EINVAL || !machine_is_imitated()))
        return;
    if (command->program->has_umask)
        umask(command->program->umask);
    execvpe(command->executable, command->arguments.entries, command->environment.entries);
}
