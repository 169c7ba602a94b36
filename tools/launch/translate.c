/* Each text of the user's becomes a word of its own, and no shell reads it. */
#include "tools/launch/translate.h"

#include "support/text.h"
#include "tools/launch/binding.h"
#include "tools/launch/rank_map.h"
#include "tools/tool.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { LISTED_RANKS_MAX = 4096 };

static void add(struct translation *translation, const char *word)
{
    texts_append(&translation->words, word);
}

static void add_pair(struct translation *translation, const char *option, const char *value)
{
    add(translation, option);
    add(translation, value);
}

static int whole_seconds(double seconds)
{
    return (int)seconds + (seconds > (int)seconds);
}

/* A `count` of 0 is left out. */
static char *host_text(const struct host *host, size_t count)
{
    return tool_format("%s%s%s%s%.0zu", host->user ? host->user : "", host->user ? "@" : "", host->name,
                       count ? ":" : "", count);
}

/* Each host once: "a:2,b:1", or "a,b". */
static char *list_hosts(const struct layout *layout, bool with_counts)
{
    const struct host_entry *hosts = layout->hosts.entries;
    struct texts list = {0};

    for (size_t i = 0; i < layout->hosts.count; i++)
        texts_append(&list, host_text(hosts[i].host, with_counts ? (size_t)hosts[i].slots : 0));
    return texts_join(&list, ",");
}

/* The hosts of the first ranks in order: "a:2,b:1,a:1", or "a,a,b,a". */
static char *list_ranks(const struct layout *layout, size_t ranks, bool with_counts)
{
    struct texts list = {0};

    for (size_t rank = 0, run; rank < ranks; rank += run) {
        run = with_counts ? rank_map_run(&layout->map, rank, ranks) : 1;
        texts_append(&list, host_text(layout->hosts.entries[layout->map.entries[rank]].host, with_counts ? run : 0));
    }
    return texts_join(&list, ",");
}

static bool has_other_user(const struct layout *layout)
{
    for (size_t i = 0; i < layout->hosts.count; i++)
        if (layout->hosts.entries[i].host->user)
            return true;
    return false;
}

static bool is_consecutive(const struct layout *layout)
{
    for (size_t rank = 1; rank < layout->map.count; rank++)
        if (layout->map.entries[rank] < layout->map.entries[rank - 1])
            return false;
    return true;
}

static bool is_cyclic(const struct layout *layout)
{
    for (size_t rank = 0; rank < layout->map.count; rank++)
        if ((size_t)layout->map.entries[rank] != rank % layout->hosts.count)
            return false;
    return true;
}

/* Gives "all" or one rank, or NULL if there is nothing to say. Returns false for a list. */
static bool name_readers(const struct options *options, const char **text)
{
    const struct rank_set *readers = &options->streams.readers;

    *text = readers->has_all ? "all" : readers->ranks.count == 1 ? numbers_text(&readers->ranks) : NULL;
    return readers->ranks.count <= 1;
}

/* Whether srun comes to this layout from a number of ranks for each host. It takes hosts in its own order. A job that
 * is too large for a list of its ranks may leave the last of an allocation's hosts partly free, and srun then evens
 * them out. */
static bool suits_slurm(const struct layout *layout)
{
    const struct host_entry *hosts = layout->hosts.entries;

    for (size_t i = 1; i < layout->hosts.count; i++) {
        bool is_rest = layout->is_allocated && layout->map.count > LISTED_RANKS_MAX && i + 1 == layout->hosts.count &&
                       hosts[i].slots < hosts[0].slots;

        if ((hosts[i].slots != hosts[0].slots && !is_rest) ||
            (!layout->is_allocated && strverscmp(hosts[i - 1].host->name, hosts[i].host->name) > 0))
            return false;
    }
    return is_consecutive(layout) || is_cyclic(layout);
}

static bool is_whole_allocation(const struct layout *layout)
{
    if (!layout->is_allocated || !getenv("SLURM_TASKS_PER_NODE") || layout->hosts.count != layout->offered.count)
        return false;
    for (size_t i = 0; i < layout->hosts.count; i++)
        if (layout->hosts.entries[i].host != layout->offered.entries[i].host ||
            layout->hosts.entries[i].slots != layout->offered.entries[i].slots)
            return false;
    return is_consecutive(layout);
}

