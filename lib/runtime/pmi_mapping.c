#include "lib/runtime/pmi_mapping.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>

static bool take_number(const char **cursor, long least, const char *follower, uint32_t *number)
{
    const char *start = *cursor;
    char *end;
    long value = strtol(start, &end, 10);

    *cursor = end;
    *number = (uint32_t)value;
    return end != start && value >= least && value <= INT32_MAX && take_word(cursor, follower);
}

bool pmi_mapping_parse(const char *text, uint32_t size, uint32_t nodes[])
{
    uint32_t placed = 0, first, count, each;

    if (!take_word(&text, "(vector"))
        return false;
    while (take_word(&text, ",(")) {
        if (!take_number(&text, 0, ",", &first) || !take_number(&text, 1, ",", &count) ||
            !take_number(&text, 1, ")", &each))
            return false;
        for (uint64_t i = 0; i < (uint64_t)count * each && placed < size; i++)
            nodes[placed++] = first + (uint32_t)(i / each);
    }
    if (placed == 0 || strcmp(text, ")") != 0)
        return false;
    for (uint32_t rank = placed; rank < size; rank++)
        nodes[rank] = nodes[rank - placed];
    return true;
}
