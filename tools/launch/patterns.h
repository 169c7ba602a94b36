/* Hydra's patterns for prefixes and names of files: %r is the rank, %h the host, %p the host's index, %g the job's
 * number, %t the seconds since the start, and %% a percent sign. Ours are %R, the rank as wide as the job's size, and
 * %T, the date and time. Anything else stays as it is. */
#ifndef TOOLS_LAUNCH_PATTERNS_H
#define TOOLS_LAUNCH_PATTERNS_H

#include "tools/launch/seat.h"

/* These give texts for the caller to free. The second gives the pattern that stands for a text. */
char *pattern_fill(const char *pattern, const struct seat *seat);
char *pattern_quote(const char *text);

/* Whether it has a field with any of these letters. */
bool pattern_has(const char *pattern, const char *letters);

static inline bool pattern_is_per_rank(const char *pattern)
{
    return pattern_has(pattern, "rR");
}

/* %t counts from here. */
void patterns_start_clock(void);

#endif
