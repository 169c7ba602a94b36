/* Everything below this process. It is a subreaper, so neither a dead wrapper nor setsid() hides a process from it. */
#ifndef TOOLS_LAUNCH_DESCENDANTS_H
#define TOOLS_LAUNCH_DESCENDANTS_H

#include "tools/launch/inspect.h"

bool is_descendant(pid_t process);

/* From now on descendants_list() passes over this process and all below it, or no longer does. */
void descendants_spare(pid_t process);
void descendants_stop_sparing(pid_t process);
void descendants_spare_none(void);
bool descendants_are_spared(void);

/* Those that can be seen and have not ended, but for the witness. */
struct processes descendants_list(void);

/* Kills and reaps all that it can. */
void descendants_kill(void);

#endif
