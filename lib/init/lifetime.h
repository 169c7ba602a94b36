/* Bringing the runtime up and down, for MPI_Init and for each session. */
#ifndef LIB_INIT_LIFETIME_H
#define LIB_INIT_LIFETIME_H

#include "lib/core/runtime.h"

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

#endif
