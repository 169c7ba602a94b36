/* Where the ranks wait. Each says so when a wait has become long, since Ctrl-C leaves it no time to be asked. */
#ifndef TOOLS_LAUNCH_WAITS_H
#define TOOLS_LAUNCH_WAITS_H

#include "lib/pmi/pmi_wire.h"
#include "tools/launch/job.h"

/* Takes a rank's "cmd=waiting". Without fields it says that the wait is over. */
void waits_note(struct rank *rank, const struct pmi_line *line);

/* Prints where they are now, since some have waited this long in the launcher's barrier. */
void waits_report_stall(double seconds);

/* Fixes what waits_print() will say, before the ranks are told to end. Only the first call counts. */
void waits_freeze(void);

/* Prints nothing unless a rank was waiting. */
void waits_print(void);

#endif
