/* minimpi's own helper programs, which are installed in LIBDIR/minimpi. They hold what only a report needs. */
#ifndef SUPPORT_HELPER_H
#define SUPPORT_HELPER_H

#include <stdbool.h>

extern const char bindir_to_helpers[], installed_helpers[];

/* Runs the helper that `arguments[0]` names to its end, with these as its standard input, output and error; -1 gives
 * /dev/null. It inherits no variable but LD_LIBRARY_PATH and TMPDIR, and is no child of this process. Returns false if
 * it is missing or cannot be started. */
bool helper_run(const char *const arguments[], const int descriptors[3]);

/* The same, but returns at once. The helper's end shows only in that of its descriptors. */
bool helper_start(const char *const arguments[], const int descriptors[3]);

#endif
