#include "tools/launch/options.h"

#include "lib/pmi/pmi_wire.h"
#include "tools/launch/parent.h"
#include "tools/tool.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TIMEOUT_MAX = 1000000000 };

static const char usage[] =
    "Usage: %s [OPTION...] PROGRAM [ARGUMENT...] [: [OPTION...] PROGRAM [ARGUMENT...]]...\n"
    "Runs an MPI job on this machine, or hands it to srun, PRRTE or Hydra for several.\n"
    "\n"
    "For one program:\n"
    "  -n, -np N            start N ranks (default 1)\n"
    "  -env NAME VALUE      set a variable\n"
    "  -wdir DIRECTORY      start the ranks there\n"
    "For the whole job:\n"
    "  -genv NAME VALUE     set a variable\n"
    "  -x NAME[=VALUE]      the same; after a colon, for that program only\n"
    "  -usize N             the value of MPI_UNIVERSE_SIZE (default: $MPIEXEC_UNIVERSE_SIZE, or the processors)\n"
    "  --bind-to LEVEL      none (default), core, hwthread, l1cache, l2cache, l3cache, numa or package\n"
    "  --cpus-per-rank N    bind each rank to N cores, or to N of LEVEL\n"
    "  --tag-output         start each line with [RANK]\n"
    "  --timeout SECONDS    end the job after this long, with status 124 (default: $MPIEXEC_TIMEOUT)\n"
    "  --grace SECONDS      wait no longer for ranks that handle a signal, or for what they leave running\n"
    "  -h, --help           print this text\n"
    "  -V, --version        print the version\n"
    "For several hosts, and in a Slurm allocation of several nodes:\n"
    "  -host HOST[:N],...   run on these hosts, with N slots each (default 1); without -n, fill the slots\n"
    "  -hostfile FILE       the same, from lines such as HOST, HOST:N or HOST slots=N\n"
    "  -ppn N               give every host N slots\n"
    "  --via LAUNCHER       srun, prterun, mpiexec.hydra or mpirun.openmpi (default: the first that is there)\n"
    "  --show               print the launcher's command instead of running it\n"
    "\n"
    "Options take one dash or two. --allow-run-as-root, --oversubscribe and --map-by :OVERSUBSCRIBE\n"
    "are accepted and never needed. The status is that of the first rank to fail.\n";

struct parser {
    struct options *options;
    struct program *program;
    char **next;
    const char *option;   /* as the user wrote it */
    char *attached_value; /* of --option=value, until it is taken */
    int words;            /* of the next program, if that was given; else it ends at a colon */
};

static char *take_value(struct parser *parser)
{
    char *value = parser->attached_value ? parser->attached_value : *parser->next++;

    if (!value)
        tool_fail(STATUS_USAGE, "%s needs a value", parser->option);
    parser->attached_value = NULL;
    return value;
}

static int take_count(struct parser *parser)
{
    const char *text = take_value(parser);
    int count;

    if (!pmi_parse_number(text, &count) || count < 1 || count > RANKS_MAX)
        tool_fail(STATUS_USAGE, "%s is \"%s\", not a number from 1 to %d", parser->option, text, RANKS_MAX);
    return count;
}

static double to_seconds(const char *text, const char *name)
{
    char *end;
    double seconds = strtod(text, &end);

    if (end == text || *end || !(seconds >= 0 && seconds <= TIMEOUT_MAX))
        tool_fail(STATUS_USAGE, "%s is \"%s\", not a number of seconds", name, text);
    return seconds;
}

static char *take_name(struct parser *parser)
{
    char *name = take_value(parser);

    if (!*name || *name == '=')
        tool_fail(STATUS_USAGE, "%s is \"%s\", not the name of a variable", parser->option, name);
    return name;
}

/* Takes NAME VALUE, or NAME=VALUE. */
static void take_variable(struct parser *parser, struct texts *variables)
{
    char *name = take_name(parser);

    texts_append(variables, strchr(name, '=') ? name : tool_format("%s=%s", name, take_value(parser)));
}

static void set_ranks(struct parser *parser)
{
    parser->program->ranks = take_count(parser);
    parser->options->has_count = true;
}

/* Other launchers would give hosts after a colon to that program alone. */
static struct hosts *hosts_of_job(const struct parser *parser)
{
    if (parser->program != parser->options->programs)
        tool_fail(STATUS_USAGE, "%s applies to the whole job: put it before the first program", parser->option);
    return &parser->options->hosts;
}

