/* Results that hold the library's constants where no kind says so. */
#include "fronts/adapters.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

int convert_attribute(int code, int keyval, void *value, const int *flag)
{
    static const int keyvals[] = {MPI_HOST, MPI_IO, MPI_LASTUSEDCODE, MPI_WIN_CREATE_FLAVOR, MPI_WIN_MODEL};
    /* Windows differ in their flavours, so each of those needs a place of its own. */
    static const int flavors[] = {ABI_MPI_WIN_FLAVOR_CREATE, ABI_MPI_WIN_FLAVOR_ALLOCATE, ABI_MPI_WIN_FLAVOR_DYNAMIC,
                                  ABI_MPI_WIN_FLAVOR_SHARED};
    static atomic_int values[COUNT_OF(keyvals)];
    const void **pointer = value;

    for (size_t i = 0; i < COUNT_OF(keyvals) && code == MPI_SUCCESS && *flag; i++) {
        if (keyval != keyvals[i])
            continue;
        int own = *(const int *)*pointer;
        values[i] = predefined_attribute_out(keyval, own);
        *pointer = keyval == MPI_WIN_CREATE_FLAVOR ? &flavors[own - MPI_WIN_FLAVOR_CREATE] : (const void *)&values[i];
    }
    return code;
}

/* The order is the last integer. A darray's distributions come before its dargs and the counts of its processes. */
int convert_contents(int code, MPI_Datatype datatype, int integers[])
{
    enum { DARRAY_DIMENSIONS = 2 };
    MPI_Count count, others;
    int combiner;

    TRY(code);
    TRY(NATIVE(MPI_Type_get_envelope_c)(datatype, &count, &others, &others, &others, &combiner));
    if (combiner == MPI_COMBINER_SUBARRAY || combiner == MPI_COMBINER_DARRAY)
        integers[count - 1] = order_out(integers[count - 1]);
    for (int i = 0; combiner == MPI_COMBINER_DARRAY && i < integers[DARRAY_DIMENSIONS]; i++) {
        int *distribution = &integers[count - 1 - 3 * (MPI_Count)integers[DARRAY_DIMENSIONS] + i];

        *distribution = distribution_out(*distribution);
    }
    return MPI_SUCCESS;
}

int name_front(int code, char *version, int *length)
{
    TRY(code);
    *length = sprintf(version, "minimpi " MINIMPI_VERSION " with the ABI of " ABI_DESCRIPTION);
    return MPI_SUCCESS;
}

int replace_version(int code, int *major, int *minor, int new_major, int new_minor)
{
    TRY(code);
    *major = new_major;
    *minor = new_minor;
    return MPI_SUCCESS;
}