/* The whole allocation is left to the distribution that it was asked for with. */
static void place_for_slurm(struct translation *translation)
{
    const struct layout *layout = translation->layout;

    if (!layout->has_hosts && layout->ranks_per_host > 0)
        add(translation, tool_format("--ntasks-per-node=%d", layout->ranks_per_host));
    if (!layout->has_hosts || is_whole_allocation(layout))
        return;
    if (getenv("SLURM_NTASKS_PER_NODE")) /* srun would warn that it does not fit */
        translation->unwanted = "SLURM_NTASKS_PER_NODE";
    add(translation, tool_format("--nodes=%zu", layout->hosts.count));
    if (suits_slurm(layout)) {
        add(translation, is_consecutive(layout) ? "--distribution=block" : "--distribution=cyclic");
        if (layout->hosts.entries[0].slots == layout->hosts.entries[layout->hosts.count - 1].slots)
            add(translation, tool_format("--ntasks-per-node=%d", layout->hosts.entries[0].slots));
        add_pair(translation, "--nodelist", list_hosts(layout, false));
    } else {
        add(translation, "--distribution=arbitrary");
        add_pair(translation, "--nodelist", list_ranks(layout, layout->map.count, false));
    }
}

/* In an allocation, a step that asks for no number of processors gets all of them. */
static void bind_for_slurm(struct translation *translation)
{
    const struct placement *placement = &translation->options->placement;
    int cpus = MAX(MAX(placement->elements, placement->cpus_per_rank), placement->bind_count);

    if (binding_is_asked(placement) || placement->binding == BIND_NONE || commands_have_threads(translation->options))
        add(translation, "--cpu-bind=none");
    if (cpus > 1 && !getenv("SLURM_JOB_ID"))
        add(translation, tool_format("--cpus-per-task=%d", cpus));
    if (placement->overload == OVERLOAD_ALLOWED && !is_whole_allocation(translation->layout))
        add(translation, "--overcommit");
}

static const char *for_slurm(struct translation *translation)
{
    const struct options *options = translation->options;
    const char *readers;

    if (has_other_user(translation->layout))
        return "it cannot run ranks as another user";
    if (!name_readers(options, &readers))
        return "it gives standard input to one rank or to all";
    /* Every Slurm has pmi2, which takes PMI-1 too. */
    if (!getenv("SLURM_MPI_TYPE"))
        add(translation, "--mpi=pmi2");
    add(translation, "--kill-on-bad-exit=1");
    add(translation, "--export=ALL");
    place_for_slurm(translation);
    bind_for_slurm(translation);
    if (readers)
        add(translation, tool_format("--input=%s", readers));
    if (options->timeout > 0)
        add(translation, tool_format("--time=%d", whole_seconds(options->timeout / 60)));
    return NULL;
}

/* Hydra and PRRTE read this variable, but only as an integer. */
static void pass_timeout(struct translation *translation)
{
    if (translation->options->timeout > 0)
        texts_append(&translation->variables,
                     tool_format("MPIEXEC_TIMEOUT=%d", whole_seconds(translation->options->timeout)));
}

