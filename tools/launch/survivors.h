/* What is left of a job after a signal or after its ranks, and whether that is worth waiting for. */
#ifndef TOOLS_LAUNCH_SURVIVORS_H
#define TOOLS_LAUNCH_SURVIVORS_H

#include "support/clock.h"

#include <stdbool.h>

/* The two that judge idleness are to be called this often. */
#define SURVEY_INTERVAL SECOND

/* What has done nothing for this long is not going to. */
#define IDLE_LIMIT (10 * SECOND)

enum { SURVIVORS_TEXT_MAX = 256 };

/* Whether something is left that is waited for whatever it does: a rank, a spawned job, or a process that handles
 * `signal`. A rank that ignores it does not count. `signal` is 0 if there has been none. */
bool survivors_hold_job(int signal);

/* For how long all that is left has been idle. */
uint64_t survivors_idle_time(void);

/* Kills the ranks that are still in MPI, if one has ended and all of these only wait. */
void survivors_kill_stranded(void);

/* Whether a rank has ended, or is ending, without having left the job or aborted it. */
bool survivors_have_lost_a_rank(void);

/* The set of signals whose handlers a rank seems to be in. */
uint64_t survivors_signals_in_hand(void);

/* Writes "ranks 0-2", or if there is none, "gzip (process 123) and 2 more". */
void survivors_name(char text[SURVIVORS_TEXT_MAX]);

#endif
