/* The types of Open MPI's ABI. */
#ifndef FRONTS_OPEN_MPI_TYPES_H
#define FRONTS_OPEN_MPI_TYPES_H

#define ABI_LIBRARY "Open MPI"
/* PETSc looks for "Open MPI", and after that for the version that it was built with, in this form. */
#define ABI_DESCRIPTION "Open MPI v3.0, v3.1, v4.0, v4.1 and v5.0 (libmpi.so.40)"

enum { ABI_VERSION = 3, ABI_SUBVERSION = 1 }; /* as all those headers have it */

typedef struct abi_object *abi_comm, *abi_datatype, *abi_errhandler, *abi_file, *abi_group, *abi_info, *abi_message,
    *abi_op, *abi_request, *abi_session, *abi_win;

/* Fortran's has the same layout, but is an array of integers. */
typedef struct __attribute__((packed, aligned(sizeof(int)))) {
    int MPI_SOURCE, MPI_TAG, MPI_ERROR, is_cancelled;
    uint64_t bytes;
} abi_status;

#define ABI_STATUS_IGNORE NULL
#define ABI_UNWEIGHTED ((int *)2)
#define ABI_WEIGHTS_EMPTY ((int *)3)

#define EXPORT_CALLBACKS_OF(prefix, duplicate, copy_nothing, delete_nothing)                                           \
    EXPORT(duplicate, prefix##DUP_FN);                                                                                 \
    EXPORT(copy_nothing, prefix##NULL_COPY_FN);                                                                        \
    EXPORT(delete_nothing, prefix##NULL_DELETE_FN)
#define EXPORT_PREDEFINED_CALLBACKS(...)                                                                               \
    EXPORT_CALLBACKS_OF(OMPI_C_MPI_, __VA_ARGS__);                                                                     \
    EXPORT_CALLBACKS_OF(OMPI_C_MPI_COMM_, __VA_ARGS__);                                                                \
    EXPORT_CALLBACKS_OF(OMPI_C_MPI_TYPE_, __VA_ARGS__);                                                                \
    EXPORT_CALLBACKS_OF(OMPI_C_MPI_WIN_, __VA_ARGS__)

#endif
