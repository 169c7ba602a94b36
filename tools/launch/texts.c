#include "tools/launch/texts.h"

#include "tools/tool.h"

#include <string.h>

void texts_append(struct texts *texts, const char *text)
{
    texts->entries = tool_extend(texts->entries, texts->count, sizeof *texts->entries);
    texts->entries[texts->count++] = (char *)text;
}

char **variables_find(const struct texts *variables, const char *entry)
{
    size_t length = strcspn(entry, "=") + 1;

    for (size_t i = 0; i < variables->count; i++)
        if (strncmp(variables->entries[i], entry, length) == 0)
            return &variables->entries[i];
    return NULL;
}

void variables_override(struct texts *variables, const struct texts *changes)
{
    for (size_t i = 0; i < changes->count; i++) {
        char **place = variables_find(variables, changes->entries[i]);

        if (place)
            *place = changes->entries[i];
        else
            texts_append(variables, changes->entries[i]);
    }
}