static void add_hosts(struct parser *parser)
{
    hosts_add_list(hosts_of_job(parser), take_value(parser), parser->option);
}

static void add_host_file(struct parser *parser)
{
    hosts_add_file(hosts_of_job(parser), take_value(parser));
}

static void set_ranks_per_host(struct parser *parser)
{
    parser->options->ranks_per_host = take_count(parser);
}

static void set_launcher(struct parser *parser)
{
    parser->options->launcher = take_value(parser);
}

static void set_showing(struct parser *parser)
{
    parser->options->only_shows = true;
}

static void set_directory(struct parser *parser)
{
    parser->program->directory = take_value(parser);
}

static void set_program_variable(struct parser *parser)
{
    take_variable(parser, &parser->program->variables);
}

static void set_job_variable(struct parser *parser)
{
    take_variable(parser, &parser->options->variables);
}

static void export_variable(struct parser *parser)
{
    bool is_first = parser->program == parser->options->programs;
    struct texts *variables = is_first ? &parser->options->variables : &parser->program->variables;
    char *entry = take_name(parser);

    if (strchr(entry, '=')) /* a bare name is inherited anyway */
        texts_append(variables, entry);
}

/* As a variable it also reaches Hydra, after a hand-over. */
static void set_universe_size(struct parser *parser)
{
    char text[16];

    snprintf(text, sizeof text, "%d", take_count(parser));
    setenv(UNIVERSE_VARIABLE, text, 1);
}

/* This and the next are for MPI_Comm_spawn. This one comes first, so that its caller hears of any mistake. */
static void set_spawned(struct parser *parser)
{
    const char *port = getenv(PMI_PARENT_VARIABLE);

    if (!port)
        tool_fail(STATUS_USAGE, "%s is only for MPI_Comm_spawn", parser->option);
    texts_append(&parser->options->variables, tool_format(PMI_PARENT_VARIABLE "=%s", port));
    parser->options->is_spawned = true;
    parent_detach();
}

static void set_words(struct parser *parser)
{
    if (!pmi_parse_number(take_value(parser), &parser->words))
        tool_fail(STATUS_USAGE, "%s needs a number", parser->option);
}

static void set_binding(struct parser *parser)
{
    const char *text = take_value(parser);
    char level[32];

    /* Open MPI's qualifiers, as in core:overload-allowed, ask for what happens anyway. */
    snprintf(level, sizeof level, "%.*s", (int)strcspn(text, ":"), text);
    parser->options->refuses_binding = strcasecmp(level, "none") == 0;
    parser->options->binds = true;
    if (!parser->options->refuses_binding && !hardware_level_find(level, &parser->options->bind_level))
        tool_fail(STATUS_USAGE, "%s is \"%s\", not none, core, hwthread, l1cache, l2cache, l3cache, numa or package",
                  parser->option, text);
}

static void set_cpus_per_rank(struct parser *parser)
{
    parser->options->objects_per_rank = take_count(parser);
    parser->options->binds = true;
}

static void set_tagging(struct parser *parser)
{
    parser->options->tags_output = true;
}

static void set_timeout(struct parser *parser)
{
    parser->options->timeout = to_seconds(take_value(parser), parser->option);
}

static void set_grace(struct parser *parser)
{
    parser->options->grace = to_seconds(take_value(parser), parser->option);
}

static void accept_mapping(struct parser *parser)
{
    const char *text = take_value(parser);
    const char *qualifier = strchr(text, ':');

    if (!qualifier || strcasecmp(qualifier, ":oversubscribe") != 0)
        tool_fail(STATUS_USAGE, "%s %s is not supported; use --bind-to and --cpus-per-rank", parser->option, text);
}

static void ignore(struct parser *parser)
{
    (void)parser;
}

static void print_help(struct parser *parser)
{
    (void)parser;
    printf(usage, program_invocation_short_name);
    tool_finish();
}

static void print_version(struct parser *parser)
{
    (void)parser;
    printf("%s (minimpi) %s\n", program_invocation_short_name, MINIMPI_VERSION);
    tool_finish();
}

