/* The calls that choose a predefined type by its properties. */
#include "lib/core/call.h"
#include "lib/datatype/derived.h"

#include <float.h>
#include <search.h>
#include <string.h>

/* Fortran's kinds, with their decimal precision and exponent range, smallest first. */
static const struct {
    int precision, range;
    MPI_Datatype real, complex;
} real_kinds[] = {
    {6, 37, MPI_REAL4, MPI_COMPLEX8},
    {15, 307, MPI_REAL8, MPI_COMPLEX16},
    {LDBL_DIG, -LDBL_MIN_10_EXP, MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX},
    {33, 4931, MPI_REAL16, MPI_COMPLEX32},
};

static const struct {
    int range;
    MPI_Datatype type;
} integer_kinds[] = {{2, MPI_INTEGER1}, {4, MPI_INTEGER2}, {9, MPI_INTEGER4}, {18, MPI_INTEGER8}, {38, MPI_INTEGER16}};

/* A tsearch() tree of the unnamed predefined types made so far. The same arguments give the same handle. */
static void *made;

static int compare_arguments(const void *first, const void *second)
{
    const struct recipe *a = ((const struct datatype *)first)->recipe, *b = ((const struct datatype *)second)->recipe;

    if (a->combiner != b->combiner)
        return a->combiner - b->combiner;
    return memcmp(a->arguments->numbers.values, b->arguments->numbers.values, argument_size(a->arguments));
}

static void forget(void *type)
{
    ((struct datatype *)type)->object.handles = 0;
    datatype_release(type);
}

static int find_or_create(int combiner, const int *numbers, int count, MPI_Datatype base, MPI_Datatype *newtype)
{
    struct datatype *type;

    TRY(derived_begin(combiner, &(struct argument){INTEGERS(numbers), count}, 1, &base, 1, "base", &type));
    type->item = type->recipe->types[0]->item;
    type->is_committed = true;
    TRY(derived_finish(type, MPI_SUCCESS, &(MPI_Datatype){0}));

    struct datatype **found = tsearch(type, &made, compare_arguments);
    if (!found || *found != type)
        forget(type);
    if (!found)
        return ERROR_NO_MEMORY();
    *newtype = (*found)->object.handle;
    return MPI_SUCCESS;
}

void fortran_types_stop(void)
{
    tdestroy(made, forget);
    made = NULL;
}

static int create_floating(int combiner, int precision, int range, MPI_Datatype *newtype)
{
    if (precision == MPI_UNDEFINED && range == MPI_UNDEFINED)
        return ERROR(MPI_ERR_ARG, "p and r are both MPI_UNDEFINED");
    for (size_t i = 0; i < COUNT_OF(real_kinds); i++)
        if (precision <= real_kinds[i].precision && range <= real_kinds[i].range)
            return find_or_create(combiner, (int[]){precision, range}, 2,
                                  combiner == MPI_COMBINER_F90_REAL ? real_kinds[i].real : real_kinds[i].complex,
                                  newtype);
    return ERROR(MPI_ERR_ARG, "p is %d and r is %d, but no kind has more than 33 and 4931", precision, range);
}

static int create_integer(int range, MPI_Datatype *newtype)
{
    for (size_t i = 0; i < COUNT_OF(integer_kinds); i++)
        if (range <= integer_kinds[i].range)
            return find_or_create(MPI_COMBINER_F90_INTEGER, &range, 1, integer_kinds[i].type, newtype);
    return ERROR(MPI_ERR_ARG, "r is %d, but no kind has more than 38", range);
}

static int match_size(int type_class, int size, MPI_Datatype *datatype)
{
    enum element_kind kind;

    if (type_class == MPI_TYPECLASS_INTEGER)
        kind = ELEMENT_FORTRAN_INTEGER;
    else if (type_class == MPI_TYPECLASS_REAL)
        kind = ELEMENT_FLOATING;
    else if (type_class == MPI_TYPECLASS_COMPLEX)
        kind = ELEMENT_COMPLEX;
    else if (type_class == MPIX_TYPECLASS_LOGICAL)
        kind = ELEMENT_LOGICAL;
    else
        return ERROR(MPI_ERR_ARG, "typeclass is %d, which is not MPI_TYPECLASS_INTEGER, _REAL or _COMPLEX", type_class);

    /* The ABI puts Fortran's types of a stated size last. */
    for (size_t i = (uintptr_t)MPI_LOGICAL1 - FIRST_PREDEFINED_DATATYPE; i < PREDEFINED_DATATYPES; i++) {
        const struct datatype *type = predefined_datatypes[i];

        if (type && type->format.kind == kind && type->size == size) {
            *datatype = type->object.handle;
            return MPI_SUCCESS;
        }
    }
    return ERROR(MPI_ERR_ARG, "size is %d, and no type of that class has it", size);
}

static MPI_Datatype find_pair(const struct datatype *value, const struct datatype *index)
{
    for (size_t i = 0; i < PREDEFINED_DATATYPES; i++) {
        const struct datatype *pair = predefined_datatypes[i];

        if (pair && pair->format.value == value && pair->format.index == index)
            return pair->object.handle;
    }
    return MPI_DATATYPE_NULL;
}

#include "api/datatype/fortran.inc"
