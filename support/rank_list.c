#include "support/rank_list.h"

#include <stdio.h>

enum { RANGES_MAX = 5 };

void rank_list_write(const int ranks[], size_t count, char text[RANK_LIST_MAX])
{
    int length = snprintf(text, RANK_LIST_MAX, "rank%s ", ranks[0] == ranks[count - 1] ? "" : "s");
    int ranges = 0, left_out = 0;

    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && ranks[last + 1] - ranks[last] <= 1)
            last++;
        if (++ranges > RANGES_MAX || length > RANK_LIST_MAX / 2)
            left_out += ranks[last] - ranks[first] + 1;
        else if (ranks[first] == ranks[last])
            length += snprintf(text + length, RANK_LIST_MAX - (size_t)length, "%s%d", first ? "," : "", ranks[first]);
        else
            length += snprintf(text + length, RANK_LIST_MAX - (size_t)length, "%s%d-%d", first ? "," : "", ranks[first],
                               ranks[last]);
    }
    if (left_out)
        snprintf(text + length, RANK_LIST_MAX - (size_t)length, " and %d more", left_out);
}
