/* Figures and names as the reports write them. */
#ifndef TOOLS_PROFILE_WORDS_H
#define TOOLS_PROFILE_WORDS_H

#include "tools/escape.h"
#include "tools/profile/summary.h"

#include <stdio.h>

/* Returned by value, so that several can be the arguments of one call: `as_time(t).text`. */
struct phrase {
    char text[128];
};

PRINTF(1) struct phrase phrase_of(const char *format, ...);

/* Such as "1.25 ms", "64 KiB" and "12,000". */
struct phrase as_time(double seconds);
struct phrase as_bytes(uint64_t bytes);
struct phrase as_count(uint64_t count);

/* The same for a sum over all ranks, as the mean of a rank. */
struct phrase as_mean_time(const struct summary *summary, double seconds);

/* The sizes of a line's messages, as in "8 B" or "8 B-4 KiB". Empty if it has none. */
struct phrase as_sizes(const struct line *line);

/* Its bytes: those sent or those received, whichever are more. Empty if it has no messages. */
struct phrase as_volume(const struct line *line);

/* Such as "rank 3 (97%)". Empty if it has hardly waited, or not for a known rank. */
struct phrase as_culprit(const struct line *line);

/* Such as "8 ranks on 2 hosts, 1.25 s". */
struct phrase as_job(const struct summary *summary);

/* Why the figures are not those of a whole run, or an empty text. */
struct phrase as_caveat(const struct summary *summary);

int length_without_callers(const char *name);

/* Such as "MPI_Recv at heat.c:41 in exchange": without folders or callers, and cut to fit. */
struct phrase as_call(const struct line *line);

/* The least size in a class. */
uint64_t class_start(unsigned class);

#endif
