/* A job for several hosts goes to a cluster launcher, which takes over mpiexec's process. */
#ifndef TOOLS_LAUNCH_HANDOFF_H
#define TOOLS_LAUNCH_HANDOFF_H

#include "tools/launch/command.h"
#include "tools/launch/layout.h"

bool handoff_is_needed(const struct options *options, const struct layout *layout);
_Noreturn void handoff(const struct options *options, const struct layout *layout, const struct command commands[]);

#endif
