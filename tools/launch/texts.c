#include "tools/launch/texts.h"

#include "tools/tool.h"

#include <string.h>

void texts_append(struct texts *texts, const char *text)
{
    texts->entries = tool_extend(texts->entries, texts->count, sizeof *texts->entries);
    texts->entries[texts->count++] = (char *)text;
}

void texts_extend(struct texts *texts, const struct texts *more)
{
    for (size_t i = 0; i < more->count; i++)
        texts_append(texts, more->entries[i]);
}

struct texts texts_split(const char *text, const char *separators)
{
    struct texts parts = {0};

    while (*(text += strspn(text, " \t"))) {
        size_t length = strcspn(text, separators), kept = length;

        while (kept > 0 && strchr(" \t", text[kept - 1]))
            kept--;
        if (kept > 0)
            texts_append(&parts, tool_format("%.*s", (int)kept, text));
        text += length + (text[length] != '\0');
    }
    return parts;
}

char *texts_join(const struct texts *texts, const char *separator)
{
    struct writer writer;
    FILE *stream = writer_open(&writer);

    for (size_t i = 0; i < texts->count; i++)
        fprintf(stream, "%s%s", i ? separator : "", texts->entries[i]);
    return writer_close(&writer);
}

bool name_matches(const char *name, size_t length, const char *pattern)
{
    size_t fixed = strcspn(pattern, "*");

    return (pattern[fixed] ? length >= fixed : length == fixed) && strncmp(name, pattern, fixed) == 0;
}

/* Returns the place of the variable with the same name, or NULL. */
static char **variables_find(const struct texts *variables, const char *entry)
{
    size_t length = strcspn(entry, "=") + 1;

    for (size_t i = 0; i < variables->count; i++)
        if (strncmp(variables->entries[i], entry, length) == 0)
            return &variables->entries[i];
    return NULL;
}

const char *variables_value(const struct texts *variables, const char *start)
{
    char **entry = variables_find(variables, start);

    return entry ? *entry + strlen(start) : NULL;
}

void variables_put(struct texts *variables, char *entry)
{
    char **place = variables_find(variables, entry);

    if (place)
        *place = entry;
    else
        texts_append(variables, entry);
}

void variables_override(struct texts *variables, const struct texts *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        variables_put(variables, changes->entries[i]);
}

FILE *writer_open(struct writer *writer)
{
    return writer->stream = tool_require(open_memstream(&writer->text, &writer->length));
}

char *writer_close(struct writer *writer)
{
    return tool_require(fclose(writer->stream) == 0 ? writer->text : NULL);
}
