/* What <string.h> lacks. */
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include <stdbool.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Moves `*text` past `word`, if it starts with that. */
static inline bool take_word(const char **text, const char *word)
{
    bool is_there = starts_with(*text, word);

    *text += is_there ? strlen(word) : 0;
    return is_there;
}

/* Reads a number such as "30" or "0.25", whose value is `*number / *scale`, and the blanks after it. Returns the rest,
 * or NULL if there is no number. Unlike strtod() it ignores the locale, and does not round large sizes. */
static inline const char *parse_decimal(const char *text, long double *number, long double *scale)
{
    int digits = 0;

    *number = 0;
    *scale = 1;
    for (; *text >= '0' && *text <= '9'; text++, digits++)
        *number = *number * 10 + (*text - '0');
    if (*text == '.')
        for (text++; *text >= '0' && *text <= '9'; text++, digits++) {
            *number = *number * 10 + (*text - '0');
            *scale *= 10;
        }
    return digits ? text + strspn(text, " \t") : NULL;
}

#endif
