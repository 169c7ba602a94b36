/* Compares a buffer with the variable that it lies in: a local one of C or C++ by the debug information, and a global
 * one of the executable by its symbol. */
#ifndef LIB_DIAGNOSIS_CHECK_VARIABLES_H
#define LIB_DIAGNOSIS_CHECK_VARIABLES_H

#include "lib/diagnosis/arguments.h"
#include "lib/diagnosis/check/finding.h"

/* For the call that this thread is beginning. `argument` is the buffer's name. */
void variable_examine(struct spot *spot, const char *argument, const struct block *block);

void variables_start(void);
void variables_stop(void);

#endif
