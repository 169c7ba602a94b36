#include "tools/launch/rank_file.h"

#include "tools/launch/numbers.h"
#include "tools/launch/text_file.h"
#include "tools/tool.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define RANGE "(\\*|[0-9]+(-[0-9]+)?)"
#define BLANKS "[ \t]*"

static const char form[] = "^" BLANKS "rank" BLANKS "([0-9]+)" BLANKS "=" BLANKS "([^ \t]+)[ \t]+slots?" BLANKS
                           "=" BLANKS "(" RANGE "(" BLANKS "[,;:]" BLANKS RANGE ")*)" BLANKS "$";

enum { WHOLE, RANK, HOST, PLACE, PARTS };

static char *copy_part(const char *line, regmatch_t part)
{
    return tool_format("%.*s", (int)(part.rm_eo - part.rm_so), line + part.rm_so);
}

static void add_line(const struct text_file *file, const regex_t *pattern, struct hosts *hosts, struct texts *places)
{
    regmatch_t parts[PARTS];

    if (regexec(pattern, file->line, PARTS, parts, 0) != 0)
        tool_fail(STATUS_USAGE, "%s: \"%.100s\" is not a line such as \"rank 0=node1 slot=0:2-3\"", file->place,
                  file->line);

    const char *digits = file->line + parts[RANK].rm_so;
    int rank = number_take(&digits);
    if (rank < 0 || rank >= RANKS_MAX)
        tool_fail(STATUS_USAGE, "%s: a job has at most %d ranks", file->place, RANKS_MAX);
    while (places->count <= (size_t)rank) {
        texts_append(places, NULL);
        hosts_append(hosts, (struct host_entry){.slots = 1, .has_count = true});
    }
    if (places->entries[rank])
        tool_fail(STATUS_USAGE, "%s: rank %d has a place already", file->place, rank);
    places->entries[rank] = copy_part(file->line, parts[PLACE]);
    hosts->entries[rank].host = host_find(copy_part(file->line, parts[HOST]), file->place);
}

void rank_file_read(const char *path, struct hosts *hosts, struct texts *places)
{
    regex_t pattern;

    tool_require(regcomp(&pattern, form, REG_EXTENDED | REG_ICASE) == 0 ? &pattern : NULL);
    for (struct text_file file = text_file_open(path, "rank file"); text_file_next(&file);) {
        file.line[strcspn(file.line, "#")] = '\0';
        if (file.line[strspn(file.line, " \t")])
            add_line(&file, &pattern, hosts, places);
    }
    regfree(&pattern);
    for (size_t rank = 0; rank < MAX(places->count, 1); rank++)
        if (rank == places->count || !places->entries[rank])
            tool_fail(STATUS_USAGE, "the rank file %s has no line for rank %zu", path, rank);
}
