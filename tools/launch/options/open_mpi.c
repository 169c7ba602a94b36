/* Open MPI's parameters. The table has those that mean something here. */
#include "tools/launch/options/handlers.h"

#include "tools/launch/text_file.h"
#include "tools/tool.h"

#include <string.h>

void set_parameter(struct parser *parser)
{
    const char *key = parser_text(parser);

    parser_apply_parameter(parser, "mca", key, parser_text(parser));
}

/* KEY = VALUE, wherever the blanks are. */
static void apply_assignment(struct parser *parser, const struct texts *words)
{
    char *line = texts_join(words, " "), *sign = strchr(line, '=');

    if (!sign)
        parser_reject(parser, line, "-x VARIABLE, --mca KEY VALUE or KEY = VALUE");
    line[strcspn(line, " =")] = '\0';
    parser_apply_parameter(parser, "mca", line, sign + 1 + strspn(sign + 1, " "));
}

void read_tuning(struct parser *parser)
{
    struct texts paths = texts_split(parser_text(parser), ","), words;

    for (size_t i = 0; i < paths.count; i++) {
        struct text_file file = text_file_open(paths.entries[i], "file of Open MPI's parameters");

        while (next_words(&file, &words)) {
            parser->option = tool_format("%s", file.place);
            if (*words.entries[0] == '-')
                parser_apply_words(parser, words.entries);
            else
                apply_assignment(parser, &words);
        }
    }
}

/* The other mappers come with the options that need them. */
void set_mapper(struct parser *parser)
{
    if (strcmp(parser_text(parser), "seq") == 0)
        PARSER_APPLY(parser, "--map-by", "seq");
}
