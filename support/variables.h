/* Variables for a library that takes its options only from the environment, which is the program's. They are there from
 * variables_publish() to variables_end(). What other threads set or unset meanwhile stays so, no list that they may be
 * reading is edited or freed, and a child that they fork has none of ours. One thread at a time may use this. */
#ifndef SUPPORT_VARIABLES_H
#define SUPPORT_VARIABLES_H

#include <stdbool.h>
#include <stdint.h>

/* The library itself sets or unsets the variables that start with one of `prefixes`, which end with NULL. The end
 * undoes that too. Returns false without memory, and then needs no end. */
bool variables_begin(const char *const prefixes[]);

/* These take effect at the next variables_publish(); a default only if the program has not set the variable. */
void variables_set(const char *name, const char *value);
void variables_default(const char *name, const char *value);
void variables_set_number(const char *name, uint64_t number);
void variables_default_number(const char *name, uint64_t number);

/* Returns false if memory has run out, here or in one of those above. After it, the library's own first setenv()
 * frees no list that is in use. */
bool variables_publish(void);

void variables_end(void);

#endif