static const struct {
    const char *name;
    void (*apply)(struct parser *parser);
} known_options[] = {
    {"n", set_ranks},
    {"np", set_ranks},
    {"wdir", set_directory},
    {"env", set_program_variable},
    {"genv", set_job_variable},
    {"x", export_variable},
    {"usize", set_universe_size},
    {"spawned", set_spawned},
    {"words", set_words},
    {"bind-to", set_binding},
    {"cpus-per-rank", set_cpus_per_rank},
    {"tag-output", set_tagging},
    {"timeout", set_timeout},
    {"grace", set_grace},
    {"host", add_hosts},
    {"hosts", add_hosts},
    {"H", add_hosts},
    {"hostfile", add_host_file},
    {"machinefile", add_host_file},
    {"f", add_host_file},
    {"ppn", set_ranks_per_host},
    {"npernode", set_ranks_per_host},
    {"via", set_launcher},
    {"show", set_showing},
    {"map-by", accept_mapping},
    {"allow-run-as-root", ignore},
    {"oversubscribe", ignore},
    {"h", print_help},
    {"help", print_help},
    {"V", print_version},
    {"version", print_version},
};

static void parse_option(struct parser *parser)
{
    char *name = *parser->next++;

    parser->option = name;
    name += name[1] == '-' ? 2 : 1;
    size_t length = strcspn(name, "=");
    parser->attached_value = name[length] ? name + length + 1 : NULL;
    for (size_t i = 0; i < COUNT_OF(known_options); i++) {
        if (strlen(known_options[i].name) == length && strncmp(name, known_options[i].name, length) == 0) {
            known_options[i].apply(parser);
            if (parser->attached_value)
                tool_fail(STATUS_USAGE, "%s: this option takes no value", parser->option);
            return;
        }
    }
    tool_fail(STATUS_USAGE, "unknown option %s; --help lists the options", parser->option);
}

static bool next_is(const struct parser *parser, const char *word)
{
    return *parser->next && strcmp(*parser->next, word) == 0;
}

/* Returns whether another program follows. */
static bool parse_program(struct parser *parser)
{
    while (*parser->next && **parser->next == '-' && !next_is(parser, "--"))
        parse_option(parser);
    parser->next += next_is(parser, "--");
    if (!*parser->next || next_is(parser, ":"))
        tool_fail(STATUS_USAGE, "no program to run; --help shows the usage");

    char **argument = parser->program->arguments;
    while (*parser->next && (argument - parser->program->arguments < parser->words || !next_is(parser, ":")))
        *argument++ = *parser->next++;
    parser->words = 0;
    return *parser->next++ != NULL;
}

/* A lone program with no count fills the slots. */
static void place_ranks(struct options *options)
{
    struct hosts *hosts = &options->hosts;
    int64_t slots = hosts->count > 0 ? 0 : options->ranks_per_host;

    for (size_t i = 0; i < hosts->count; i++) {
        if (options->ranks_per_host > 0)
            hosts->entries[i].slots = options->ranks_per_host;
        slots += hosts->entries[i].slots;
    }
    if (slots > 0 && !options->has_count && options->program_count == 1) {
        if (slots > RANKS_MAX)
            tool_fail(STATUS_USAGE, "a job has at most %d ranks", RANKS_MAX);
        options->size = options->programs[0].ranks = (int)slots;
    }
    hosts_fill(hosts, options->size);
}

void options_parse(int count, char **arguments, struct options *options)
{
    size_t room = (size_t)count + 1; /* no list can be longer than the command line */
    struct parser parser = {.options = options, .next = arguments + 1};
    const char *timeout = getenv("MPIEXEC_TIMEOUT");

    *options = (struct options){.programs = tool_allocate(room, sizeof(struct program)),
                                .bind_level = HARDWARE_CORE,
                                .objects_per_rank = 1,
                                .grace = NO_GRACE_LIMIT,
                                .timeout = timeout && *timeout ? to_seconds(timeout, "MPIEXEC_TIMEOUT") : 0};
    for (bool more = true; more;) {
        parser.program = &options->programs[options->program_count++];
        *parser.program = (struct program){.ranks = 1, .arguments = tool_allocate(room, sizeof(char *))};
        more = parse_program(&parser);
        options->size += parser.program->ranks;
        if (options->size > RANKS_MAX)
            tool_fail(STATUS_USAGE, "a job has at most %d ranks", RANKS_MAX);
    }
    if (pmi_universe_size() == 0)
        tool_fail(STATUS_USAGE, UNIVERSE_VARIABLE " is \"%s\", not a number of processes", getenv(UNIVERSE_VARIABLE));
    options->binds = options->binds && !options->refuses_binding;
    place_ranks(options);
}
