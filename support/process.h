/* Facts about processes. */
#ifndef SUPPORT_PROCESS_H
#define SUPPORT_PROCESS_H

#include <sys/types.h>

/* Returns 0 if the process has no parent or cannot be seen in /proc. */
pid_t process_parent(pid_t process);

/* For around code that may change the environment. The first returns NULL without memory; the second frees `saved`. */
char **process_save_environment(void);
void process_restore_environment(char **saved);

/* Only eight bits of an exit status survive, and a failure must not turn into success. */
static inline int exit_status_for(int code)
{
    return code != 0 && (code & 0xff) == 0 ? 1 : code & 0xff;
}

#endif
