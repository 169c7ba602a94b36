/* Passes signals on to the job's processes, so that each gets a signal once, however it was sent. */
#ifndef TOOLS_LAUNCH_FORWARD_H
#define TOOLS_LAUNCH_FORWARD_H

#include <stdbool.h>
#include <stdint.h>

/* SIGUSR1 and SIGUSR2 are for the ranks, and any other is for every process but the filters. */
void forward_now(int signal);

/* The same in a moment, and only to those that have not had it from its sender by then. */
void forward_soon(int signal, bool group_has_it);

/* Sends what is due, and returns when more will be. */
uint64_t forward_advance(void);

#endif
