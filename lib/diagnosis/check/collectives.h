/* Collective calls on communicators, windows and files. They are numbered in one sequence for each, whatever their
 * form. Each rank tells its terms to the rank below it, which compares them with its own for the same number. */
#ifndef LIB_DIAGNOSIS_CHECK_COLLECTIVES_H
#define LIB_DIAGNOSIS_CHECK_COLLECTIVES_H

#include "lib/comm/comm.h"
#include "lib/core/watch.h"

/* The communicator whose ranks must all make this call, or NULL. It is the private one of a window or file. */
struct comm *collective_comm(const struct watched_call *call);

/* For a blocking call this returns only once all ranks have come, and have been found to agree. */
void collective_begin(struct watched_call *call, struct comm *comm);

void collectives_start(void);
void collectives_stop(void);

#endif
