/* What the ranks of a file have in common: the shared pointer, and the lock of atomic mode. Both are in a window, so
 * they ask nothing of the file system. Functions that return int give an error code. */
#ifndef LIB_IO_SHARED_H
#define LIB_IO_SHARED_H

#include "lib/comm/comm.h"
#include "lib/io/disk.h"

struct shared_state {
    struct comm *comm;
    MPI_Win window;      /* MPI_WIN_NULL if there is only one rank */
    MPI_Offset *pointer; /* in etypes. Rank 0 has it, and may use it directly between two collectives */
    MPI_Offset lone_pointer;
    bool is_at_pointer, is_at_lock; /* a thread of this process is: a window lets it lock a rank only once */
};

/* These two are collective. */
int shared_open(struct shared_state *shared, struct comm *comm);
int shared_close(struct shared_state *shared);

/* Adds to the pointer, and gives its value before. */
int shared_advance(struct shared_state *shared, MPI_Offset amount, MPI_Offset *before);

/* Collective: the same as if the ranks did so in their order. */
int shared_advance_in_order(struct shared_state *shared, MPI_Offset amount, MPI_Offset *before);

/* Readers share the lock. */
int shared_lock(struct shared_state *shared, enum file_direction direction);
int shared_unlock(struct shared_state *shared);

#endif
