/* Starting and stopping this layer. Functions that return bool leave the cause of a failure in progress_problem(). */
#ifndef PROGRESS_START_H
#define PROGRESS_START_H

#include <minimpi/transport.h>

struct job_layout {
    struct minimpi_name self;
    uint32_t size, local_size, local_rank;
    const uint32_t *local_ranks; /* valid until progress_close() */
};

/* Opens the transports. `*port` has the address that the other processes of the node need from the first one. */
bool progress_open(const struct job_layout *layout, const struct minimpi_port **port);

/* Joins the node, by the address of its first process. Handlers must be registered by now. */
bool progress_join(const void *address, size_t address_size);

/* Undoes the two above. Whatever is still queued is dropped. */
void progress_close(void);

/* Start and stop the engine thread. Stopping releases the lock for a moment. */
bool engine_start(void);
void engine_stop(void);

const char *progress_problem(void);

#endif
