/* Windows for the library's own use, with the operations of arguments.h. Each function does what the standard's of
 * that name does, and returns an error code. */
#ifndef LIB_WINDOW_INTERNAL_H
#define LIB_WINDOW_INTERNAL_H

#include "lib/comm/comm.h"

/* The displacement unit is 1. */
int window_allocate(struct comm *comm, MPI_Aint size, void *baseptr, MPI_Win *win);
int window_free(MPI_Win *handle);
int window_lock(int type, int rank, int assertions, MPI_Win handle);
int window_unlock(int rank, MPI_Win handle);

#endif
