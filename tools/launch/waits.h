/* Where the ranks are. Each says so when a wait has become long and as it dies, and the others are sampled. */
#ifndef TOOLS_LAUNCH_WAITS_H
#define TOOLS_LAUNCH_WAITS_H

#include "lib/diagnosis/wait_report.h"
#include "tools/launch/job.h"

/* Takes a rank's "cmd=waiting". Without fields it says that the wait is over. */
void waits_note(struct rank *rank, const struct pmi_line *line);

/* Prints where they are now, since some have waited this long in the launcher's barrier. */
void waits_report_stall(double seconds);

/* The same for minimpi-where, with the places of those that run. */
void waits_answer(int socket);

/* A rank's last words. */
void waits_note_interruption(const struct rank *rank, const struct place *place);
void waits_note_crash(const struct rank *rank, int signal, const struct wait_report_entry *entry);

/* Fixes what waits_print() will say, before the ranks are told to end. Only the first call counts. */
void waits_freeze(void);

/* Prints that if any place is known, and then the crashes. */
void waits_print(void);

#endif
