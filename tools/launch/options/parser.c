#include "tools/launch/options/parser.h"

#include "lib/pmi/pmi_wire.h"
#include "support/spelling.h"
#include "support/text.h"
#include "tools/tool.h"

#include <stdlib.h>

enum { DEPTH_MAX = 16, VALUES_MAX = 2 };

char *parser_text(struct parser *parser)
{
    char *value = parser->attached_value ? parser->attached_value : *parser->next++;

    if (!value)
        tool_fail(STATUS_USAGE, "%s needs a value", parser->option);
    parser->attached_value = NULL;
    if (parser->taken)
        texts_append(parser->taken, value);
    return value;
}

int parser_count(struct parser *parser)
{
    return to_count(parser_text(parser), parser->option);
}

double parser_seconds(struct parser *parser)
{
    return to_seconds(parser_text(parser), parser->option);
}

int parser_choice(struct parser *parser, const char *const choices[], const char *expected)
{
    const char *text = parser_text(parser);
    int index = word_among(text, choices);

    if (index < 0)
        parser_reject(parser, text, expected);
    return index;
}

void parser_reject(const struct parser *parser, const char *text, const char *expected)
{
    tool_fail(STATUS_USAGE, "%s is \"%s\", not %s", parser->option, text, expected);
}

static const char *without_dashes(const char *spelling)
{
    return spelling + MIN(strspn(spelling, "-"), 2);
}

static const struct option_row *find_row(const char *name, size_t length, bool is_option)
{
    for (const struct option_row *row = option_rows; row->spelling; row++)
        if ((*row->spelling == '-') == is_option && name_matches(name, length, without_dashes(row->spelling)))
            return row;
    return NULL;
}

/* A name that was cut short is nearest to the one that it starts. */
static const char *nearest_spelling(const char *name, size_t length)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;

    for (const struct option_row *row = option_rows; row->spelling; row++) {
        const char *known = without_dashes(row->spelling);
        size_t distance =
            length > 2 && strncmp(name, known, length) == 0 ? 1 : 2 * spelling_distance(name, length, known);

        if (*row->spelling == '-' && !row->is_internal && distance < least) {
            least = distance;
            nearest = row->spelling;
        }
    }
    return nearest;
}

/* The words are split before the values go in, so those stay text. */
static void apply_meaning(struct parser *parser, const struct option_row *row, char *const values[])
{
    struct texts words = texts_split(row->means, " ");

    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.entries[i], *mark = strchr(word, '$');

        if (mark)
            words.entries[i] = tool_format("%.*s%s%s", (int)(mark - word), word, values[mark[1] - '1'], mark + 2);
    }
    texts_append(&words, NULL);
    parser_apply_words(parser, words.entries);
}

static void carry_out(struct parser *parser, const struct option_row *row)
{
    char *values[VALUES_MAX] = {"", ""};

    if (row->refusal)
        tool_fail(STATUS_USAGE, "%s is not supported: %s", parser->option, row->refusal);
    if (row->apply) {
        row->apply(parser);
        return;
    }
    for (int i = 0; i < row->value_count; i++)
        values[i] = parser_text(parser);
    if (row->means && (!row->is_conditional || to_switch(values[0], parser->option)))
        apply_meaning(parser, row, values);
}

/* What an option stands for is repeated with it, and so is not noted again. */
static void apply_row(struct parser *parser, const struct option_row *row)
{
    struct texts values = {0}, *outer = parser->taken;

    parser->taken = row->is_repeated || outer ? &values : NULL;
    carry_out(parser, row);
    parser->taken = outer;
    if (row->is_repeated && !outer) {
        texts_append(&parser->program->repeated, row->spelling);
        texts_extend(&parser->program->repeated, &values);
    }
    free(values.entries);
    if (parser->attached_value)
        tool_fail(STATUS_USAGE, "%s: this option takes no value", parser->option);
}

/* As in -n4. */
static size_t length_before_count(const char *name, size_t length)
{
    size_t letters = starts_with(name, "np") ? 2 : *name == 'n' || *name == 'N';

    return letters && name[letters] && !name[letters + strspn(name + letters, "0123456789")] ? letters : length;
}

void parser_apply_next(struct parser *parser)
{
    char *word = *parser->next++, *name = word + (without_dashes(word) - word);
    size_t length = length_before_count(name, strcspn(name, "="));
    const struct option_row *row = find_row(name, length, true);

    if (!row)
        tool_fail(STATUS_USAGE, "%s%sunknown option %s; the nearest is %s, and --help lists the others",
                  parser->place ? parser->place : "", parser->place ? ": " : "", word, nearest_spelling(name, length));
    if (parser->depth == 0)
        parser->option = parser->place ? tool_format("%s: %s", parser->place, word) : word;
    parser->name = row->spelling;
    parser->attached_value = name[length] ? name + length + (name[length] == '=') : NULL;
    apply_row(parser, row);
}

/* Returns what is to be put back by leave(). */
static struct parser enter(struct parser *parser, char **words)
{
    struct parser outer = *parser;

    if (++parser->depth > DEPTH_MAX)
        tool_fail(STATUS_USAGE, "%s leads back to itself", parser->option);
    parser->next = words;
    parser->attached_value = NULL;
    return outer;
}

static void leave(struct parser *parser, const struct parser *outer)
{
    parser->depth--;
    parser->next = outer->next;
    parser->attached_value = outer->attached_value;
    parser->option = outer->option;
    parser->name = outer->name;
}

void parser_apply_words(struct parser *parser, char **words)
{
    struct parser outer = enter(parser, words);

    while (*parser->next) {
        if (**parser->next != '-')
            parser_reject(parser, *parser->next, "an option");
        parser_apply_next(parser);
    }
    leave(parser, &outer);
}

void parser_apply_parameter(struct parser *parser, const char *kind, const char *name, const char *value)
{
    char *key = tool_format("%s:%s", kind, name), *words[] = {(char *)value, NULL};
    const struct option_row *row = find_row(key, strlen(key), false);

    free(key);
    if (!row)
        return;
    struct parser outer = enter(parser, words);
    parser->option = tool_format("%s %s", parser->option, name);
    parser->name = name;
    apply_row(parser, row);
    leave(parser, &outer);
}
