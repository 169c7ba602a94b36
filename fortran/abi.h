/* All that the bindings assume of the ABI on both of their sides: how a handle and a special constant become C's.
 * Other constants, statuses and logicals are the same in both languages, and pass as they are. */
#ifndef FORTRAN_ABI_H
#define FORTRAN_ABI_H

#define MINIMPI_ABI_PROTOTYPES
#include "lib/init/binding.h"

/* A handle's integer is its low half. So the library can call an operation or an error handler that is written in
 * Fortran directly, since those get their handles by address. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "configure with -Dfortran=disabled on this machine");

#define CONVERSIONS(kind, type, fromint)                                                                               \
    static inline type kind##_to_c(MPI_Fint handle)                                                                    \
    {                                                                                                                  \
        return LIKELY((unsigned)handle < PREDEFINED_HANDLES) ? (type)(uintptr_t)handle : fromint(handle);              \
    }

CONVERSIONS(comm, MPI_Comm, PMPI_Comm_fromint)
CONVERSIONS(datatype, MPI_Datatype, PMPI_Type_fromint)
CONVERSIONS(errhandler, MPI_Errhandler, PMPI_Errhandler_fromint)
CONVERSIONS(file, MPI_File, PMPI_File_fromint)
CONVERSIONS(group, MPI_Group, PMPI_Group_fromint)
CONVERSIONS(info, MPI_Info, PMPI_Info_fromint)
CONVERSIONS(message, MPI_Message, PMPI_Message_fromint)
CONVERSIONS(op, MPI_Op, PMPI_Op_fromint)
CONVERSIONS(request, MPI_Request, PMPI_Request_fromint)
CONVERSIONS(session, MPI_Session, PMPI_Session_fromint)
CONVERSIONS(win, MPI_Win, PMPI_Win_fromint)

static inline MPI_Fint handle_to_fortran(const void *handle)
{
    return (MPI_Fint)(uintptr_t)handle;
}

/* No handle is NULL, so that marks an output which the call has not set. */
static inline void handle_store(MPI_Fint *place, const void *handle)
{
    if (handle)
        *place = handle_to_fortran(handle);
}

/* Fortran's special constants are variables, known by their addresses. */
static inline bool is_special(const void *address)
{
    return (uintptr_t)address - (uintptr_t)minimpi_constants_ < SPECIAL_CONSTANTS * sizeof(MPI_Fint);
}

static inline void *address_to_c(const void *address)
{
    static void *const values[SPECIAL_CONSTANTS] = {
        [SPECIAL_IN_PLACE] = MPI_IN_PLACE,
        [SPECIAL_BUFFER_AUTOMATIC] = MPI_BUFFER_AUTOMATIC,
        [SPECIAL_UNWEIGHTED] = MPI_UNWEIGHTED,
        [SPECIAL_WEIGHTS_EMPTY] = MPI_WEIGHTS_EMPTY,
    }; /* the others are NULL in C */

    return UNLIKELY(is_special(address)) ? values[(const MPI_Fint *)address - minimpi_constants_] : (void *)address;
}

/* For what MPI_Buffer_detach and its like give. */
static inline void *address_to_fortran(void *address)
{
    return address == MPI_BUFFER_AUTOMATIC ? &minimpi_constants_[SPECIAL_BUFFER_AUTOMATIC] : address;
}

#endif
