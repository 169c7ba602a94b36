/* The process that starts the ranks, serves them and cleans up after them. */
#ifndef TOOLS_LAUNCH_SUPERVISOR_H
#define TOOLS_LAUNCH_SUPERVISOR_H

#include "tools/launch/start.h"

/* The supervisor sends this to its parent, which relays it like any other. */
enum { ECHO_SIGNAL = SIGURG };

/* `signals` are blocked and include SIGCHLD. One that is queued with a non-zero value is from the keyboard. */
_Noreturn void supervise(const struct launch_plan *plan, const struct origin *origin, const sigset_t *signals);

#endif
