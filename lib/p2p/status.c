/* Reading and setting a status. */
#include "lib/core/status.h"

#include "lib/core/call.h"
#include "lib/core/result.h"
#include "lib/datatype/datatype.h"

static int64_t count_items(uint64_t bytes, uint64_t size)
{
    if (size == 0)
        return bytes ? MPI_UNDEFINED : 0;
    return bytes % size ? MPI_UNDEFINED : (int64_t)(bytes / size);
}

static int set_member(int *member, int value)
{
    *member = value;
    return MPI_SUCCESS;
}

static int set_cancelled(MPI_Status *status, int flag)
{
    status_set_cancelled(status, flag);
    return MPI_SUCCESS;
}

#include "api/p2p/status.inc"
