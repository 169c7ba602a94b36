/* The types of MPICH's ABI. */
#ifndef FRONTS_MPICH_TYPES_H
#define FRONTS_MPICH_TYPES_H

#define ABI_LIBRARY "MPICH"
#define ABI_DESCRIPTION "MPICH and Intel MPI (libmpi.so.12)"

enum { ABI_VERSION = MPI_VERSION, ABI_SUBVERSION = MPI_SUBVERSION };

typedef int abi_comm, abi_datatype, abi_errhandler, abi_group, abi_info, abi_message, abi_op, abi_request, abi_session,
    abi_win;
typedef void *abi_file;

typedef struct {
    unsigned count_low, count_high_and_cancelled;
    int MPI_SOURCE, MPI_TAG, MPI_ERROR;
} abi_status;

#define ABI_STATUS_IGNORE ((abi_status *)1)
#define ABI_IN_PLACE ((void *)-1)
#define ABI_BUFFER_AUTOMATIC ((void *)-2)

#define EXPORT_PREDEFINED_CALLBACKS(duplicate, copy_nothing, delete_nothing) EXPORT(duplicate, MPIR_Dup_fn)

#endif
