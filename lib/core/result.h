/* A pointer through which a call returns a number, so that one body serves an int, an MPI_Aint and an MPI_Count. */
#ifndef LIB_CORE_RESULT_H
#define LIB_CORE_RESULT_H

#include "lib/core/error.h"

#include <stdbool.h>

#include <limits.h>

struct result {
    void *value;
    bool is_int;
    const char *name;
};

#define RESULT(pointer) ((struct result){pointer, sizeof *(pointer) == sizeof(int), #pointer})

static inline int64_t result_get(struct result result)
{
    return result.is_int ? *(int *)result.value : *(int64_t *)result.value;
}

/* A value that is too large for an int becomes MPI_UNDEFINED. Returns an error code. */
static inline int result_set(struct result result, int64_t value)
{
    TRY(check_pointer(result.value, result.name));
    if (result.is_int)
        *(int *)result.value = value <= INT_MAX ? (int)value : MPI_UNDEFINED;
    else
        *(int64_t *)result.value = value;
    return MPI_SUCCESS;
}

#endif
