/* A signal does not say whether it was sent to mpiexec alone, or to its process group or cgroup and so to the ranks as
 * well, and a second one may kill a rank that is handling the first. The witness tells: it is a sibling of the ranks in
 * their group, which only sleeps with those signals blocked. waitpid(-1) does not see it. */
#ifndef TOOLS_LAUNCH_WITNESS_H
#define TOOLS_LAUNCH_WITNESS_H

#include "tools/launch/start.h"

#include <stdint.h>

/* Comes after the ranks' start, so that all of them have had what it has. */
void witness_start(const struct origin *origin);
void witness_stop(void);

/* Returns the set of signals that it has had since the last call. */
uint64_t witness_take_signals(void);

pid_t witness_process(void);
pid_t witness_group(void);

#endif
