/* Reading and setting a status. */
#include "lib/p2p/status.h"

#include "lib/datatype/datatype.h"
#include "lib/runtime/call.h"
#include "lib/runtime/result.h"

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

API(MPI_Get_count, const MPI_Status *status, MPI_Datatype datatype, int *count)
{
    return CALL(NULL, get_count(status, datatype, RESULT(count)));
}

API(MPI_Get_count_c, const MPI_Status *status, MPI_Datatype datatype, MPI_Count *count)
{
    return CALL(NULL, get_count(status, datatype, RESULT(count)));
}

API(MPI_Test_cancelled, const MPI_Status *status, int *flag)
{
    return CALL(NULL, test_cancelled(status, flag));
}

API(MPI_Status_set_cancelled, MPI_Status *status, int flag)
{
    return CALL(NULL, set_cancelled(status, flag));
}

API(MPI_Status_get_source, const MPI_Status *status, int *source)
{
    return CALL(NULL, get_member(status, offsetof(MPI_Status, MPI_SOURCE), source, "source"));
}

API(MPI_Status_set_source, MPI_Status *status, int source)
{
    return CALL(NULL, set_member(status, offsetof(MPI_Status, MPI_SOURCE), source));
}

API(MPI_Status_get_tag, const MPI_Status *status, int *tag)
{
    return CALL(NULL, get_member(status, offsetof(MPI_Status, MPI_TAG), tag, "tag"));
}

API(MPI_Status_set_tag, MPI_Status *status, int tag)
{
    return CALL(NULL, set_member(status, offsetof(MPI_Status, MPI_TAG), tag));
}

API(MPI_Status_get_error, const MPI_Status *status, int *error)
{
    return CALL(NULL, get_member(status, offsetof(MPI_Status, MPI_ERROR), error, "error"));
}

API(MPI_Status_set_error, MPI_Status *status, int error)
{
    return CALL(NULL, set_member(status, offsetof(MPI_Status, MPI_ERROR), error));
}
