/* Lists of texts: the words of a command, or variables in the form NAME=VALUE. */
#ifndef TOOLS_LAUNCH_TEXTS_H
#define TOOLS_LAUNCH_TEXTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Starts as zeros. It does not own the texts. */
struct texts {
    char **entries;
    size_t count;
};

void texts_append(struct texts *texts, const char *text);
void texts_extend(struct texts *texts, const struct texts *more);

/* Copies the parts between any of the separators, without their outer blanks. Empty parts are left out. */
struct texts texts_split(const char *text, const char *separators);

/* For the caller to free. */
char *texts_join(const struct texts *texts, const char *separator);

/* Whether the first `length` letters of a name are the pattern, or start with one that ends in a star. */
bool name_matches(const char *name, size_t length, const char *pattern);

/* `start` is NAME= . Returns NULL if there is no such variable. */
const char *variables_value(const struct texts *variables, const char *start);

/* These replace the variables of the same names, and append the others. */
void variables_put(struct texts *variables, char *entry);
void variables_override(struct texts *variables, const struct texts *changes);

/* Builds one text with stdio. Closing returns it, for the caller to free. */
struct writer {
    FILE *stream;
    char *text;
    size_t length;
};

FILE *writer_open(struct writer *writer);
char *writer_close(struct writer *writer);

#endif
