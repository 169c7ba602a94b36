#include "lib/core/abis.h"

#include "support/compiler.h"

#include <fnmatch.h>
#include <string.h>

#define VERSION(major) ".so." #major "?(.*)"

/* The first that fits counts. Cray's libraries have the compiler in their names, and so have Debian's files. */
static const struct {
    const char *pattern;
    struct mpi_library library;
} libraries[] = {
    {"libmpi_abi" VERSION(1), {STANDARD_ABI, NULL}},
    {"libmpi?(ch|_cray|_gnu*|_intel)" VERSION(12), {MPICH_ABI, FRONT_PREFIX "mpich.so"}},
    {"libmpi?(ch)fort?(_gnu*|_intel)" VERSION(12), {MPICH_ABI, FRONT_PREFIX "mpich_fortran.so"}},
    {"libmpi" VERSION(40), {OPEN_MPI_ABI, FRONT_PREFIX "open_mpi.so"}},
    {"libmpi_@(mpifh|usempi*)?(-gfortran)" VERSION(40), {OPEN_MPI_ABI, FRONT_PREFIX "open_mpi_fortran.so"}},
    {"libmpi?(ch|_abi).so.[0-9]*", {UNKNOWN_ABI, NULL}},
};

struct mpi_library abi_of_library(const char *path)
{
    const char *name = basename(path);

    for (size_t i = 0; i < COUNT_OF(libraries) && strncmp(name, "libmpi", strlen("libmpi")) == 0; i++)
        if (fnmatch(libraries[i].pattern, name, FNM_EXTMATCH) == 0)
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
