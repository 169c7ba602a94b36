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
void take_variable(struct parser *parser, struct variables *variables)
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

void extend_variable(struct parser *parser, bool is_in_front)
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

void add_names(struct texts *names, const char *list)
{
    struct texts more = texts_split(list, ",");

    texts_extend(names, &more);
}

void list_variables(struct variables *variables, const char *list)
{
    add_names(&variables->listed, list);
    variables->inheritance = INHERIT_LISTED;
}

void set_gpus(struct parser *parser)
{
    const char *text = parser_text(parser);
    int *count = &parser->options->gpus_per_rank;

    parser->options->has_gpus = strcasecmp(text, "auto") != 0;
    if (parser->options->has_gpus && (!pmi_parse_number(text, count) || *count < 0 || *count > GPUS_MAX))
        parser_reject(parser, text, "AUTO or a number of GPUs");
}
