/* Lines for the user, on standard error. */
#ifndef SUPPORT_MESSAGE_H
#define SUPPORT_MESSAGE_H

#include "support/compiler.h"

/* From now on lines name this rank. */
void message_set_rank(int rank);

/* Turns control characters into '?'. Names come from the user, and must not break a line or drive a terminal. */
void make_printable(char *text);

/* Prints "minimpi: rank N: TEXT\n", made printable, in one write, so that the lines of different ranks do not mix. */
PRINTF(1) COLD void message_print(const char *format, ...);

/* Registers how message_fatal() ends the job. Without it only this process exits. */
void message_on_fatal(void (*end_job)(int status));

/* For a failure that no call can return: prints the line and ends the job. */
PRINTF(1) COLD _Noreturn void message_fatal(const char *format, ...);

#endif
