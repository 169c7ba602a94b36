/* Handles and statuses as integers. A handle's integer is its low half, for the standard ABI and for Fortran alike. */
#include "lib/init/binding.h"
#include "lib/p2p/request.h"

#include <string.h>

_Static_assert(sizeof(MPI_Status) == MPI_F_STATUS_SIZE * sizeof(MPI_Fint), "a status is the same in both languages");

static inline void *request_from_int(int value)
{
    void *low_half = (void *)(uintptr_t)(uint32_t)value;
    const struct pool_item *item =
        pool_at(&request_pool, (uint32_t)id_of_handle(low_half, OBJECT_REQUEST), sizeof(struct request));

    return item && pool_id(item) >> 32 ? handle_of_id(pool_id(item), OBJECT_REQUEST) : low_half;
}

/* A number that names nothing gives a handle that every call rejects. */
static void *handle_from_int(int value, enum object_kind kind)
{
    if (value >= 0 && value < PREDEFINED_HANDLES)
        return (void *)(uintptr_t)(uint32_t)value;
    lock_acquire();
    void *handle = kind == OBJECT_REQUEST ? request_from_int(value) : object_handle_from_int(value, kind);
    lock_release();
    return handle;
}

void minimpi_requests_from_ints(const int values[], MPI_Request handles[], size_t count)
{
    lock_acquire();
    for (size_t i = 0; i < count; i++)
        if (!handles[i])
            handles[i] = request_from_int(values[i]);
    lock_release();
}

static int handle_to_int(const void *handle)
{
    return (int)(uintptr_t)handle;
}

static int copy_status(void *to, const void *from)
{
    memmove(to, from, sizeof(MPI_Status));
    return MPI_SUCCESS;
}

#include "api/init/convert.inc"
