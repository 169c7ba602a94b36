/* What the tools need to run a program that was built for another MPI library. */
#ifndef TOOLS_PREBUILT_H
#define TOOLS_PREBUILT_H

#include "lib/core/abis.h"

/* What a file shows by itself, without its libraries. */
struct linkage {
    bool is_elf;    /* for this machine */
    enum abi abi;   /* the first that it needs or holds */
    bool holds_mpi; /* the library is linked statically */
};

struct linkage linkage_of(const char *path);

/* What to tell the user of a program that holds another library. */
char *describe_static_mpi(const char *path, enum abi abi);

/* The value of LD_AUDIT that has the loader take the fronts, given the present one or NULL. Returns NULL and says why
 * if there can be none. */
char *audit_list(const char *present, const char **problem);

/* Likewise that of VALGRIND_OPTS, which hides a fault of glibc's that any such module brings out. Returns NULL if the
 * present one is to stay. */
char *valgrind_options(const char *present);

/* Puts those in this process's environment, whatever MINIMPI_ABI says, or exits. */
void audit_children(void);

#endif
