/* The lock of MPI_Win_lock_all, which one rank of the window keeps.
 *
 * The keeper holds a shared lock on every rank for as long as nobody wants an exclusive one. So MPI_Win_lock_all only
 * has to be counted in the keeper's word `all`. A rank that is asked for an exclusive lock claims its lock, which the
 * keeper lends once that count is zero. The rank then grants any number of locks by itself. The next MPI_Win_lock_all
 * waits until the keeper has recalled all loans, and holds nothing meanwhile. */
#ifndef LIB_WINDOW_KEEPER_H
#define LIB_WINDOW_KEEPER_H

#include "lib/window/window.h"

enum { KEEPER = 0 };

/* For every rank, once it has its control block and knows the members. Returns an error code. */
int keeper_start(struct window *window);

/* Serves FRAME_CLAIM and FRAME_RETURN, and an origin's frames about the lock of type LOCK_ALL. */
void keeper_serve(struct target *origin, const struct window_header *request);

/* A rank that has left in good order neither wants its lock nor can return it. */
void keeper_forget(struct target *target);

#endif
