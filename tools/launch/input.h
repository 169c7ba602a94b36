/* The ranks' standard input. A lone reader has mpiexec's itself. Several each get a copy, and none waits for another:
 * what one has read and another has not is kept in memory. The others find the end of the file. */
#ifndef TOOLS_LAUNCH_INPUT_H
#define TOOLS_LAUNCH_INPUT_H

#include "tools/launch/options.h"

/* These two are for mpiexec's first process, before and after it forks: the supervisor may not read a terminal. */
void input_create(const struct streams *streams, int size);
void input_relay_terminal(void);

int input_copy_count(void);

/* Gives a descriptor for the caller to close, or -1 for mpiexec's own. On failure it sets errno. */
bool input_open(int rank, int *descriptor);

void input_start(void);

#endif
