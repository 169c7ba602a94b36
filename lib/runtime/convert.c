/* Handles and statuses as integers. A handle's integer is its low half, for the standard ABI and for Fortran alike. */
#include "lib/p2p/request.h"

#include <string.h>

_Static_assert(sizeof(MPI_Status) == MPI_F_STATUS_SIZE * sizeof(MPI_Fint), "a status is the same in both languages");

static void *request_from_int(int value)
{
    void *low_half = (void *)(uintptr_t)(uint32_t)value;
    const struct pool_item *item = pool_at(&request_pool, (uint32_t)id_of_handle(low_half, OBJECT_REQUEST));

    return item && pool_id(item) >> 32 ? handle_of_id(pool_id(item), OBJECT_REQUEST) : low_half;
}

/* A number that names nothing gives a handle that every call rejects. */
static void *handle_from_int(int value, enum object_kind kind)
{
    if (kind == OBJECT_FILE || (value >= 0 && value < PREDEFINED_HANDLES))
        return (void *)(uintptr_t)(uint32_t)value;
    lock_acquire();
    void *handle = kind == OBJECT_REQUEST ? request_from_int(value) : object_handle_from_int(value, kind);
    lock_release();
    return handle;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is that of a parameter */
#define CONVERSION(to_int, from_int, type, name, kind)                                                                 \
    API(to_int, type name)                                                                                             \
    {                                                                                                                  \
        return (int)(uintptr_t)(name);                                                                                 \
    }                                                                                                                  \
    TWIN(from_int);                                                                                                    \
    type P##from_int(int name)                                                                                         \
    {                                                                                                                  \
        return handle_from_int(name, kind);                                                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define CONVERSIONS(prefix, type, name, kind)                                                                          \
    CONVERSION(prefix##_toint, prefix##_fromint, type, name, kind)                                                     \
    CONVERSION(prefix##_c2f, prefix##_f2c, type, name, kind)

CONVERSIONS(MPI_Comm, MPI_Comm, comm, OBJECT_COMM)
CONVERSIONS(MPI_Errhandler, MPI_Errhandler, errhandler, OBJECT_ERRHANDLER)
CONVERSIONS(MPI_File, MPI_File, file, OBJECT_FILE)
CONVERSIONS(MPI_Group, MPI_Group, group, OBJECT_GROUP)
CONVERSIONS(MPI_Info, MPI_Info, info, OBJECT_INFO)
CONVERSIONS(MPI_Message, MPI_Message, message, OBJECT_MESSAGE)
CONVERSIONS(MPI_Op, MPI_Op, op, OBJECT_OP)
CONVERSIONS(MPI_Request, MPI_Request, request, OBJECT_REQUEST)
CONVERSIONS(MPI_Session, MPI_Session, session, OBJECT_SESSION)
CONVERSIONS(MPI_Type, MPI_Datatype, datatype, OBJECT_DATATYPE)
CONVERSIONS(MPI_Win, MPI_Win, win, OBJECT_WINDOW)

static int copy_status(void *to, const char *to_argument, const void *from, const char *from_argument)
{
    TRY(check_pointer(from, from_argument));
    TRY(check_pointer(to, to_argument));
    memmove(to, from, sizeof(MPI_Status));
    return MPI_SUCCESS;
}

API(MPI_Status_c2f, const MPI_Status *c_status, MPI_Fint *f_status)
{
    return CALL_ANY_TIME(NULL, copy_status(f_status, "f_status", c_status, "c_status"));
}

API(MPI_Status_f2c, const MPI_Fint *f_status, MPI_Status *c_status)
{
    return CALL_ANY_TIME(NULL, copy_status(c_status, "c_status", f_status, "f_status"));
}
