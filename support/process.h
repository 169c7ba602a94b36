/* Other processes, as /proc shows them. */
#ifndef SUPPORT_PROCESS_H
#define SUPPORT_PROCESS_H

#include <sys/types.h>

/* Returns 0 if the process has no parent or cannot be seen. */
pid_t process_parent(pid_t process);

#endif
