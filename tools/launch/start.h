/* Starts the ranks. */
#ifndef TOOLS_LAUNCH_START_H
#define TOOLS_LAUNCH_START_H

#include "tools/launch/command.h"

#include <signal.h>

/* What the ranks take over from mpiexec as the user started it. */
struct origin {
    pid_t process;
    pid_t group; /* 0 if it has no number in this PID namespace */
    sigset_t signal_mask;
    char **arguments;
};

/* All that is settled before any rank starts. */
struct launch_plan {
    const struct options *options;
    struct command *commands;       /* by program */
    const struct processors *masks; /* by rank, or NULL */
};

/* Exits if the limit on open files cannot be raised enough for the job. */
void start_reserve_descriptors(const struct options *options);

/* Exits if the job cannot start at all. If a later rank cannot be started, it fails the job. */
void start_ranks(const struct launch_plan *plan, const struct origin *origin);

#endif
