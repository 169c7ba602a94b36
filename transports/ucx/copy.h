#ifndef TRANSPORTS_UCX_COPY_H
#define TRANSPORTS_UCX_COPY_H

#include "transports/ucx/ucx.h"

/* These are the contract's copy() and update(). */
enum minimpi_result copy_start(void *endpoint, const struct minimpi_remote *remote, const struct minimpi_copy *order);
enum minimpi_result update_start(void *endpoint, const struct minimpi_remote *remote,
                                 const struct minimpi_update *update);

void copies_open(struct ucx *ucx);

/* Starts the flushes that the writes so far need. Call it before the worker progresses, and before an endpoint goes. */
void copies_flush(struct ucx *ucx);

/* Calls the completions of those that have finished, and returns how many. */
unsigned copies_complete(struct ucx *ucx);

static inline bool copies_have_work(const struct ucx *ucx)
{
    return !list_is_empty(&ucx->finished_copies) || !list_is_empty(&ucx->unflushed_copies);
}

void copies_close(struct ucx *ucx);

#endif
