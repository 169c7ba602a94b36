/* Gets the program's buffered output to its place, without waiting long for a lock or a reader. */
#ifndef SUPPORT_STREAMS_H
#define SUPPORT_STREAMS_H

/* For a process that goes on: what cannot be written now stays in the buffer. */
void streams_flush_output(void);

/* In place of fflush(NULL), after ending_begin(). */
void streams_flush_all(void);

#endif
