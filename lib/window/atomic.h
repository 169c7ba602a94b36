/* Accumulates by a device's atomics. Those are atomic only among themselves, so in such a window every rank uses them
 * for every element that they can take, in its own memory too. That pays only for single elements, which the program
 * promises with the info key acc_single_intrinsic. */
#ifndef LIB_WINDOW_ATOMIC_H
#define LIB_WINDOW_ATOMIC_H

#include "lib/window/access.h"

/* For a new window that has its memory: registers that. Returns the sizes of element that this rank could update and
 * have updated, as a sum; the window's `atomic_sizes` are those that all ranks have. */
unsigned atomics_prepare(struct window *window);

bool atomics_apply_to(const struct window *window, const struct access *access);

/* Does the whole accumulate, or returns an error code. */
int atomics_accumulate(struct target *target, struct access *access);

void atomics_forget(struct target *target);

#endif
