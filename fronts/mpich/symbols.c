/* The variables of MPICH's C library. */
#include "fronts/front.h"

EXPORTED int *const abi_unweighted __asm__("MPI_UNWEIGHTED") = MPI_UNWEIGHTED;
EXPORTED int *const abi_weights_empty __asm__("MPI_WEIGHTS_EMPTY") = MPI_WEIGHTS_EMPTY;
EXPORTED void *const abi_all_handles __asm__("MPI_T_PVAR_ALL_HANDLES") = MPI_T_PVAR_ALL_HANDLES;

/* The Fortran library sets the first two, since the common blocks are its own. */
EXPORTED void *abi_f_status_ignore __asm__("MPI_F_STATUS_IGNORE");
EXPORTED void *abi_f_statuses_ignore __asm__("MPI_F_STATUSES_IGNORE");

EXPORTED abi_status MPIR_F08_MPI_STATUS_IGNORE_OBJ, MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
EXPORTED void *abi_f08_status_ignore __asm__("MPI_F08_STATUS_IGNORE") = &MPIR_F08_MPI_STATUS_IGNORE_OBJ;
EXPORTED void *abi_f08_statuses_ignore __asm__("MPI_F08_STATUSES_IGNORE") = &MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
