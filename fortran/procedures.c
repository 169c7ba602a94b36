/* The procedures that only Fortran has. api/fortran_modules.py declares them. */
#include "fortran/abi.h"
#include "fortran/descriptor.h"

static void size_of(const struct descriptor *x, MPI_Fint *size, MPI_Fint *ierror)
{
    *size = (MPI_Fint)descriptor_element_size(x);
    if (ierror)
        *ierror = MPI_SUCCESS;
}

EXPORT(size_of, mpi_sizeof_fts_);
EXPORT(size_of, pmpi_sizeof_fts_);
EXPORT(size_of, mpi_sizeof_f08ts_);
EXPORT(size_of, pmpi_sizeof_f08ts_);

/* It serves by being a call that the compiler cannot see into. */
static void sync_registers(void *buffer)
{
    (void)buffer;
}

EXPORT(sync_registers, mpi_f_sync_reg_);
EXPORT(sync_registers, pmpi_f_sync_reg_);
EXPORT(sync_registers, MPI_F_sync_reg_f08ts);
EXPORT(sync_registers, PMPI_F_sync_reg_f08ts);

/* The operators == and /= of the handle types. */
static MPI_Fint are_equal(const MPI_Fint *a, const MPI_Fint *b)
{
    return *a == *b;
}

static MPI_Fint are_unequal(const MPI_Fint *a, const MPI_Fint *b)
{
    return *a != *b;
}

#define OPERATORS(kind, type)                                                                                          \
    EXPORT(are_equal, minimpi_equal_##kind##_);                                                                        \
    EXPORT(are_unequal, minimpi_unequal_##kind##_);

FOR_HANDLE_TYPES(OPERATORS)
