/* mpiexec as MPI_Comm_spawn runs it. Its standard input is then a socket to the spawning process, the parent. Until
 * that sends a byte, to say that the ranks have reached it, failures are told to it instead of being printed, and the
 * job ends if it hangs up. From then on the ranks watch it themselves.
 *
 * In any other mpiexec, all but the first of these do nothing. */
#ifndef TOOLS_LAUNCH_PARENT_H
#define TOOLS_LAUNCH_PARENT_H

#include <stdbool.h>

/* Takes the socket, and goes on in a process that the parent need not reap. */
void parent_detach(void);

/* Readable when parent_serve() has work; -1 if it never will be again. */
int parent_descriptor(void);
void parent_serve(void);

/* Asks the parent's mpiexec, which may not yet have passed its signal on. */
bool parent_is_interrupted(void);

/* Makes `status` that of the parent's mpiexec, if its own ranks succeed. */
void parent_pass_failure(int status);

#endif
