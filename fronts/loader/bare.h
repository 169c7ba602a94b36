/* The little that the module needs of a C library. It cannot have one: the loader would give it a second copy, which
 * costs every process time and memory, and makes Valgrind lose track of the first. */
#ifndef FRONTS_LOADER_BARE_H
#define FRONTS_LOADER_BARE_H

#include <linux/limits.h>
#include <stdbool.h>
#include <stddef.h>

/* The process's, as the kernel gave them. The auxiliary vector follows the variables. */
extern char **bare_arguments, **bare_variables;

/* Returns the result, or a negative errno. */
long bare_call(long number, long first, long second, long third, long fourth);

/* Returns what follows `start`, or NULL if `text` is NULL or starts otherwise. */
const char *after(const char *text, const char *start);
bool is_same(const char *a, const char *b);
const char *last_name(const char *path);

/* Of the digits at its start; 0 for NULL. */
size_t number_at(const char *text);

/* `start` is NAME= . Returns NULL if it is not set. */
const char *variable(const char *start);

/* A text that is cut where it would not fit. Zeros are an empty one. */
struct text {
    size_t length;
    char letters[3 * PATH_MAX];
};

/* It keeps the first `length` letters, and adds parts up to a null pointer. Returns the letters. */
char *text_continue(struct text *text, size_t length, const char *const parts[]);
#define TEXT_SET(text, ...) text_continue(text, 0, (const char *const[]){__VA_ARGS__, NULL})
#define TEXT_ADD(text, ...) text_continue(text, (text)->length, (const char *const[]){__VA_ARGS__, NULL})

/* Returns false unless `path` is a symbolic link. */
bool read_link(const char *path, struct text *target);

#endif
