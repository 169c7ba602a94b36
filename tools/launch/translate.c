/* Each text of the user's becomes a word of its own, and no shell reads it. Each command also has an option that our
 * mpiexec does not know, so a wrapper that leads back to it ends with a message and not in a loop. */
#include "tools/launch/translate.h"

#include "support/system.h"
#include "support/text.h"
#include "tools/tool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *slurm, *hydra, *prrte, *open_mpi;
} levels[HARDWARE_LEVELS] = {
    [HARDWARE_MACHINE] = {"none", "machine", "none", "none"},
    [HARDWARE_PACKAGE] = {"sockets", "socket", "package", "socket"},
    [HARDWARE_NUMA_NODE] = {"ldoms", "numa", "numa", "numa"},
    [HARDWARE_L3_CACHE] = {NULL, "l3cache", "l3cache", "l3cache"},
    [HARDWARE_L2_CACHE] = {NULL, "l2cache", "l2cache", "l2cache"},
    [HARDWARE_L1_CACHE] = {NULL, "l1cache", "l1cache", "l1cache"},
    [HARDWARE_CORE] = {"cores", "core", "core", "core"},
    [HARDWARE_THREAD] = {"threads", "hwthread", "hwthread", "hwthread"},
};

static void add(struct translation *translation, const char *word)
{
    texts_append(&translation->words, word);
}

static void add_pair(struct translation *translation, const char *option, const char *value)
{
    add(translation, option);
    add(translation, value);
}

static char *name_of(const char *variable)
{
    return tool_format("%.*s", (int)strcspn(variable, "="), variable);
}

static int whole_seconds(double seconds)
{
    return (int)seconds + (seconds > (int)seconds);
}

enum list_form { WITH_COUNTS, ONE_FOR_EACH_RANK, NAMES_ONLY }; /* "a:2,b:1", "a,a,b" and "a,b" */

static char *list_hosts(const struct hosts *hosts, enum list_form form)
{
    char *list;
    size_t size;
    FILE *stream = tool_require(open_memstream(&list, &size));

    for (size_t i = 0; i < hosts->count; i++) {
        const struct host *host = &hosts->entries[i];

        if (form == WITH_COUNTS)
            fprintf(stream, "%s:%d,", host->name, host->ranks);
        else
            for (int rank = 0; rank < (form == NAMES_ONLY ? 1 : host->ranks); rank++)
                fprintf(stream, "%s,", host->name);
    }
    if (fclose(stream) != 0)
        tool_fail(EXIT_FAILURE, "%s", resource_error(ENOMEM));
    list[size - 1] = '\0';
    return list;
}

/* Otherwise the launcher fills the allocation. */
static bool knows_size(const struct options *options)
{
    return options->has_count || options->hosts.count > 0 || options->program_count > 1;
}

/* The part that ends a program's options. Paths are absolute, so that they cannot be taken for options. */
static void add_program(struct translation *translation, int index, const char *directory_option)
{
    const struct program *program = &translation->options->programs[index];
    char *directory = program->directory ? realpath(program->directory, NULL) : NULL;

    if (knows_size(translation->options))
        add_pair(translation, "-n", tool_format("%d", program->ranks));
    if (directory)
        add_pair(translation, directory_option, directory);
    add(translation, translation->commands[index].path);
    for (char **argument = program->arguments + 1; *argument; argument++)
        add(translation, *argument);
    if (index + 1 < translation->options->program_count)
        add(translation, ":");
}

static void add_to_environment(struct translation *translation, const struct texts *variables)
{
    for (size_t i = 0; i < variables->count; i++)
        texts_append(&translation->variables, variables->entries[i]);
}

/* With an arbitrary distribution, Slurm's pmi2 says that no two ranks share a node. */
static bool place_for_slurm(struct translation *translation)
{
    const struct hosts *hosts = &translation->options->hosts;
    const char *interface = getenv("SLURM_MPI_TYPE");

    if (interface && starts_with(interface, "pmix")) {
        add(translation, "--distribution=arbitrary");
        add_pair(translation, "--nodelist", list_hosts(hosts, ONE_FOR_EACH_RANK));
        return true;
    }
    for (size_t i = 0; i < hosts->count; i++)
        if (hosts->entries[i].ranks != hosts->entries[0].ranks)
            return false;
    add(translation, "--distribution=block");
    add(translation, tool_format("--nodes=%zu", hosts->count));
    add(translation, tool_format("--ntasks-per-node=%d", hosts->entries[0].ranks));
    add_pair(translation, "--nodelist", list_hosts(hosts, NAMES_ONLY));
    return true;
}

