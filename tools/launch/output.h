/* Copies the ranks' standard output and error to mpiexec's, in whole lines. It runs on a thread of its own and writes
 * with blocking calls: a slow reader holds the ranks back, but never the handling of their signals and deaths. */
#ifndef TOOLS_LAUNCH_OUTPUT_H
#define TOOLS_LAUNCH_OUTPUT_H

#include <stdbool.h>

void output_create(int ranks, bool tags_lines);

/* Returns the descriptor that a rank is to have as `stream` (1 or 2), or -1 with errno set. */
int output_open(int rank, int stream);

void output_start(void);

/* Copies what is left, within `seconds` unless that is 0, and ends its last line if mpiexec has more to say. Returns 0,
 * ETIMEDOUT, or the errno of a failed write. */
int output_finish(bool more_follows, int seconds);

#endif
