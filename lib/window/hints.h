/* The info keys of a window. */
#ifndef LIB_WINDOW_HINTS_H
#define LIB_WINDOW_HINTS_H

#include "lib/core/info.h"
#include "lib/window/window.h"

/* What the keys that count only at creation ask for. */
struct creation_hints {
    bool is_noncontiguous;
    size_t alignment;
    bool wants_atomics;
};

/* Sets the hints and the choice of access of a new window, whose flavour is set. Returns an error code. */
int hints_start(struct window *window, MPI_Info info, struct creation_hints *creation);

#endif
