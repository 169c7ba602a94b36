/* How the process was started, in the keys of MPI_INFO_ENV. */
#ifndef LIB_CORE_ENVIRONMENT_H
#define LIB_CORE_ENVIRONMENT_H

#include "lib/core/info.h"

/* Sets the keys, also before MPI_Init. Without a command and its arguments it asks the system for them. */
int environment_describe(struct info **info, int argc, char *const *argv);

/* Such as "MPI_THREAD_SINGLE". Returns NULL for a number that is no level. */
const char *thread_level_name(int level);

/* The kinds of memory that every buffer may be in, as the key of this name lists them. */
#define MEMORY_KINDS_KEY "mpi_memory_alloc_kinds"
#define MEMORY_KINDS "mpi,system"

#endif
