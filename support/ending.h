/* The last steps of a process that ends its job. Other threads, or the code that a signal handler has interrupted, may
 * hold any lock for ever, and nobody need read the output. So each step has a time limit. */
#ifndef SUPPORT_ENDING_H
#define SUPPORT_ENDING_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Takes over the calling thread's signals. Returns false if this thread has come here before, from within a step. Any
 * other thread waits here for the first to finish. */
bool ending_begin(void);

/* Runs a step, and abandons it wherever it is when its time is up. Returns whether it has finished. */
bool ending_attempt(void (*step)(void *argument), void *argument, uint64_t nanoseconds);

/* For a step that blocks signals: removes from the set the one that keeps the time, if the process is ending. */
void ending_spare_signal(sigset_t *blocked);

#endif
