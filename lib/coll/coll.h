/* Collectives for the library's own use. Arguments are not checked, sizes and offsets are in bytes, and each function
 * returns an error code. On an intercommunicator they mean what the standard's do: data goes to the other group. */
#ifndef LIB_COLL_COLL_H
#define LIB_COLL_COLL_H

#include "lib/p2p/request.h"

int coll_barrier(struct comm *comm);

/* For MPI_Finalize: it matches only its like, however many other collectives each rank has called. */
int coll_final_barrier(struct comm *comm);

/* On an intercommunicator `root` is MPI_ROOT, MPI_PROC_NULL or a rank of the other group. */
int coll_bcast(struct comm *comm, void *buffer, size_t size, int root);

/* `size` is that of one rank's block. In coll_allgather() and coll_allreduce(), `send` may be MPI_IN_PLACE. */
int coll_allgather(struct comm *comm, const void *send, void *receive, size_t size);
int coll_alltoall(struct comm *comm, const void *send, void *receive, size_t size);
int coll_alltoallv(struct comm *comm, const void *send, const MPI_Count send_sizes[], const MPI_Aint send_offsets[],
                   void *receive, const MPI_Count receive_sizes[], const MPI_Aint receive_offsets[]);

int coll_allreduce(struct comm *comm, const int *send, int *receive, int count, MPI_Op op);

/* Turns `*sum` into that over the ranks of an intracommunicator up to this one. */
int coll_scan(struct comm *comm, uint64_t *sum);

/* The last step of a nonblocking collective. It runs once, perhaps before the collective's call returns and perhaps on
 * the engine thread, with the lock held; it must not wait or call the user. `error` is the collective's. */
typedef void coll_completion(void *argument, int error);

/* Frees the arenas, and the scratch memory that is kept between calls. For the runtime's last user. */
void coll_stop(void);

/* Ends the job, for a rank that cannot even tell the others that it has failed. */
COLD _Noreturn void coll_out_of_memory(const char *call);

#endif
