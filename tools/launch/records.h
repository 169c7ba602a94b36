/* The files of the ranks' profiles and traces. */
#ifndef TOOLS_LAUNCH_RECORDS_H
#define TOOLS_LAUNCH_RECORDS_H

/* Takes over the descriptor of a LETTER_RECORD. */
void records_take(int rank, int number, int descriptor);

/* Once the job has ended. */
void records_report(void);

#endif
