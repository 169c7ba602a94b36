/* The small grammars of options' values and files. */
#include "tools/launch/options/parser.h"

#include "lib/pmi/pmi_wire.h"
#include "tools/launch/text_file.h"
#include "tools/tool.h"

#include <stdlib.h>
#include <string.h>

enum { TIMEOUT_MAX = 1000000000, SHORTEST_AFTER_PATH = 2 };

int to_count(const char *text, const char *name)
{
    int count;

    if (!pmi_parse_number(text, &count) || count < 1 || count > RANKS_MAX)
        tool_fail(STATUS_USAGE, "%s is \"%s\", not a number from 1 to %d", name, text, RANKS_MAX);
    return count;
}

double to_seconds(const char *text, const char *name)
{
    char *end;
    double seconds = strtod(text, &end);

    if (end == text || *end || !(seconds >= 0 && seconds <= TIMEOUT_MAX))
        tool_fail(STATUS_USAGE, "%s is \"%s\", not a number of seconds", name, text);
    return seconds;
}

bool to_switch(const char *text, const char *name)
{
    static const char *const choices[] = {"0",   "1",  "false",   "true",   "no", "yes",
                                          "off", "on", "disable", "enable", NULL};
    int index = word_among(text, choices);

    if (index < 0)
        tool_fail(STATUS_USAGE, "%s is \"%s\", not 1 or 0, on or off, true or false", name, text);
    return index % 2;
}

static int find_choice(const char *word, size_t length, const char *const choices[])
{
    int found = -1, count = 0;

    for (int i = 0; length > 0 && choices[i]; i++) {
        if (strncasecmp(word, choices[i], length) != 0)
            continue;
        if (!choices[i][length])
            return i;
        found = i;
        count++;
    }
    return count == 1 ? found : -1;
}

int word_among(const char *word, const char *const choices[])
{
    return find_choice(word, strcspn(word, "="), choices);
}

static bool starts_choice(const char *text, const char *separators, const char *const choices[])
{
    size_t length = MIN(strcspn(text, separators), strcspn(text, "="));

    return length >= SHORTEST_AFTER_PATH && find_choice(text, length, choices) >= 0;
}

char *take_part(const char **text, const char *separators, const char *const choices[])
{
    const char *start = *text;

    if (!start)
        return NULL;
    size_t length = strcspn(start, separators);
    if (memchr(start, '=', length))
        while (start[length] && !starts_choice(start + length + 1, separators, choices))
            length += 1 + strcspn(start + length + 1, separators);
    *text = start[length] ? start + length + 1 : NULL;
    return tool_format("%.*s", (int)length, start);
}

static bool is_continuation(const char *text)
{
    return *text == '\\' && !text[1 + strspn(text + 1, " \t")];
}

/* Returns what follows it. */
static const char *take_shell_word(const char *text, const char *place, struct texts *words)
{
    struct writer writer;
    FILE *word = writer_open(&writer);
    char quote = 0;

    for (; *text && (quote || (!strchr(" \t", *text) && !is_continuation(text))); text++) {
        if (quote ? *text == quote : strchr("'\"", *text) != NULL)
            quote = quote ? 0 : *text;
        else if (*text == '\\' && quote != '\'' && text[1] && strchr(quote ? "\"\\" : "'\"\\ #", text[1]))
            putc(*++text, word);
        else
            putc(*text, word);
    }
    if (quote)
        tool_fail(STATUS_USAGE, "%s: a %c is not closed", place, quote);
    texts_append(words, writer_close(&writer));
    return text;
}

bool next_words(struct text_file *file, struct texts *words)
{
    *words = (struct texts){0};
    while (text_file_next(file)) {
        const char *text = file->line;

        while (*(text += strspn(text, " \t")) && *text != '#' && !is_continuation(text))
            text = take_shell_word(text, file->place, words);
        if (words->count > 0 && !is_continuation(text))
            break;
    }
    texts_append(words, NULL);
    return --words->count > 0;
}
