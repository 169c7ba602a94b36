/* Reading and setting a status. */
#include "lib/core/status.h"

#include "lib/core/call.h"
#include "lib/core/result.h"
#include "lib/datatype/datatype.h"

static int get_count(const MPI_Status *status, MPI_Datatype datatype, struct result count)
{
    struct datatype *type;

    TRY(check_pointer(status, "status"));
    TRY(datatype_find(datatype, "datatype", &type));
    uint64_t bytes = status_bytes(status), size = (uint64_t)type->size;

    if (size == 0)
        return result_set(count, bytes ? MPI_UNDEFINED : 0);
    return result_set(count, bytes % size ? MPI_UNDEFINED : (int64_t)(bytes / size));
}

static int test_cancelled(const MPI_Status *status, int *flag)
{
    TRY(check_pointer(status, "status"));
    TRY(check_pointer(flag, "flag"));
    *flag = status_is_cancelled(status);
    return MPI_SUCCESS;
}

static int set_cancelled(MPI_Status *status, int flag)
{
    TRY(check_pointer(status, "status"));
    status_set_cancelled(status, flag);
    return MPI_SUCCESS;
}

static int get_member(const MPI_Status *status, size_t offset, int *value, const char *argument)
{
    TRY(check_pointer(status, "status"));
    TRY(check_pointer(value, argument));
    memcpy(value, (const char *)status + offset, sizeof *value);
    return MPI_SUCCESS;
}

static int set_member(MPI_Status *status, size_t offset, int value)
{
    TRY(check_pointer(status, "status"));
    memcpy((char *)status + offset, &value, sizeof value);
    return MPI_SUCCESS;
}

#include "api/p2p/status.inc"
