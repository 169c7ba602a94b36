/* minimpi's own helper programs, which are installed in LIBDIR/minimpi. They hold what only a report needs. */
#ifndef SUPPORT_HELPER_H
#define SUPPORT_HELPER_H

#include <sys/types.h>

extern const char bindir_to_helpers[], installed_helpers[];

/* Starts the helper that `arguments[0]` names, with these as its standard input, output and error; -1 gives /dev/null.
 * It inherits no variable but LD_LIBRARY_PATH and TMPDIR. Returns -1 if it is missing or cannot
 * be started. */
pid_t helper_start(const char *const arguments[], const int descriptors[3]);

/* Returns once it has ended. The program may have reaped it, so there is no status. */
void helper_wait(pid_t helper);

#endif
