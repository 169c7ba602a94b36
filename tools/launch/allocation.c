#include "tools/launch/allocation.h"

#include "lib/pmi/pmi_wire.h"
#include "support/text.h"
#include "tools/launch/texts.h"
#include "tools/tool.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const char *value_of(const char *variable)
{
    const char *value = getenv(variable);

    return value && *value ? value : NULL;
}

/* Returns 1 unless it is a count. */
static int count_in(const char *variable)
{
    int number;

    return pmi_parse_number(getenv(variable), &number) && number > 1 ? MIN(number, RANKS_MAX) : 1;
}

/* A shell from `srun --pty` is a step of one task. */
static bool is_a_rank(void)
{
    return count_in("SLURM_STEP_NUM_TASKS") > 1 || count_in("PMI_SIZE") > 1 || count_in("OMPI_COMM_WORLD_SIZE") > 1 ||
           getenv(PMI_OWN_VARIABLE) || getenv(PMI_PROGRAM_VARIABLE);
}

bool slurm_counts_parse(const char *text, struct numbers *counts)
{
    do {
        int count = number_take(&text), repeats = 1;

        if (take_word(&text, "(x") && ((repeats = number_take(&text)) < 0 || !take_word(&text, ")")))
            return false;
        if (count < 0 || count > RANKS_MAX || counts->count + (size_t)repeats > RANKS_MAX)
            return false;
        while (repeats-- > 0)
            numbers_append(counts, count);
    } while (take_word(&text, ","));
    return !*text;
}

/* Within a step the variable may be about fewer hosts, and then does not count. */
static bool take_slurm_counts(struct hosts *hosts, const char *variable, int divisor)
{
    struct numbers counts = {0};

    if (value_of(variable) && !slurm_counts_parse(value_of(variable), &counts))
        tool_fail(STATUS_USAGE, "%s is \"%s\", not counts such as 4(x2),3", variable, value_of(variable));
    if (counts.count != hosts->count)
        return false;
    for (size_t i = 0; i < counts.count; i++)
        hosts->entries[i].slots = MAX(counts.entries[i] / divisor, 1);
    return true;
}

static void read_slurm(struct hosts *hosts, const char *variable)
{
    hosts_add_list(hosts, value_of(variable), variable);
    if (take_slurm_counts(hosts, "SLURM_TASKS_PER_NODE", 1))
        return;
    if (hosts->count == 1 && value_of("SLURM_NTASKS"))
        hosts->entries[0].slots = count_in("SLURM_NTASKS");
    else if (value_of("SLURM_NTASKS_PER_NODE") ||
             !take_slurm_counts(hosts, "SLURM_JOB_CPUS_PER_NODE", count_in("SLURM_CPUS_PER_TASK")))
        for (size_t i = 0; i < hosts->count; i++)
            hosts->entries[i].slots = count_in("SLURM_NTASKS_PER_NODE");
}

/* LSF's words are hosts, each of which may have its slots after it. */
static void read_words(struct hosts *hosts, const char *variable)
{
    struct texts words = texts_split(value_of(variable), " \t\n");

    for (size_t i = 0; i < words.count; i++) {
        bool has_count = i + 1 < words.count && pmi_parse_number(words.entries[i + 1], &(int){0});

        hosts_add_list(hosts, tool_format("%s:%s", words.entries[i], has_count ? words.entries[i + 1] : "1"), variable);
        i += has_count;
    }
}

static void read_file(struct hosts *hosts, const char *variable)
{
    if (access(value_of(variable), R_OK) != 0)
        tool_fail(STATUS_USAGE, "%s names %s, which cannot be read: %s; use -host localhost to run here", variable,
                  value_of(variable), strerror(errno));
    hosts_add_file(hosts, value_of(variable));
}

/* Slurm is first, since some sites have it set PBS_NODEFILE too. */
static const struct {
    const char *system, *variable;
    void (*read)(struct hosts *hosts, const char *variable);
} sources[] = {
    {"slurm", "SLURM_JOB_NODELIST", read_slurm}, {"slurm", "SLURM_NODELIST", read_slurm},
    {"pbs", "PBS_NODEFILE", read_file},          {"lsf", "LSB_MCPU_HOSTS", read_words},
    {"lsf", "LSB_DJOB_HOSTFILE", read_file},     {"lsf", "LSB_HOSTS", read_words},
    {"sge", "PE_HOSTFILE", read_file},           {"ll", "LOADL_HOSTFILE", read_file},
    {"cobalt", "COBALT_NODEFILE", read_file},
};

bool allocation_knows(const char *system)
{
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (strcmp(system, sources[i].system) == 0)
            return true;
    return false;
}

struct hosts allocation_find(const char *system)
{
    struct hosts hosts = {0};

    for (size_t i = 0; i < COUNT_OF(sources) && hosts.count == 0; i++)
        if (value_of(sources[i].variable) && (!system || strcmp(system, sources[i].system) == 0) && !is_a_rank())
            sources[i].read(&hosts, sources[i].variable);
    return hosts;
}

bool allocation_spans_slurm_nodes(void)
{
    return count_in("SLURM_JOB_NUM_NODES") > 1 && !is_a_rank();
}
