#include "tools/launch/options/handlers.h"

#include "lib/diagnosis/profile/outputs.h"
#include "lib/pmi/pmi_wire.h"
#include "support/text.h"
#include "tools/launch/parent.h"
#include "tools/launch/seat.h"
#include "tools/tool.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

void set_umask(struct parser *parser)
{
    const char *text = parser_text(parser);
    char *end;
    unsigned long mask = strtoul(text, &end, 8);

    if (end == text || *end || mask > 0777)
        parser_reject(parser, text, "an octal mask such as 022");
    parser->program->umask = (unsigned)mask;
    parser->program->has_umask = true;
}

void set_program_file(struct parser *parser)
{
    if (parser->program_file)
        tool_fail(STATUS_USAGE, "%s: the programs come from %s already", parser->option, parser->program_file);
    parser->program_file = parser_text(parser);
}

/* As a variable it also reaches Hydra, after a hand-over. The size limits nothing, so none is infinite enough. */
void set_universe_size(struct parser *parser)
{
    const char *text = parser_text(parser);

    parser->options->universe_is_slots = strcasecmp(text, "system") == 0;
    if (parser->options->universe_is_slots || strcasecmp(text, "infinite") == 0)
        unsetenv(UNIVERSE_VARIABLE);
    else
        setenv(UNIVERSE_VARIABLE, tool_format("%d", to_count(text, parser->option)), 1);
}

void set_display(struct parser *parser)
{
    static const char *const choices[] = {"allocation", "bindings", "map", "map-devel", "topology", "cpus", NULL};
    static const char *const meanings[] = {"--display-allocation", "--report-bindings", "--display-map",
                                           "--display-map",        "--display-topo",    "--display-topo"};
    struct texts parts = texts_split(parser_text(parser), ",");

    for (size_t i = 0; i < parts.count; i++) {
        int index = word_among(parts.entries[i], choices);

        if (index < 0)
            parser_reject(parser, parts.entries[i], "map, bind, allocation, topo or cpus");
        PARSER_APPLY(parser, meanings[index]);
    }
}

/* [[[DAYS:]HOURS:]MINUTES:]SECONDS */
static double to_duration(const struct parser *parser, const char *text)
{
    static const int units[] = {1, 60, 60 * 60, 24 * 60 * 60};
    struct texts parts = texts_split(text, ":");
    double seconds = 0;

    if (parts.count == 0 || parts.count > COUNT_OF(units))
        parser_reject(parser, text, "a time such as 90 or 1:30:00");
    for (size_t i = 0; i < parts.count; i++)
        seconds += to_seconds(parts.entries[i], parser->option) * units[parts.count - 1 - i];
    return seconds;
}

static void set_runtime_option(struct parser *parser, const char *text)
{
    enum { TIMEOUT, SPAWN_TIMEOUT, PROCESS_TABLE, DO_NOT_LAUNCH, CHILD_JOBS, NONZERO, ENVIRONMENT, FIRST_REFUSED };
    static const char *const choices[] = {"timeout",
                                          "spawn-timeout",
                                          "output-proctable",
                                          "donotlaunch",
                                          "report-child-jobs-separately",
                                          "error-nonzero-status",
                                          "fwd-environment",
                                          "recoverable",
                                          "autorestart",
                                          "continuous",
                                          "notifyerrors",
                                          NULL};
    static const char *const harmless[] = {"show-progress",           "report-state-on-timeout", "get-stack-traces",
                                           "aggregate-help-messages", "default-exec-agent",      NULL};
    const char *value = strchr(text, '=') ? strchr(text, '=') + 1 : NULL;
    int index = word_among(text, choices);

    if (index == SPAWN_TIMEOUT || (index < 0 && word_among(text, harmless) >= 0))
        return;
    bool is_on = !value || index <= PROCESS_TABLE || to_switch(value, parser->option);
    if (index == TIMEOUT)
        PARSER_APPLY(parser, "--timeout", tool_format("%f", to_duration(parser, value ? value : "")));
    else if (index == PROCESS_TABLE && (!value || strcmp(value, "-") == 0))
        PARSER_APPLY(parser, "--output-proctable");
    else if (index == DO_NOT_LAUNCH)
        parser->options->reports.is_all = is_on;
    else if (index == CHILD_JOBS)
        parser->options->ignores_spawned = is_on;
    else if (index <= PROCESS_TABLE || is_on == (index >= FIRST_REFUSED))
        tool_fail(STATUS_USAGE,
                  "%s %s is not supported: a rank that fails ends the job, and `--help all` lists what is",
                  parser->option, text);
}

