#include "tools/launch/rank_map.h"

#include "support/text.h"
#include "tools/launch/texts.h"
#include "tools/tool.h"

static bool take_block(const char **text, struct numbers *map)
{
    bool is_block = take_word(text, "(");
    int first = number_take(text), hosts = 1, each = 1;

    if (is_block) {
        hosts = take_word(text, ",") ? number_take(text) : -1;
        each = take_word(text, ",") ? number_take(text) : -1;
    }
    if ((is_block && !take_word(text, ")")) || first < 0 || first > RANKS_MAX || hosts < 1 || each < 1 ||
        map->count + (size_t)hosts * (size_t)each > RANKS_MAX)
        return false;
    for (int i = 0; i < hosts * each; i++)
        numbers_append(map, first + i / each);
    return true;
}

struct numbers rank_map_parse(const char *text)
{
    struct numbers map = {0};
    const char *rest = text;
    bool is_wrapped = take_word(&rest, "(vector,"), is_valid;

    do
        is_valid = take_block(&rest, &map);
    while (is_valid && take_word(&rest, ","));
    if (!is_valid || strcmp(rest, is_wrapped ? ")" : "") != 0)
        tool_fail(STATUS_USAGE, "the rank map is \"%s\", not indices of hosts such as 0,1,1 or (0,4,2)", text);
    return map;
}

size_t rank_map_period(const struct numbers *map)
{
    size_t period = 1;

    while (period < map->count && map->entries[period] >= map->entries[period - 1])
        period++;
    for (size_t rank = period; rank < map->count; rank++)
        if (map->entries[rank] != map->entries[rank - period])
            return map->count;
    return period;
}

size_t rank_map_run(const struct numbers *map, size_t rank, size_t end)
{
    size_t length = 1;

    while (rank + length < end && map->entries[rank + length] == map->entries[rank])
        length++;
    return length;
}

char *rank_map_text(const struct numbers *map)
{
    struct writer writer;
    FILE *stream = writer_open(&writer);
    size_t period = rank_map_period(map);

    for (size_t rank = 0; rank < period;) {
        size_t each = rank_map_run(map, rank, period);
        int first = map->entries[rank], hosts = 0;

        fputs(rank ? "," : "", stream);
        for (; rank < period && map->entries[rank] == first + hosts && rank_map_run(map, rank, period) == each; hosts++)
            rank += each;
        fprintf(stream, "(%d,%d,%zu)", first, hosts, each);
    }
    return writer_close(&writer);
}
