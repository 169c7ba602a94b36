#include "tools/launch/numbers.h"

#include "tools/launch/texts.h"
#include "tools/tool.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

void numbers_append(struct numbers *numbers, int number)
{
    numbers->entries = tool_extend(numbers->entries, numbers->count, sizeof *numbers->entries);
    numbers->entries[numbers->count++] = number;
}

bool numbers_have(const struct numbers *numbers, int number)
{
    for (size_t i = 0; i < numbers->count; i++)
        if (numbers->entries[i] == number)
            return true;
    return false;
}

int number_take(const char **text)
{
    char *end;

    if (!isdigit((unsigned char)**text))
        return -1;
    long number = strtol(*text, &end, 10);
    *text = end;
    return number < INT_MAX ? (int)number : -1;
}

static int take_between_blanks(const char **text)
{
    *text += strspn(*text, " \t");
    int number = number_take(text);
    *text += strspn(*text, " \t");
    return number;
}

bool numbers_parse(const char *text, struct numbers *numbers)
{
    for (;; text++) {
        int first = take_between_blanks(&text), last = first;

        if (*text == '-') {
            text++;
            last = take_between_blanks(&text);
        }
        if (first < 0 || last < first || numbers->count + (size_t)(last - first) >= RANKS_MAX)
            return false;
        for (int number = first; number <= last; number++)
            numbers_append(numbers, number);
        if (*text != ',' && *text != '+')
            return !*text;
    }
}

char *numbers_text(const struct numbers *numbers)
{
    struct writer writer;
    FILE *stream = writer_open(&writer);

    for (size_t first = 0, last; first < numbers->count; first = last + 1) {
        for (last = first; last + 1 < numbers->count && numbers->entries[last + 1] == numbers->entries[last] + 1;)
            last++;
        fprintf(stream, "%s%d", first ? "," : "", numbers->entries[first]);
        if (last > first)
            fprintf(stream, "-%d", numbers->entries[last]);
    }
    return writer_close(&writer);
}
