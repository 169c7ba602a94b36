/* Copies the ranks' standard output and error to mpiexec's or to files, in whole lines. It runs on a thread of its own
 * and writes with blocking calls: a slow reader holds the ranks back, but never the handling of their signals and
 * deaths. */
#ifndef TOOLS_LAUNCH_OUTPUT_H
#define TOOLS_LAUNCH_OUTPUT_H

#include "support/compiler.h"
#include "tools/launch/seat.h"

#include <stdbool.h>
#include <stdint.h>

/* For the ranks from `first` on. Opens the files that options name, and exits if it cannot. */
void output_create(const struct streams *wanted, const struct seat *first, int ranks);

/* Returns the descriptor that a rank is to have as `stream` (1 or 2), or -1 with errno set. */
int output_open(int rank, int stream);

void output_start(void);

/* Like tool_warn(), but it takes its turn among the ranks' lines and never blocks. */
PRINTF(1) void output_notice(const char *format, ...);

/* From now on a broken output is kept from the ranks, and what they write to it is dropped. */
void output_shield_ranks(void);

/* Whether a write is waiting for the reader. */
bool output_is_held_up(void);

/* Returns once nothing has the ranks' streams open, or after this long. */
void output_await_writers(uint64_t patience);

/* Copies what is left, unless the reader takes nothing for `patience`, which may be NEVER. It ends the last line of the
 * stream on which mpiexec has more to say, if that is not 0. Returns 0, ETIMEDOUT, or the errno of a failed write. */
int output_finish(int next_stream, uint64_t patience);

#endif
