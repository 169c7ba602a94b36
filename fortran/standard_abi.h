/* What fortran/abi.h lists, for the library's own ABI. */
#ifndef FORTRAN_STANDARD_ABI_H
#define FORTRAN_STANDARD_ABI_H

#include "binding/frame.h"

#define ABI(function) function
#define NATIVE(function) P##function
#define CALLBACK(function) function
#define EXPORT_CALLBACK(function, name) EXPORT(function, name##_)

typedef MPI_Status abi_status;

static inline MPI_Fint int_of_handle(const void *handle)
{
    return (MPI_Fint)(uintptr_t)handle;
}

#define PMPI_Datatype_fromint PMPI_Type_fromint
#define CONVERSIONS(kind, type)                                                                                        \
    typedef type abi_##kind;                                                                                           \
    static inline type kind##_to_c(MPI_Fint handle)                                                                    \
    {                                                                                                                  \
        return LIKELY((unsigned)handle < PREDEFINED_HANDLES) ? (type)(uintptr_t)handle : P##type##_fromint(handle);    \
    }                                                                                                                  \
    static inline MPI_Fint kind##_to_fortran(type handle)                                                              \
    {                                                                                                                  \
        return int_of_handle(handle);                                                                                  \
    }

FOR_HANDLE_TYPES(CONVERSIONS)

#define comm_in(value) (value)
#define datatype_in(value) (value)
#define datatype_out(value) (value)
#define file_in(value) (value)
#define request_in(value) (value)
#define session_in(value) (value)
#define win_in(value) (value)
#define buffer_in(value) (value)
#define error_in(value) (value)
#define error_out(value) (value)
#define keyval_from_fortran(value) (value)
#define predefined_attribute_out(keyval, value) (value)

/* A handle's integer is its low half. So the library can call an operation or an error handler that is written in
 * Fortran directly, since those get their handles by address. */
#define callback_to_c(frame, function) (function)

static inline bool is_special(const void *address)
{
    return (uintptr_t)address - (uintptr_t)minimpi_constants_ < SPECIAL_CONSTANTS * sizeof(MPI_Fint);
}

static inline void *buffer_to_c(const void *address)
{
    static void *const values[SPECIAL_CONSTANTS] = {
        [SPECIAL_IN_PLACE] = MPI_IN_PLACE,
        [SPECIAL_BUFFER_AUTOMATIC] = MPI_BUFFER_AUTOMATIC,
        [SPECIAL_UNWEIGHTED] = MPI_UNWEIGHTED,
        [SPECIAL_WEIGHTS_EMPTY] = MPI_WEIGHTS_EMPTY,
    }; /* the others are NULL in C */

    return UNLIKELY(is_special(address)) ? values[(const MPI_Fint *)address - minimpi_constants_] : (void *)address;
}

#define status_to_c buffer_to_c
#define weight_to_c buffer_to_c
#define error_to_c buffer_to_c
#define is_no_argv is_special

/* For what MPI_Buffer_detach and its like give. */
static inline void *buffer_to_fortran(void *address)
{
    return address == MPI_BUFFER_AUTOMATIC ? &minimpi_constants_[SPECIAL_BUFFER_AUTOMATIC] : address;
}

#endif
