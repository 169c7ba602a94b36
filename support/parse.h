/* Reading text, in the same way whatever the application's locale. */
#ifndef SUPPORT_PARSE_H
#define SUPPORT_PARSE_H

#include <stdbool.h>
#include <string.h>

/* Moves `*text` past `word`, if it starts with that. */
static inline bool take_word(const char **text, const char *word)
{
    bool is_there = strncmp(*text, word, strlen(word)) == 0;

    *text += is_there ? strlen(word) : 0;
    return is_there;
}

/* Reads a number such as "30" or "0.25", whose value is `*number / *scale`, and the blanks after it. Returns the rest,
 * or NULL if there is no number. A double would round large sizes, and overflow on a long row of digits. */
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
