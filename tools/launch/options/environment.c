#include "tools/launch/options/handlers.h"

#include "lib/pmi/pmi_wire.h"
#include "support/text.h"
#include "tools/tool.h"

#include <stdlib.h>

static char *take_name(struct parser *parser)
{
    char *name = parser_text(parser);

    if (!*name || *name == '=')
        parser_reject(parser, name, "the name of a variable");
    return name;
}

/* Takes NAME VALUE, or NAME=VALUE. A variable that another launcher would act on is an option too. */
static void take_variable(struct parser *parser, struct variables *variables)
{
    char *entry = take_name(parser);

    if (!strchr(entry, '='))
        entry = tool_format("%s=%s", entry, parser_text(parser));
    variables_put(&variables->set, entry);

    const char *name = tool_format("%.*s", (int)strcspn(entry, "="), entry), *value = strchr(entry, '=') + 1;
    bool is_parameter = take_word(&name, "OMPI_MCA_") || take_word(&name, "PRTE_MCA_");
    if (*value)
        parser_apply_parameter(parser, is_parameter ? "mca" : "env", name, value);
}

void set_program_variable(struct parser *parser)
{
    take_variable(parser, &parser->program->variables);
}

void set_job_variable(struct parser *parser)
{
    take_variable(parser, &parser->options->common.variables);
}

static void export(struct parser *parser, const char *entry)
{
    if (strchr(entry, '='))
        PARSER_APPLY(parser, parser->is_first ? "-genv" : "-env", entry);
    else
        PARSER_APPLY(parser, parser->is_first ? "--all-keep-variable" : "--keep-variable", entry);
}

void export_variable(struct parser *parser)
{
    export(parser, take_name(parser));
}

void export_variables(struct parser *parser)
{
    struct texts entries = texts_split(parser_text(parser), ";");

    for (size_t i = 0; i < entries.count; i++)
        export(parser, entries.entries[i]);
}

const char *parser_variable(const struct parser *parser, const char *name)
{
    char *start = tool_format("%s=", name);
    const char *value = variables_value(&parser->program->variables.set, start);

    if (!value)
        value = variables_value(&parser->options->common.variables.set, start);
    free(start);
    return value ? value : getenv(name);
}

static void extend_variable(struct parser *parser, bool is_in_front)
{
    const char *text = take_name(parser), *bracket = strchr(text, '[');

    if (bracket == text || strchr(text, '=') || (bracket && (!bracket[1] || strcmp(bracket + 2, "]") != 0)))
        parser_reject(parser, text, "a name with a separator, as in PATH[:]");

    const char *name = tool_format("%.*s", (int)strcspn(text, "["), text), *old = parser_variable(parser, name);
    const char *more = parser_text(parser);
    export(parser, !old || !*old ? tool_format("%s=%s", name, more)
                                 : tool_format("%s=%s%c%s", name, is_in_front ? more : old, bracket ? bracket[1] : ':',
                                               is_in_front ? old : more));
}

void prepend_to_variable(struct parser *parser)
{
    extend_variable(parser, true);
}

void append_to_variable(struct parser *parser)
{
    extend_variable(parser, false);
}

static void take_names(struct parser *parser, struct texts *names)
{
    struct texts more = texts_split(parser_text(parser), ",");

    texts_extend(names, &more);
}

void list_program_variables(struct parser *parser)
{
    take_names(parser, &parser->program->variables.listed);
    parser->program->variables.inheritance = INHERIT_LISTED;
}

void list_job_variables(struct parser *parser)
{
    take_names(parser, &parser->options->common.variables.listed);
    parser->options->common.variables.inheritance = INHERIT_LISTED;
}

void export_to_program(struct parser *parser)
{
    texts_append(&parser->program->variables.exported, parser_text(parser));
}

void export_to_job(struct parser *parser)
{
    texts_append(&parser->options->common.variables.exported, parser_text(parser));
}

void exclude_program_variables(struct parser *parser)
{
    take_names(parser, &parser->program->variables.excluded);
}

void exclude_job_variables(struct parser *parser)
{
    take_names(parser, &parser->options->common.variables.excluded);
}

void set_gpus(struct parser *parser)
{
    const char *text = parser_text(parser);
    int *count = &parser->options->gpus_per_rank;

    parser->options->has_gpus = strcasecmp(text, "auto") != 0;
    if (parser->options->has_gpus && (!pmi_parse_number(text, count) || *count < 0 || *count > GPUS_MAX))
        parser_reject(parser, text, "AUTO or a number of GPUs");
}
