/* What the chapters above need of this one. */
#ifndef LIB_IO_IO_H
#define LIB_IO_IO_H

/* Waits for the nonblocking accesses that are still under way. */
void files_finish_operations(void);

/* For the runtime's last user: does the same, and names and closes the files that the program has left open. */
void files_stop(void);

#endif
