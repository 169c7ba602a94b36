/* The programs of the command line, or of the file that it names. */
#include "tools/launch/options.h"

#include "lib/pmi/pmi_wire.h"
#include "support/text.h"
#include "tools/launch/options/handlers.h"
#include "tools/launch/text_file.h"
#include "tools/tool.h"

#include <stdlib.h>

static bool next_is(const struct parser *parser, const char *word)
{
    return *parser->next && strcmp(*parser->next, word) == 0;
}

static _Noreturn void fail_at(const struct parser *parser, const char *problem)
{
    tool_fail(STATUS_USAGE, "%s%s%s", parser->place ? parser->place : "", parser->place ? ": " : "", problem);
}

/* Word processors and web pages turn hyphens into dashes and minus signs. */
static void check_for_dash(const struct parser *parser, const char *word)
{
    if (word && (starts_with(word, "\xE2\x80\x93") || starts_with(word, "\xE2\x80\x94") ||
                 starts_with(word, "\xE2\x80\x90") || starts_with(word, "\xE2\x88\x92")))
        fail_at(parser, tool_format("%s starts with a typographic dash; options take the plain one, -", word));
}

static struct texts copy_of(const struct texts *texts)
{
    struct texts copy = {0};

    texts_extend(&copy, texts);
    return copy;
}

static struct program program_like(const struct program *model)
{
    struct program program = *model;

    program.variables.set = copy_of(&model->variables.set);
    program.variables.listed = copy_of(&model->variables.listed);
    program.variables.excluded = copy_of(&model->variables.excluded);
    program.variables.exported = copy_of(&model->variables.exported);
    program.repeated = copy_of(&model->repeated);
    return program;
}

static void move_hosts(struct hosts *to, struct hosts *from)
{
    hosts_extend(to, from);
    if (from->count > 0)
        to->takes_turns = from->takes_turns;
    *from = (struct hosts){0};
}

static void take_arguments(struct parser *parser)
{
    struct options *options = parser->options;
    struct texts arguments = {0};

    check_for_dash(parser, *parser->next);
    while (*parser->next && (parser->words ? arguments.count < (size_t)parser->words : !next_is(parser, ":")))
        texts_append(&arguments, *parser->next++);
    texts_append(&arguments, NULL);
    parser->program->arguments = arguments.entries;
    parser->words = 0;
    options->programs = tool_extend(options->programs, (size_t)options->program_count, sizeof *options->programs);
    options->programs[options->program_count++] = *parser->program;
}

/* Options that no program follows are for all the later programs of a file. */
static void take_model(struct parser *parser, struct program *model)
{
    *model = *parser->program;
    move_hosts(&parser->options->common.named_hosts, &model->named_hosts);
    move_hosts(&parser->options->common.filed_hosts, &model->filed_hosts);
}

/* Takes the programs of the command line, or of one line of a file. */
static void parse_line(struct parser *parser, struct program *model)
{
    for (bool needs_program = false;; parser->is_first = false) {
        *parser->program = program_like(model);
        while (*parser->next && **parser->next == '-' && !next_is(parser, "--"))
            parser_apply_next(parser);
        parser->next += next_is(parser, "--");
        if (!*parser->next && !needs_program && parser->program_file) {
            take_model(parser, model);
            return;
        }
        if (!*parser->next || next_is(parser, ":"))
            fail_at(parser, "no program to run; --help shows the usage");
        take_arguments(parser);
        if (!*parser->next)
            return;
        parser->next += next_is(parser, ":");
        if (!*parser->next && parser->place) /* a line of a file may end with the colon that it stands for */
            return;
        needs_program = true;
    }
}

static void parse_file(struct parser *parser, struct program *model)
{
    struct text_file file = text_file_open(parser->program_file, "file of programs");
    struct texts words;

    if (parser->options->program_count > 0)
        tool_fail(STATUS_USAGE, "the programs are in %s, so the command line cannot name %s as well",
                  parser->program_file, parser->options->programs[0].arguments[0]);
    parser->is_first = false;
    while (next_words(&file, &words)) {
        parser->next = words.entries + (strcmp(words.entries[0], ":") == 0);
        parser->place = file.place;
        parse_line(parser, model);
    }
    if (parser->options->program_count == 0)
        tool_fail(STATUS_USAGE, "%s names no program to run", parser->program_file);
}

/* The first program's hostfile is the job's. So are its hosts, unless every other program has some of its own. */
static void share_first_hosts(struct options *options)
{
    struct program *first = options->programs, *common = &options->common;
    bool has_follower = options->program_count == 1, has_own_files = true;

    for (const struct program *program = first + 1; program < first + options->program_count; program++) {
        has_follower |= program->named_hosts.count == 0 && program->filed_hosts.count == 0;
        has_own_files &= program->filed_hosts.count > 0;
    }
    if (common->filed_hosts.count == 0 && (has_follower || !has_own_files))
        move_hosts(&common->filed_hosts, &first->filed_hosts);
    if (common->named_hosts.count == 0 && has_follower && first->filed_hosts.count == 0 &&
        (options->program_count == 1 || common->filed_hosts.count == 0))
        move_hosts(&common->named_hosts, &first->named_hosts);
}

static void finish(struct parser *parser)
{
    struct options *options = parser->options;
    const char *second_word = options->programs[0].arguments[1];

    if (second_word && strcmp(second_word, "--as-rank") == 0)
        tool_fail(STATUS_USAGE, "the cluster launcher leads back to minimpi's mpiexec; name another with --via");
    for (struct program *program = options->programs; program < options->programs + options->program_count; program++) {
        program->directory = program->directory ? program->directory : options->common.directory;
        program->search_path = program->search_path ? program->search_path : options->common.search_path;
    }
    share_first_hosts(options);
    parser->program = options->programs;
    finish_intel_pinning(parser);
    if (pmi_universe_size() == 0)
        tool_fail(STATUS_USAGE, UNIVERSE_VARIABLE " is \"%s\", not a number of processes", getenv(UNIVERSE_VARIABLE));
}

void options_parse(char **arguments, struct options *options)
{
    struct program current, model = {0};
    struct parser parser = {.options = options, .program = &current, .next = arguments, .is_first = true};
    const char *timeout = getenv("MPIEXEC_TIMEOUT");

    *options = (struct options){.grace = NO_GRACE_LIMIT,
                                .timeout = timeout && *timeout ? to_seconds(timeout, "MPIEXEC_TIMEOUT") : 0};
    parse_line(&parser, &model);
    if (parser.program_file)
        parse_file(&parser, &model);
    finish(&parser);
}
