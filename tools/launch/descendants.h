/* Everything below this process. It is a subreaper, so neither a dead wrapper nor setsid() hides a process from it. */
#ifndef TOOLS_LAUNCH_DESCENDANTS_H
#define TOOLS_LAUNCH_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

bool is_descendant(pid_t process);

/* Returns how many got the signal. Without a /proc of this PID namespace, that is none. */
int descendants_signal(int signal);

/* Kills and reaps all that it can. */
void descendants_kill(void);

#endif
