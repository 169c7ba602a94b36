/* The state that MPI_Init and every session share. It does not depend on MPI_COMM_WORLD existing. */
#ifndef LIB_CORE_RUNTIME_H
#define LIB_CORE_RUNTIME_H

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

#endif
