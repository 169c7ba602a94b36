/* Lines for the user, on standard error. */
#ifndef SUPPORT_MESSAGE_H
#define SUPPORT_MESSAGE_H

#include "support/compiler.h"

#include <limits.h>
#include <stddef.h>

/* From now on lines name this rank. */
void message_set_rank(int rank);

/* -1 before that. */
int message_rank(void);

/* Turns control characters into '?'. Names come from the user, and must not break a line or drive a terminal. */
void make_printable(char *text);

/* Writes until all is written or the reader has taken nothing for this long. Returns how much that was. */
size_t write_while_read(int descriptor, const char *bytes, size_t size, int milliseconds);

/* Writes to standard error without stdio. What nobody reads within 2 seconds is dropped. */
void message_write(const char *text, size_t size);

/* Prints "minimpi: rank N: TEXT\n", made printable, in one write, so that the lines of different ranks do not mix. */
PRINTF(1) COLD void message_print(const char *format, ...);

/* Whole lines, as many as a pipe takes in one piece. A stream would need the lock on stdio's list. */
struct page {
    int socket; /* where they go; 0 for standard error */
    size_t size;
    char text[PIPE_BUF];
};

/* Adds a line, made printable. */
PRINTF(2) void page_add(struct page *page, const char *format, ...);
void page_flush(struct page *page);

/* Registers how message_fatal() ends the job. Without it only this process exits. */
void message_on_fatal(void (*end_job)(int status));

/* For a failure that no call can return: prints the line and ends the job. */
PRINTF(1) COLD _Noreturn void message_fatal(const char *format, ...);

#endif
