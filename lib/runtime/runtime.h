/* The state that MPI_Init and every session share. It does not depend on MPI_COMM_WORLD existing. */
#ifndef LIB_RUNTIME_RUNTIME_H
#define LIB_RUNTIME_RUNTIME_H

#include "support/compiler.h"

#include <pthread.h>
#include <stdbool.h>

enum world_state { WORLD_NOT_STARTED, WORLD_RUNNING, WORLD_FINALIZED };

struct runtime {
    enum world_state world;
    int thread_level;     /* as given to MPI_Init_thread */
    bool has_had_session; /* any thread may start another, whatever the levels so far */
    pthread_t main_thread;
    int rank, size; /* in the job */
    int application_number, universe_size;
    const char *parent_port; /* NULL unless the job was spawned */
};

extern INTERNAL struct runtime runtime;

enum runtime_user {
    RUNTIME_WORLD,
    RUNTIME_SESSION,
    RUNTIME_FAILED_WORLD, /* only for releasing: MPI_Init has failed here, and may have succeeded elsewhere */
};

/* Brings the runtime up for its first user, which waits for the job's other processes. Returns an error code. */
int runtime_acquire(enum runtime_user user);

/* The last user withdraws the names and closes the ports. Then the process leaves its job, which prints the reports and
 * stops the engine; once it has had a session, only at exit, and the launcher hears that it need not wait for that. */
void runtime_release(enum runtime_user user);

/* Flushes the streams that can be, and ends the whole job with this status, whatever locks are held. */
_Noreturn void runtime_abort(int status);

/* The same for a fatal error, but a process that has finalized and left its job ends only itself. */
_Noreturn void runtime_fail(int status);

#endif
