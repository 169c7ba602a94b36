/* The bounds of datatypes as MPI-1 had them. */
#include "fronts/adapters.h"

#include <stdlib.h>

int get_upper_bound(MPI_Datatype datatype, MPI_Aint *bound)
{
    MPI_Aint lower;

    TRY(NATIVE(MPI_Type_get_extent)(datatype, &lower, bound));
    *bound += lower;
    return MPI_SUCCESS;
}

static bool is_marker(MPI_Datatype type)
{
    return type == datatype_of_int(ABI_MPI_LB) || type == datatype_of_int(ABI_MPI_UB);
}

/* Gives `plain` the bounds that the markers set. */
static int resize(MPI_Datatype plain, int count, const MPI_Aint places[], const MPI_Datatype types[],
                  MPI_Datatype *made)
{
    MPI_Aint lower, upper, marked_lower = INTPTR_MAX, marked_upper = INTPTR_MIN;

    NATIVE(MPI_Type_get_extent)(plain, &lower, &upper);
    upper += lower;
    for (int i = 0; i < count; i++) {
        if (types[i] == datatype_of_int(ABI_MPI_LB))
            lower = marked_lower = MIN(marked_lower, places[i]);
        if (types[i] == datatype_of_int(ABI_MPI_UB))
            upper = marked_upper = MAX(marked_upper, places[i]);
    }
    return NATIVE(MPI_Type_create_resized)(plain, lower, upper - lower, made);
}

/* A marker becomes a block of nothing, which has no part in the bounds. */
int make_struct(const char *function, int count, const int lengths[], const MPI_Aint places[],
                const MPI_Datatype types[], MPI_Datatype *made)
{
    bool has_markers = false;
    MPI_Datatype plain;

    for (int i = 0; types && lengths && i < count; i++)
        has_markers |= is_marker(types[i]);
    if (!has_markers)
        return NATIVE(MPI_Type_create_struct)(count, lengths, places, types, made);

    MPI_Datatype *new_types = malloc((size_t)count * (sizeof(MPI_Datatype) + sizeof(int)));
    if (!new_types)
        return fail_for_memory(function, NULL);
    int *new_lengths = (int *)(void *)(new_types + count);
    for (int i = 0; i < count; i++) {
        new_types[i] = is_marker(types[i]) ? MPI_BYTE : types[i];
        new_lengths[i] = is_marker(types[i]) ? 0 : lengths[i];
    }
    int code = NATIVE(MPI_Type_create_struct)(count, new_lengths, places, new_types, &plain);
    free(new_types);
    TRY(code);
    code = resize(plain, count, places, types, made);
    NATIVE(MPI_Type_free)(&plain);
    return code;
}
