/* A filter is a process, such as tee(1), whose standard input is a pipe from an MPI process or from another filter. It
 * ends when its input does. Ending it sooner would lose what it holds, and give its writer SIGPIPE. */
#ifndef TOOLS_LAUNCH_FILTERS_H
#define TOOLS_LAUNCH_FILTERS_H

#include "tools/launch/inspect.h"

void filters_remove(struct processes *processes);

#endif
