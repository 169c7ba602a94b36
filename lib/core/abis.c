/* The module for the loader has this file too, so it uses no C library. */
#include "lib/core/abis.h"

#include "support/compiler.h"

#define MPICH_C FRONT_PREFIX "mpich.so"
#define MPICH_FORTRAN FRONT_PREFIX "mpich_fortran.so"
#define OPEN_MPI_FORTRAN FRONT_PREFIX "open_mpi_fortran.so"

/* The first that fits counts. Cray's libraries have the compiler in their names, and so have Debian's files. */
static const struct {
    const char *pattern;
    struct mpi_library library;
} libraries[] = {
    {"libmpi_abi.so.1", {STANDARD_ABI, NULL}},
    {"libmpi.so.12", {MPICH_ABI, MPICH_C}},
    {"libmpich.so.12", {MPICH_ABI, MPICH_C}},
    {"libmpi_cray.so.12", {MPICH_ABI, MPICH_C}},
    {"libmpi_gnu*.so.12", {MPICH_ABI, MPICH_C}},
    {"libmpi_intel.so.12", {MPICH_ABI, MPICH_C}},
    {"libmpifort*.so.12", {MPICH_ABI, MPICH_FORTRAN}},
    {"libmpichfort.so.12", {MPICH_ABI, MPICH_FORTRAN}},
    {"libmpi.so.40", {OPEN_MPI_ABI, FRONT_PREFIX "open_mpi.so"}},
    {"libmpi_mpifh*.so.40", {OPEN_MPI_ABI, OPEN_MPI_FORTRAN}},
    {"libmpi_usempi*.so.40", {OPEN_MPI_ABI, OPEN_MPI_FORTRAN}},
    {"libmpi.so.*", {UNKNOWN_ABI, NULL}},
    {"libmpich.so.*", {UNKNOWN_ABI, NULL}},
    {"libmpi_abi.so.*", {UNKNOWN_ABI, NULL}},
};

/* A star stands for any letters, and more of the version may follow. */
static bool fits(const char *pattern, const char *name)
{
    if (*pattern == '*')
        return fits(pattern + 1, name) || (*name && fits(pattern, name + 1));
    return *pattern ? *pattern == *name && fits(pattern + 1, name + 1) : !*name || *name == '.';
}

struct mpi_library abi_of_library(const char *path)
{
    const char *name = path;

    while (*path)
        if (*path++ == '/')
            name = path;
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (fits(libraries[i].pattern, name))
            return libraries[i].library;
    return (struct mpi_library){NO_ABI, NULL};
}

const char *abi_name(enum abi abi)
{
    static const char *const names[] = {[NO_ABI] = "no MPI",
                                        [STANDARD_ABI] = "the standard ABI",
                                        [MPICH_ABI] = "MPICH's ABI",
                                        [OPEN_MPI_ABI] = "Open MPI's ABI",
                                        [UNKNOWN_ABI] = "an ABI that minimpi lacks"};

    return names[abi];
}
