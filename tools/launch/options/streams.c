/* Options about the ranks' input and output. */
#include "tools/launch/options/handlers.h"

#include "tools/launch/patterns.h"
#include "tools/tool.h"

#include <string.h>

const char *take_pattern(struct parser *parser)
{
    const char *pattern = parser_text(parser);

    if (!*pattern)
        parser_reject(parser, pattern, "the name of a file");
    parser->options->streams.files_are_copies = false;
    return pattern;
}

static bool take_ending(char *text, const char *ending)
{
    char *place = strrchr(text, ':');

    if (!place || strcasecmp(place, ending) != 0)
        return false;
    *place = '\0';
    return true;
}

/* The names are Open MPI 4's for a directory, in which the job is number 1. */
void set_files(struct parser *parser, const char *text, bool is_directory)
{
    struct streams *streams = &parser->options->streams;
    char *path = pattern_quote(text);
    const char *job = "/1";

    for (streams->files_are_copies = true;;) {
        if (take_ending(path, ":nocopy"))
            streams->files_are_copies = false;
        else if (take_ending(path, ":raw"))
            streams->is_raw = true;
        else if (take_ending(path, ":nojobid"))
            job = "";
        else
            break;
    }
    if (!*path)
        parser_reject(parser, text, "a path");
    streams->files[0] = is_directory ? tool_format("%s%s/rank.%%R/stdout", path, job) : tool_format("%s.%%R.out", path);
    streams->files[1] = is_directory ? tool_format("%s%s/rank.%%R/stderr", path, job) : tool_format("%s.%%R.err", path);
}

void set_output(struct parser *parser)
{
    enum { TAG, TAG_FULLNAME, TAG_DETAILED, TIMESTAMP, XML, MERGE, RAW, DIRECTORY, FILE_NAME, NO_COPY };
    static const char *const choices[] = {
        "tag", "tag-fullname", "tag-detailed", "timestamp", "xml", "merge-stderr-to-stdout",
        "raw", "directory",    "filename",     "nocopy",    NULL};
    struct streams *streams = &parser->options->streams;
    const char *rest = parser_text(parser);

    for (const char *word; (word = take_part(&rest, ",:", choices));) {
        int index = word_among(word, choices);
        const char *path = strchr(word, '=');

        if ((index < 0 && *word) || (path != NULL) != (index == DIRECTORY || index == FILE_NAME))
            parser_reject(parser, word, "tag, timestamp, xml, merge, raw, nocopy, dir=DIRECTORY or file=NAME");
        if (path)
            set_files(parser, path + 1, index == DIRECTORY);
        if (index == TAG_DETAILED)
            streams->prefix = "[%r on %h] ";
        streams->tags |= index == TAG || index == TAG_FULLNAME;
        streams->stamps |= index == TIMESTAMP;
        streams->is_xml |= index == XML;
        streams->merges |= index == MERGE;
        streams->is_raw |= index == RAW;
        streams->files_are_copies &= index != NO_COPY;
    }
}

void set_xml_file(struct parser *parser)
{
    const char *path = parser_text(parser);

    PARSER_APPLY(parser, "--xml");
    if (strcmp(path, "-") != 0)
        PARSER_APPLY(parser, "-outfile-pattern", pattern_quote(path));
}

static void take_ranks(const struct parser *parser, const char *text, struct rank_set *set)
{
    *set = (struct rank_set){.has_all = strcasecmp(text, "all") == 0 || strcmp(text, "-1") == 0};
    if (!set->has_all && strcasecmp(text, "none") != 0 && !numbers_parse(text, &set->ranks))
        parser_reject(parser, text, "all, none, or ranks such as 1,4-6");
}

void set_readers(struct parser *parser)
{
    take_ranks(parser, parser_text(parser), &parser->options->streams.readers);
    parser->options->streams.has_readers = true;
}

void set_terminals(struct parser *parser)
{
    const char *text = parser_text(parser);
    size_t length = strlen(text);

    parser->options->streams.terminals_stay = length > 0 && text[length - 1] == '!';
    take_ranks(parser, tool_format("%.*s", (int)length - parser->options->streams.terminals_stay, text),
               &parser->options->streams.terminals);
}
