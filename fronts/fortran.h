/* What fortran/abi.h lists, for a front. */
#ifndef FRONTS_FORTRAN_H
#define FRONTS_FORTRAN_H

#include "fronts/front.h"

#define CALLBACK(function) ((procedure *)(function))

/* mpif.h has a procedure of its own name, and mpi_f08 one in a module. */
#define EXPORT_CALLBACK(function, name)                                                                                \
    EXPORT(function, name##_);                                                                                         \
    EXPORT(function, __mpi_f08_callbacks_MOD_##name)

#include "fortran_constants.h"

#endif
