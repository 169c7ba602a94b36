/* The other libraries' Fortran modules have code and data of their own. These macros make them, under the names that
 * gfortran gives. */
#ifndef FRONTS_MODULES_H
#define FRONTS_MODULES_H

#include "fronts/fortran.h"

#include <stdio.h>
#include <stdlib.h>

static MPI_Fint are_equal(const MPI_Fint *a, const MPI_Fint *b)
{
    return *a == *b;
}

static MPI_Fint are_unequal(const MPI_Fint *a, const MPI_Fint *b)
{
    return *a != *b;
}

#define SIZE_OF(bytes)                                                                                                 \
    static void size_is_##bytes(const void *x, MPI_Fint *size, MPI_Fint *ierror)                                       \
    {                                                                                                                  \
        (void)x;                                                                                                       \
        *size = bytes;                                                                                                 \
        if (ierror)                                                                                                    \
            *ierror = MPI_SUCCESS;                                                                                     \
    }

SIZE_OF(1)
SIZE_OF(2)
SIZE_OF(4)
SIZE_OF(8)
SIZE_OF(16)
SIZE_OF(32)

/* It serves by being a call that the compiler cannot see into. */
static void sync_registers(void)
{
}

EXPORT(sync_registers, mpi_f_sync_reg_);
EXPORT(sync_registers, mpi_f_sync_reg_f08_);
EXPORT(sync_registers, mpi_f_sync_reg_f08ts_);

/* Which argument is `ierror` is not known, so the call cannot return. */
#define LACKING(name, lower_case)                                                                                      \
    static void lack_##name(void)                                                                                      \
    {                                                                                                                  \
        fputs("minimpi: " #name ": " LACKING_TEXT "\n", stderr);                                                       \
        NATIVE(MPI_Abort)(MPI_COMM_WORLD, MPI_ERR_UNSUPPORTED_OPERATION);                                              \
    }                                                                                                                  \
    EXPORT(lack_##name, lower_case##_);                                                                                \
    EXPORT(lack_##name, lower_case##_f08_);                                                                            \
    EXPORT(lack_##name, lower_case##_f08ts_);

FOR_EXTENSIONS(LACKING)

#endif