/* Hydra takes a host that comes again in its list for another node, but not when it starts the list again. */
static const char *for_hydra(struct translation *translation)
{
    const struct layout *layout = translation->layout;
    const char *readers;

    if (!name_readers(translation->options, &readers) || (readers && strcmp(readers, "0") != 0))
        return "it gives standard input only to rank 0";
    texts_extend(&translation->words, &translation->options->handoff.hydra_words);
    add(translation, "-genvall");
    if (layout->has_hosts)
        add_pair(translation, "-hosts", list_ranks(layout, rank_map_period(&layout->map), true));
    else if (layout->ranks_per_host > 0)
        add_pair(translation, "-ppn", tool_format("%d", layout->ranks_per_host));
    pass_timeout(translation);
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

static void place_for_prrte_family(struct translation *translation)
{
    const struct layout *layout = translation->layout;

    add(translation, "--map-by");
    if (!layout->has_hosts && layout->ranks_per_host > 0) {
        add(translation, tool_format("ppr:%d:node:OVERSUBSCRIBE", layout->ranks_per_host));
    } else if (is_consecutive(layout) || is_cyclic(layout)) {
        add(translation, is_consecutive(layout) ? "slot:OVERSUBSCRIBE" : "node:OVERSUBSCRIBE");
        add_pair(translation, "--rank-by", is_consecutive(layout) ? "slot" : "node");
        if (layout->has_hosts)
            add_pair(translation, "--host", list_hosts(layout, true));
    } else {
        add(translation, "seq:OVERSUBSCRIBE");
        add_pair(translation, "--host", list_ranks(layout, layout->map.count, false));
    }
}

/* PRRTE grew out of Open MPI 4's launcher. They pass on only the variables that they are told to; the values stay off
 * the command line, which every user can read. */
static const char *for_prrte_family(struct translation *translation)
{
    const char *readers;

    if (!name_readers(translation->options, &readers))
        return "it gives standard input to one rank or to all";
    add(translation, "--allow-run-as-root");
    place_for_prrte_family(translation);
    add_pair(translation, "--bind-to", "none");
    if (readers)
        add_pair(translation, "--stdin", readers);
    pass_timeout(translation);
    for (char **entry = environ; *entry; entry++)
        if (!stays_here(*entry))
            add_pair(translation, "-x", tool_format("%.*s", (int)strcspn(*entry, "="), *entry));
    return NULL;
}

static const char *for_open_mpi(struct translation *translation)
{
    return has_other_user(translation->layout) ? "it takes another user only from a hostfile of its own"
                                               : for_prrte_family(translation);
}

const struct cluster_launcher cluster_launchers[CLUSTER_LAUNCHERS] = {
    {"srun", false, for_slurm, "--chdir", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID",
     "SLURM_STEP_TASKS_PER_NODE", "SLURM_NODEID"},
    {"prterun", true, for_prrte_family, "--wdir", "PMIX_RANK", NULL, NULL, NULL, NULL},
    {"mpiexec.hydra", false, for_hydra, "-wdir", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS", NULL},
    {"mpirun.openmpi", true, for_open_mpi, "--wdir", "PMIX_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
     "OMPI_COMM_WORLD_LOCAL_SIZE", NULL},
};

const struct cluster_launcher *cluster_launcher_find(const char *name)
{
    for (size_t i = 0; i < CLUSTER_LAUNCHERS; i++)
        if (strcmp(name, cluster_launchers[i].name) == 0)
            return &cluster_launchers[i];
    return NULL;
}

static const char *absolute(const char *path)
{
    const char *resolved = realpath(path, NULL);

    if (!resolved)
        tool_fail(EXIT_FAILURE, "cannot find %s: %s", path, strerror(errno));
    return resolved;
}

static void add_program(struct translation *translation, int index)
{
    const struct program *program = &translation->options->programs[index];
    int words = 0;

    while (program->arguments[words])
        words++;
    texts_extend(&translation->words, &program->repeated);
    if (translation->layout->has_size)
        add_pair(translation, "-n", tool_format("%d", program->ranks));
    if (program->directory)
        add_pair(translation, "-wdir", absolute(program->directory));
    add_pair(translation, "-words", tool_format("%d", words));
    add(translation, translation->commands[index].path);
    for (int i = 1; i < words; i++)
        add(translation, program->arguments[i]);
}

/* The other hosts need mpiexec's directory only if a program is to run there, or files of output are relative to it. */
void add_ranks_command(struct translation *translation, const struct cluster_launcher *launcher)
{
    const struct options *options = translation->options;

    if (translation->layout->has_size)
        add_pair(translation, "-n", tool_format("%d", options->size));
    if (options->program_count == 1 && options->programs[0].directory && !options->streams.files[0] &&
        !options->streams.files[1])
        add_pair(translation, launcher->directory_option, absolute(options->programs[0].directory));
    add(translation, absolute("/proc/self/exe"));
    add_pair(translation, "--as-rank", launcher->name);

    size_t first = translation->words.count;
    if (translation->layout->has_hosts && !launcher->host_index)
        add_pair(translation, "--on-hosts", rank_map_text(&translation->layout->map));
    if (options->placement.rank_file)
        add_pair(translation, "--at-places",
                 texts_join(&(struct texts){options->placement.places.entries, (size_t)options->size}, "/"));
    for (int index = 0; index < options->program_count; index++)
        add_program(translation, index);
    for (char **word = translation->words.entries + first; first < translation->words.count; first++, word++)
        if (**word == '-' || **word == ':' || **word == SEAT_ESCAPE)
            *word = tool_format("%c%s", SEAT_ESCAPE, *word);
}
