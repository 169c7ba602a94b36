/* Lists of texts: the words of a command, or variables in the form NAME=VALUE. */
#ifndef TOOLS_LAUNCH_TEXTS_H
#define TOOLS_LAUNCH_TEXTS_H

#include <stddef.h>

/* Starts as zeros. It does not own the texts. */
struct texts {
    char **entries;
    size_t count;
};

void texts_append(struct texts *texts, const char *text);

/* Returns the place of the variable with the same name, or NULL. */
char **variables_find(const struct texts *variables, const char *entry);

/* Replaces the variables of the same names, and appends the others. */
void variables_override(struct texts *variables, const struct texts *changes);

#endif
