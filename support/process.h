/* Processes: what /proc says about them, and the programs that they run. */
#ifndef SUPPORT_PROCESS_H
#define SUPPORT_PROCESS_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* Returns 0 if the process has no parent or cannot be seen in /proc. */
pid_t process_parent(pid_t process);

/* A process descends from itself too. */
bool process_descends_from(pid_t process, pid_t ancestor);

/* The process that made or connected the other end of a Unix socket, or 0 if it cannot be seen from here. */
pid_t process_at_other_end(int socket);

/* By a signal or by a debugger. */
bool process_is_stopped(pid_t process);

/* Whether a process is stopped, or a debugger or tracer is attached to it. */
bool process_is_held(pid_t process);

/* Whether a process has begun to exit, and has not been reaped. */
bool process_is_dying(pid_t process);

#define DEFAULT_SEARCH_PATH "/usr/local/bin:/usr/bin:/bin"

/* Looks for a bare name along `search_path`, which is like PATH or NULL, then for any relative one in `directory`,
 * which may be NULL, then in the current one. Returns 0 and an absolute path, or the most telling errno. */
int process_find_program(const char *name, const char *search_path, const char *directory, char path[PATH_MAX]);

#endif
