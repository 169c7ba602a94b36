/* How the process was started, in the keys of MPI_INFO_ENV. */
#ifndef LIB_RUNTIME_ENVIRONMENT_H
#define LIB_RUNTIME_ENVIRONMENT_H

#include "lib/runtime/info.h"

/* Sets the keys that are known at any time. With no arguments it asks the system for them. */
int environment_describe_process(struct info **info, int argc, char *const *argv);

/* Sets those that are known once the runtime is up, if it is and they are not set yet. */
int environment_describe_job(struct info **info);

/* Such as "MPI_THREAD_SINGLE". Returns NULL for a number that is no level. */
const char *thread_level_name(int level);

/* The kinds of memory that every buffer may be in, as the key of this name lists them. */
#define MEMORY_KINDS_KEY "mpi_memory_alloc_kinds"
#define MEMORY_KINDS "mpi,system"

#endif