void set_runtime_options(struct parser *parser)
{
    struct texts parts = texts_split(parser_text(parser), ",");

    for (size_t i = 0; i < parts.count; i++)
        set_runtime_option(parser, parts.entries[i]);
}

void check_signals(struct parser *parser)
{
    static const char *const names[] = {"HUP", "INT", "QUIT", "TERM", "USR1", "USR2", NULL};
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    struct texts parts = texts_split(parser_text(parser), ",");

    for (size_t i = 0; i < parts.count; i++) {
        const char *name = parts.entries[i] + (strncasecmp(parts.entries[i], "SIG", 3) == 0 ? 3 : 0);
        int number = 0;

        pmi_parse_number(name, &number);
        if (word_among(name, names) < 0 && !numbers_have(&(struct numbers){(int *)numbers, COUNT_OF(numbers)}, number))
            parser_reject(parser, parts.entries[i],
                          "HUP, INT, QUIT, TERM, USR1 or USR2, the signals that are passed on");
    }
}

void check_error_handler(struct parser *parser)
{
    const char *text = parser_text(parser);

    if (strcasecmp(text, "mpi_errors_are_fatal") != 0 && strcasecmp(text, "fatal") != 0)
        parser_reject(parser, text, "mpi_errors_are_fatal; set another with MPI_Comm_set_errhandler");
}

/* The path is made absolute, since ranks may start in another directory. */
static void set_record_output(struct parser *parser, enum output output, const char *variable, const char *value)
{
    char problem[OUTPUT_PROBLEM_MAX], resolved[SETTING_TEXT_MAX];

    if (!*value)
        tool_fail(STATUS_USAGE, "%s needs the name of a file", parser->option);
    if (!output_check(output, value, problem) || !output_resolve(value, resolved))
        tool_fail(STATUS_USAGE, "%.*s is \"%s\", %s", (int)strcspn(parser->option, "="), parser->option, value,
                  problem);
    PARSER_APPLY(parser, "-genv", variable, tool_format("%s", resolved));
}

void set_profile(struct parser *parser)
{
    const char *next = *parser->next;

    if (!parser->attached_value && next && output_format(next) >= FORMAT_HTML && output_format(next) <= FORMAT_OTF2)
        tool_fail(STATUS_USAGE, "%s takes its file after an equals sign: --profile=%s", parser->option, next);
    set_record_output(parser, OUTPUT_PROFILE, "MINIMPI_PROFILE", parser->attached_value ? parser_text(parser) : "on");
}

void set_trace(struct parser *parser)
{
    set_record_output(parser, OUTPUT_TRACE, "MINIMPI_TRACE", parser_text(parser));
}

static void print_lines(const char *const lines[])
{
    for (; *lines; lines++)
        puts(*lines);
}

void print_help(struct parser *parser)
{
    printf("Usage: %s [OPTION...] PROGRAM [ARGUMENT...] [: [OPTION...] PROGRAM [ARGUMENT...]]...\n"
           "Runs an MPI job on this machine, or hands it to srun, PRRTE or Hydra for several.\n",
           program_invocation_short_name);
    print_lines(common_help);
    if (parser->attached_value || *parser->next)
        print_lines(further_help);
    puts("\nOptions take one dash or two. The status is that of the first rank to fail.");
    tool_finish();
}

void print_version(struct parser *parser)
{
    (void)parser;
    printf("%s (minimpi) %s\n", program_invocation_short_name, MINIMPI_VERSION);
    tool_finish();
}

void set_spawned(struct parser *parser)
{
    const char *port = getenv(PMI_PARENT_VARIABLE);

    if (!port)
        tool_fail(STATUS_USAGE, "%s is only for MPI_Comm_spawn", parser->option);
    texts_append(&parser->options->common.variables.set, tool_format(PMI_PARENT_VARIABLE "=%s", port));
    parser->options->is_spawned = true;
    parent_detach();
}

void set_seat(struct parser *parser)
{
    parser->options->seat.launcher = parser_text(parser);
    for (char **word = parser->next; *word; word++)
        *word += **word == SEAT_ESCAPE;
}

void set_words(struct parser *parser)
{
    parser->words = parser_count(parser);
}