static const char *for_slurm(struct translation *translation)
{
    const struct options *options = translation->options;
    const char *level = levels[options->bind_level].slurm;

    if (options->program_count > 1)
        return "it runs one program; for several, see its --multi-prog";
    if (options->binds && !level)
        return "it cannot bind to a cache";
    /* Every Slurm has pmi2, which takes PMI-1 too. */
    if (!getenv("SLURM_MPI_TYPE"))
        add(translation, "--mpi=pmi2");
    add(translation, "--kill-on-bad-exit=1");
    add(translation, "--export=ALL");
    if (options->hosts.count > 0) {
        if (!place_for_slurm(translation))
            return "hosts with different numbers of ranks need SLURM_MPI_TYPE=pmix";
    } else if (options->ranks_per_host > 0) {
        add(translation, tool_format("--ntasks-per-node=%d", options->ranks_per_host));
    }
    if (options->binds || options->refuses_binding)
        add(translation, tool_format("--cpu-bind=%s", options->binds ? level : "none"));
    if (options->objects_per_rank > 1)
        add(translation, tool_format("--cpus-per-task=%d", options->objects_per_rank));
    if (options->tags_output)
        add(translation, "--label");
    if (options->timeout > 0)
        add(translation, tool_format("--time=%d", whole_seconds(options->timeout / 60)));
    /* --export cannot carry a comma. */
    add_to_environment(translation, &options->variables);
    add_to_environment(translation, &options->programs[0].variables);
    add_program(translation, 0, "--chdir");
    return NULL;
}

/* Hydra and PRRTE read this variable, but only as an integer. */
static void pass_timeout(struct translation *translation)
{
    if (translation->options->timeout > 0)
        texts_append(&translation->variables,
                     tool_format("MPIEXEC_TIMEOUT=%d", whole_seconds(translation->options->timeout)));
}

/* Gives the variables that the options set for a program, each only once: the program's own hides the job's. */
static struct texts variables_of(const struct translation *translation, int index)
{
    struct texts merged = {0};

    variables_override(&merged, &translation->options->variables);
    variables_override(&merged, &translation->options->programs[index].variables);
    return merged;
}

static const char *for_hydra(struct translation *translation)
{
    const struct options *options = translation->options;

    add(translation, "-genvall");
    if (options->hosts.count > 0)
        add_pair(translation, "-hosts", list_hosts(&options->hosts, WITH_COUNTS));
    else if (options->ranks_per_host > 0)
        add_pair(translation, "-ppn", tool_format("%d", options->ranks_per_host));
    if (options->binds)
        add_pair(translation, "-bind-to",
                 tool_format("%s:%d", levels[options->bind_level].hydra, options->objects_per_rank));
    if (options->tags_output)
        add(translation, "-prepend-rank");
    pass_timeout(translation);
    for (int index = 0; index < options->program_count; index++) {
        struct texts variables = variables_of(translation, index);

        for (size_t i = 0; i < variables.count; i++) {
            add_pair(translation, "-env", name_of(variables.entries[i]));
            add(translation, strchr(variables.entries[i], '=') + 1);
        }
        free(variables.entries);
        add_program(translation, index, "-wdir");
    }
    return NULL;
}

/* Whether a variable is about this host or a launcher, and so would be wrong in a rank elsewhere. */
static bool stays_here(const char *entry)
{
    static const char *const starts[] = {"OMPI_", "PRTE_", "PMI_", "PMIX_", "SLURM", "SSH_", "HOSTNAME=", "PWD=", "_="};

    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(entry, starts[i]))
            return true;
    return !strchr(entry, '=');
}

/* These launchers pass on only the variables that they are told to. Inherited values stay off the command line, which
 * every user can read. */
static void export_variables(struct translation *translation, int index)
{
    struct texts variables = variables_of(translation, index);

    for (char **entry = environ; *entry; entry++)
        if (!stays_here(*entry) && !variables_find(&variables, *entry))
            add_pair(translation, "-x", name_of(*entry));
    for (size_t i = 0; i < variables.count; i++)
        add_pair(translation, "-x", variables.entries[i]);
    free(variables.entries);
}

/* PRRTE grew out of Open MPI 4's launcher, and they differ only in the name of a level. */
static const char *for_prrte_family(struct translation *translation, const char *level)
{
    const struct options *options = translation->options;
    bool is_by_node = options->hosts.count == 0 && options->ranks_per_host > 0;
    bool is_wide = options->binds && options->objects_per_rank > 1;

    if (is_wide && options->bind_level != HARDWARE_CORE)
        return "it counts --cpus-per-rank only in cores";
    add(translation, "--allow-run-as-root");
    add(translation, "--map-by");
    add(translation,
        tool_format("%s%s:OVERSUBSCRIBE", is_by_node ? tool_format("ppr:%d:node", options->ranks_per_host) : "slot",
                    is_wide ? tool_format(":PE=%d", options->objects_per_rank) : ""));
    add_pair(translation, "--rank-by", "slot");
    add_pair(translation, "--bind-to", options->binds ? tool_format("%s:overload-allowed", level) : "none");
    if (options->hosts.count > 0)
        add_pair(translation, "--host", list_hosts(&options->hosts, WITH_COUNTS));
    if (options->tags_output)
        add(translation, "--tag-output");
    pass_timeout(translation);
    for (int index = 0; index < options->program_count; index++) {
        export_variables(translation, index);
        add_program(translation, index, "--wdir");
    }
    return NULL;
}

static const char *for_prrte(struct translation *translation)
{
    return for_prrte_family(translation, levels[translation->options->bind_level].prrte);
}

static const char *for_open_mpi(struct translation *translation)
{
    return for_prrte_family(translation, levels[translation->options->bind_level].open_mpi);
}

const struct cluster_launcher cluster_launchers[CLUSTER_LAUNCHERS] = {
    {"srun", false, for_slurm},
    {"prterun", true, for_prrte},
    {"mpiexec.hydra", false, for_hydra},
    {"mpirun.openmpi", true, for_open_mpi},
};
