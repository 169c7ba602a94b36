/* Tells from the name of a shared library which MPI ABI it has. */
#ifndef LIB_CORE_ABIS_H
#define LIB_CORE_ABIS_H

#include <stdbool.h>

enum abi { NO_ABI, STANDARD_ABI, MPICH_ABI, OPEN_MPI_ABI, UNKNOWN_ABI };

struct mpi_library {
    enum abi abi;
    const char *front; /* the file of ours that stands in for it, or NULL */
};

/* Takes a soname, or a path that ends in one or in a longer version. */
struct mpi_library abi_of_library(const char *path);

/* Such as "MPICH's ABI". */
const char *abi_name(enum abi abi);

static inline bool abi_is_foreign(enum abi abi)
{
    return abi > STANDARD_ABI;
}

#define FRONT_PREFIX "libminimpi_"
#define ABI_VARIABLE "MINIMPI_ABI"

#endif
