/* The standard's error classes, and the classes and codes that the user adds, which lie above MPI_ERR_LASTCODE. */
#ifndef LIB_CORE_ERROR_CLASS_H
#define LIB_CORE_ERROR_CLASS_H

#include "support/compiler.h"

#include <stdbool.h>

struct standard_class {
    int value;
    const char *name, *meaning;
};

/* The attribute MPI_LASTUSEDCODE. */
extern INTERNAL int error_last_used_code;

/* Returns NULL for any other number. */
const struct standard_class *standard_class(int error_class);

/* Returns false unless the user added `code`. The string is empty if the user gave none. */
bool added_code_describe(int code, int *error_class, const char **string);

#endif
