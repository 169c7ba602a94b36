/* For naming what a user may have meant. */
#ifndef SUPPORT_SPELLING_H
#define SUPPORT_SPELLING_H

#include "support/compiler.h"

#include <ctype.h>

enum { SPELLING_MAX_COMPARED = 64 };

/* The edit distance between the first `length` letters of `given` and `name`, ignoring case. */
static inline size_t spelling_distance(const char *given, size_t length, const char *name)
{
    size_t row[SPELLING_MAX_COMPARED + 1];

    length = MIN(length, SPELLING_MAX_COMPARED);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++;

        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (toupper((unsigned char)given[i - 1]) != toupper((unsigned char)*name));

            diagonal = row[i];
            row[i] = MIN(replaced, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

#endif
