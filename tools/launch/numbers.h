/* Lists of numbers, such as ranks or processors, and their text: "0-3,8". */
#ifndef TOOLS_LAUNCH_NUMBERS_H
#define TOOLS_LAUNCH_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>

enum { RANKS_MAX = 1 << 20 };

/* Starts as zeros. */
struct numbers {
    int *entries;
    size_t count;
};

void numbers_append(struct numbers *numbers, int number);
bool numbers_have(const struct numbers *numbers, int number);

/* Reads digits and moves `*text` past them. Returns -1 if there are none, or if they are more than an int holds. */
int number_take(const char **text);

/* Appends numbers and ranges, which commas or plus signs divide, in their order. Fails if the text is anything else, or
 * if that makes more than RANKS_MAX. */
bool numbers_parse(const char *text, struct numbers *numbers);

/* For the caller to free. */
char *numbers_text(const struct numbers *numbers);

#endif
