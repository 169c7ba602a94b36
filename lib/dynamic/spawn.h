/* The parts of spawning. Functions that return int give an error code. */
#ifndef LIB_DYNAMIC_SPAWN_H
#define LIB_DYNAMIC_SPAWN_H

#include "lib/pmi/launcher.h"
#include "progress/watch.h"

/* spawn_program.c: checks one program's arguments at the root. `index` is its place in the arrays of
 * MPI_Comm_spawn_multiple, or -1. `*program` is valid only until the lock is released. The caller frees its
 * `variables`, also after an error. */
int spawn_program_take(int index, const char *command, char **argv, int maxprocs, MPI_Info info,
                       struct launcher_program *program);

/* directories.c.in: where mpiexec is installed. */
extern INTERNAL const char libdir_to_bindir[], installed_bindir[];

/* spawn_start.c: the root's view of children that have yet to connect. */
struct brood {
    struct watch watch; /* on the socket to their mpiexec, or without one to ask the launcher now and then */
    uint64_t job;       /* as the launcher knows them */
    const char *call_name;
    char complaint[MPI_MAX_ERROR_STRING]; /* from their mpiexec, or empty */
    int failure;                          /* set when they are known to have failed */
};

void brood_init(struct brood *brood, const char *call_name);

/* Through the launcher if that will do it, and else on this node. */
int brood_start(struct brood *brood, const struct launcher_program programs[], int count, const char *port_name);

/* Children that have not connected end. It need not have been started. */
void brood_finish(struct brood *brood, bool has_connected);

/* spawn_child.c: the last steps of MPI_Init and MPI_Finalize. They do nothing in a job that was not spawned. */
int parents_connect(void);
void parents_forget(void);

#endif
