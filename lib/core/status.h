/* The library's part of an MPI_Status. */
#ifndef LIB_CORE_STATUS_H
#define LIB_CORE_STATUS_H

#include <mpi.h>
#include <stdbool.h>
#include <string.h>

static inline uint64_t status_bytes(const MPI_Status *status)
{
    uint64_t bytes;

    memcpy(&bytes, &status->MPI_internal[0], sizeof bytes);
    return bytes;
}

static inline void status_set_bytes(MPI_Status *status, uint64_t bytes)
{
    memcpy(&status->MPI_internal[0], &bytes, sizeof bytes);
}

static inline bool status_is_cancelled(const MPI_Status *status)
{
    return status->MPI_internal[2];
}

static inline void status_set_cancelled(MPI_Status *status, bool is_cancelled)
{
    status->MPI_internal[2] = is_cancelled;
}

/* Leaves MPI_ERROR alone, as the standard asks. `status` may be MPI_STATUS_IGNORE. */
static inline void status_set(MPI_Status *status, int source, int tag, uint64_t bytes)
{
    if (!status)
        return;
    status->MPI_SOURCE = source;
    status->MPI_TAG = tag;
    status_set_bytes(status, bytes);
    status_set_cancelled(status, false);
}

#endif
