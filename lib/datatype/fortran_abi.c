/* What the library knows of Fortran's types. They are fixed, whether or not the bindings are built: those of gfortran
 * and flang with their default options. */
#include "lib/core/call.h"
#include "lib/core/info.h"
#include "lib/datatype/datatype.h"

#include <stdio.h>
#include <string.h>

static int describe_sizes(struct info **info)
{
    TRY(info_set_number(info, "mpi_logical_size", datatype_lookup(MPI_LOGICAL)->size));
    TRY(info_set_number(info, "mpi_integer_size", datatype_lookup(MPI_INTEGER)->size));
    TRY(info_set_number(info, "mpi_real_size", datatype_lookup(MPI_REAL)->size));
    return info_set_number(info, "mpi_double_precision_size", datatype_lookup(MPI_DOUBLE_PRECISION)->size);
}

static int describe_types(struct info **info)
{
    static const char *const optional_types[] = {"logical1", "logical2",  "logical4",  "logical8",      "logical16",
                                                 "integer1", "integer2",  "integer4",  "integer8",      "integer16",
                                                 "real2",    "real4",     "real8",     "real16",        "complex4",
                                                 "complex8", "complex16", "complex32", "double_complex"};

    TRY(describe_sizes(info));
    for (size_t i = 0; i < COUNT_OF(optional_types); i++) {
        char key[40];

        snprintf(key, sizeof key, "mpi_%s_supported", optional_types[i]);
        TRY(info_set(info, key, "true"));
    }
    return MPI_SUCCESS;
}

static int get_booleans(int size, void *logical_true, void *logical_false, int *is_set)
{
    if (size != 1 && size != 2 && size != 4 && size != 8 && size != 16)
        return ERROR(MPI_ERR_ARG, "logical_size is %d, but a logical has 1, 2, 4, 8 or 16 bytes", size);
    memset(logical_true, 0, (size_t)size);
    memset(logical_false, 0, (size_t)size);
    ((char *)logical_true)[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 0 : size - 1] = 1;
    *is_set = true;
    return MPI_SUCCESS;
}

/* The standard lets a program set only what the library does not know. */
static int refuse_to_set(const char *what, const char *query)
{
    return ERROR(MPI_ERR_ABI, "%s are set already; %s gives them", what, query);
}

#include "api/datatype/fortran_abi.inc"
