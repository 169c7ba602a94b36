/* Starting and stopping this layer. Functions that return bool leave the cause of a failure in progress_problem(). */
#ifndef PROGRESS_START_H
#define PROGRESS_START_H

#include "support/compiler.h"

#include <minimpi/transport.h>

/* How the processes of a job find each other: see lib/pmi/launcher.h. On failure these call progress_explain(). */
struct key_value_store {
    bool (*put)(const char *key, const void *value, size_t size);
    bool (*fence)(void);
    bool (*get)(uint32_t rank, const char *key, void *value, size_t capacity, size_t *size);
};

/* All that it points to stays valid until progress_close(). */
struct job_layout {
    uint32_t rank, size, local_size, local_rank;
    const uint32_t *local_ranks;
    const struct key_value_store *kvs;
};

/* Opens the transports that the job needs, with its other processes, and starts the engine. Frames may arrive from now
 * on, so their handlers must be registered. */
bool progress_open(const struct job_layout *layout);

/* Stops the engine, once no other process needs this one to poll. It releases the lock meanwhile. */
void progress_stop(void);

/* Closes the transports. Whatever is still queued is dropped. */
void progress_close(void);

/* The network's port, for its counters, which are zero if the job uses none. */
const struct minimpi_port *progress_network(void);

/* Fills up to 256 bytes, well enough for secrets. */
bool progress_random(void *bytes, size_t size);

PRINTF(1) void progress_explain(const char *format, ...);
const char *progress_problem(void);

#endif
