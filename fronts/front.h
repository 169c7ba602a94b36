/* A front is the library under another one's ABI. These files are compiled once for each, which has a folder on the
 * path of includes.
 *
 * mpi.h is always the library's own. What belongs to the other ABI starts with abi_ or ABI_, so its MPI_Send is
 * abi_MPI_Send here, and ours is NATIVE(MPI_Send). A value goes to the library by KIND_in() and back by KIND_out(). */
#ifndef FRONTS_FRONT_H
#define FRONTS_FRONT_H

#include "binding/frame.h"

#include <limits.h>
#include <minimpi/minimpi.h>

#include "types.h"

#include "fronts/functions.h"

/* The front exports the same names as the library, so it reaches those through pointers. */
#define NATIVE_MEMBER(name) __typeof__(name) *name##_;
extern EXPORTED struct native_functions {
    FOR_NATIVE_FUNCTIONS(NATIVE_MEMBER)
} minimpi_native;

#define NATIVE(name) minimpi_native.name##_
#define ABI(name) abi_##name

enum {
    UNSET = INT_MIN,       /* an output that the library has not set */
    UNKNOWN_BIT = 1 << 30, /* among modes: any that the ABI does not have */
};

#include "facts.h"

static inline int int_of_handle(const void *handle)
{
    return LIKELY((uintptr_t)handle >= PREDEFINED_HANDLES) ? (int)(uintptr_t)handle
                                                           : int_of_predefined((int)(uintptr_t)handle);
}

#include "conversions.h"

#define LACKING_TEXT                                                                                                   \
    "minimpi lacks this function of " ABI_LIBRARY "; mpiexec --abi=off runs the program on that library"

/* errors.c */

EXPORTED int minimpi_error_in(int code);
EXPORTED COLD int minimpi_error_out(int code);

static inline int error_in(int code)
{
    return code == MPI_SUCCESS ? code : minimpi_error_in(code);
}

static inline int error_out(int code)
{
    return LIKELY(code == MPI_SUCCESS) ? code : minimpi_error_out(code);
}

/* Of an attribute that the library sets, and that is an int. */
static inline int predefined_attribute_out(int keyval, int value)
{
    switch (keyval) {
    case MPI_HOST:
    case MPI_IO:
        return rank_out(value);
    case MPI_LASTUSEDCODE:
        return error_out(value);
    case MPI_WIN_CREATE_FLAVOR:
        return flavor_out(value);
    case MPI_WIN_MODEL:
        return model_out(value);
    default:
        return value;
    }
}

#endif
