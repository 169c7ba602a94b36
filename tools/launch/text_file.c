#include "tools/launch/text_file.h"

#include "tools/tool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FILE_MAX = 16 << 20 };

/* Blanks what editors add unseen: a byte-order mark, a no-break or zero-width space, and DOS's end of file. */
static void blank_invisibles(char *text)
{
    static const char *const invisibles[] = {"\xEF\xBB\xBF", "\xC2\xA0", "\xE2\x80\x8B", "\x1A"};

    for (size_t i = 0; i < COUNT_OF(invisibles); i++)
        for (char *found = text; (found = strstr(found, invisibles[i]));)
            memset(found, ' ', strlen(invisibles[i]));
}

struct text_file text_file_open(const char *path, const char *kind)
{
    char *text = tool_allocate(FILE_MAX + 1, 1);
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(text, 1, FILE_MAX, file) : 0;

    if (!file || ferror(file))
        tool_fail(STATUS_USAGE, "cannot read the %s %s: %s", kind, path, strerror(errno));
    fclose(file);
    if (strlen(text) < size)
        tool_fail(STATUS_USAGE, "the %s %s is not text in UTF-8: it has zero bytes, as UTF-16 does", kind, path);
    if (size == FILE_MAX)
        tool_fail(STATUS_USAGE, "the %s %s is not text of less than %d MiB", kind, path, FILE_MAX >> 20);
    blank_invisibles(text);
    return (struct text_file){.path = path, .rest = tool_require(realloc(text, size + 1))};
}

bool text_file_next(struct text_file *file)
{
    char *end = file->rest + strcspn(file->rest, "\r\n");

    if (!*file->rest)
        return false;
    file->line = file->rest;
    file->rest = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
    *end = '\0';
    free(file->place);
    file->place = tool_format("%s, line %d", file->path, ++file->number);
    return true;
}
