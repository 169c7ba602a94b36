/* The bindings are compiled once for each ABI, and call its C functions. This is how they name it:
 *
 *     abi_comm, ABI(PMPI_Send)        the ABI's C type of a handle, and its function
 *     CALLBACK(function)              one of ours, as the ABI's functions take it
 *     NATIVE(MPI_Send)                the library's own function, which no profiler sees
 *     comm_of_int(), int_of_handle()  between the library's handle and Fortran's
 *     comm_in(), comm_out()           between the ABI's C value and the library's; likewise for error and buffer
 *     comm_to_c(), comm_to_fortran()  between Fortran's handle and the ABI's C one
 *     buffer_to_c() and so on         a special constant, which Fortran knows by its address, as C has it
 *
 * Other constants, statuses and logicals are the same in both languages, and pass as they are. */
#ifndef FORTRAN_ABI_H
#define FORTRAN_ABI_H

#include "binding/frame.h"

#ifdef FRONT
#include "fronts/fortran.h"
#else
#include "fortran/standard_abi.h"
#endif

/* The address of a large integer also serves to pass its low half. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "configure with -Dfortran=disabled on this machine");

/* An output that the call has not set. */
#define UNSET_HANDLE(kind) ((abi_##kind)(intptr_t)-1)

#define HANDLE_STORE(kind, place, handle)                                                                              \
    ((handle) == UNSET_HANDLE(kind) ? (void)0 : (void)(*(place) = kind##_to_fortran(handle)))

#endif
