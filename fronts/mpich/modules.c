/* What MPICH's Fortran library has besides the procedures of the API table. */
#include "fronts/modules.h"

struct mpipriv1 mpipriv1_;
struct mpipriv2 mpipriv2_;
struct mpiprivc mpiprivc_;
MPI_Fint unweighted, weights_empty, automatic;
MPI_Fint MPIR_F08_MPI_BOTTOM, MPIR_F08_MPI_IN_PLACE, f08_buffer_automatic, f08_errcodes_ignore, f08_unweighted,
    f08_weights_empty;
char f08_argv_null, f08_argvs_null;

extern EXPORTED void *abi_f_status_ignore __asm__("MPI_F_STATUS_IGNORE");
extern EXPORTED void *abi_f_statuses_ignore __asm__("MPI_F_STATUSES_IGNORE");

__attribute__((constructor)) static void tell_c(void)
{
    abi_f_status_ignore = &mpipriv1_.status_ignore;
    abi_f_statuses_ignore = &mpipriv2_.statuses_ignore;
}

#define CONSTANT(name, lower_case) EXPORTED const MPI_Fint __mpi_f08_compile_constants_MOD_##lower_case = ABI_##name;
FOR_HANDLES(CONSTANT)

/* mpi_f08 also compares a handle with an integer. */
#define OPERATOR(function, kind, word)                                                                                 \
    EXPORT(function, __mpi_constants_MOD_##kind##word);                                                                \
    EXPORT(function, __mpi_f08_types_MOD_mpi_##kind##_##word);                                                         \
    EXPORT(function, __mpi_f08_types_MOD_mpi_##kind##_f08_##word##_f);                                                 \
    EXPORT(function, __mpi_f08_types_MOD_mpi_##kind##_f_##word##_f08);
#define OPERATORS(kind, type) OPERATOR(are_equal, kind, eq) OPERATOR(are_unequal, kind, neq)
FOR_HANDLE_TYPES(OPERATORS)

#define F08_SIZE(type, bytes) EXPORT(size_is_##bytes, __mpi_f08_types_MOD_mpi_sizeof_##type)
F08_SIZE(character, 1);
F08_SIZE(logical, 4);
F08_SIZE(xint8, 1);
F08_SIZE(xint16, 2);
F08_SIZE(xint32, 4);
F08_SIZE(xint64, 8);
F08_SIZE(xreal32, 4);
F08_SIZE(xreal64, 8);
F08_SIZE(xreal128, 16);
F08_SIZE(xcomplex32, 8);
F08_SIZE(xcomplex64, 16);
F08_SIZE(xcomplex128, 32);

/* The module mpi has one for a scalar and one for a vector. MPICH 4.0 leaves the size out of the default types. */
#define SIZE(type, bytes)                                                                                              \
    EXPORT(size_is_##bytes, __mpi_sizeofs_MOD_mpi_sizeof_##type);                                                      \
    EXPORT(size_is_##bytes, __mpi_sizeofs_MOD_mpi_sizeof_##type##v)
SIZE(ch, 1);
SIZE(ch1, 1);
SIZE(l, 4);
SIZE(l4, 4);
SIZE(i, 4);
SIZE(i1, 1);
SIZE(i2, 2);
SIZE(i4, 4);
SIZE(i8, 8);
SIZE(r, 4);
SIZE(r4, 4);
SIZE(d, 8);
SIZE(r8, 8);
SIZE(cx, 8);
SIZE(cx8, 8);
SIZE(cx16, 16);

static void copy_status(const abi_status *from, abi_status *to, MPI_Fint *ierror)
{
    *to = *from;
    if (ierror)
        *ierror = MPI_SUCCESS;
}

EXPORT(copy_status, __mpi_f08_types_MOD_mpi_status_f082f);
EXPORT(copy_status, __mpi_f08_types_MOD_mpi_status_f2f08);

/* Only C has these here. */
LACKING(MPIX_GPU_query_support, mpix_gpu_query_support)
LACKING(MPIX_Query_cuda_support, mpix_query_cuda_support)
LACKING(MPIX_Query_hip_support, mpix_query_hip_support)
LACKING(MPIX_Query_ze_support, mpix_query_ze_support)
