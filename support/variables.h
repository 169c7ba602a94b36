/* Variables for a library that takes its options only from the environment, which is the program's. They are there from
 * variables_publish() to variables_end(). What other threads set or unset meanwhile stays so, no list that they may be
 * reading is edited or freed, and a child that they fork has none of ours. One thread at a time may use this. */
#ifndef SUPPORT_VARIABLES_H
#define SUPPORT_VARIABLES_H

#include "support/compiler.h"

#include <stdbool.h>

/* The library itself sets or unsets the variables that start with one of `prefixes`, which end with NULL. The end
 * undoes that too. Returns false without memory, and then needs no end. */
bool variables_begin(const char *const prefixes[]);

/* These take effect at the next variables_publish(); a default only if the program has not set the variable. */
PRINTF(3) void variables_stage(const char *name, bool overrides, const char *format, ...);
#define variables_set(name, ...) variables_stage(name, true, __VA_ARGS__)
#define variables_default(name, ...) variables_stage(name, false, __VA_ARGS__)
#define variables_default_number(name, number) variables_default(name, "%llu", (unsigned long long)(number))

/* Returns false if memory has run out, here or in one of those above. After it, the library's own first setenv()
 * frees no list that is in use. */
bool variables_publish(void);

void variables_end(void);

#endif
