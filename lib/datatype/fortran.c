/* The calls that choose a predefined type by its properties. */
#include "lib/core/call.h"
#include "lib/datatype/derived.h"

#include <float.h>
#include <stdlib.h>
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

/* The unnamed predefined types made so far, linked through their recipes. The same arguments give the same handle. */
static struct datatype *fortran_types;

static int find_or_create(int combiner, const int *numbers, int count, MPI_Datatype base, MPI_Datatype *newtype)
{
    struct datatype *type;

    TRY(check_pointer(newtype, "newtype"));
    for (type = fortran_types; type; type = type->recipe->next) {
        if (type->recipe->combiner == combiner &&
            memcmp(type->recipe->numbers[INTEGER], numbers, (size_t)count * sizeof *numbers) == 0) {
            *newtype = type->object.handle;
            return MPI_SUCCESS;
        }
    }
    TRY(derived_begin(combiner, &(struct argument){INTEGERS(numbers), count}, 1, &base, 1, "base", &type));
    type->item = type->recipe->types[0]->item;
    type->is_committed = true;
    TRY(derived_finish(type, MPI_SUCCESS, newtype));
    type->recipe->next = fortran_types;
    fortran_types = type;
    return MPI_SUCCESS;
}

void fortran_types_stop(void)
{
    while (fortran_types) {
        struct datatype *type = fortran_types;

        fortran_types = type->recipe->next;
        type->object.handles = 0;
        datatype_release(type);
    }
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

    TRY(check_pointer(datatype, "datatype"));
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

static int get_value_index(MPI_Datatype value_type, MPI_Datatype index_type, MPI_Datatype *pair_type)
{
    struct datatype *value, *index;

    TRY(datatype_find(value_type, "value_type", &value));
    TRY(datatype_find(index_type, "index_type", &index));
    TRY(check_pointer(pair_type, "pair_type"));
    *pair_type = MPI_DATATYPE_NULL;
    for (size_t i = 0; i < PREDEFINED_DATATYPES; i++) {
        const struct datatype *pair = predefined_datatypes[i];

        if (pair && pair->format.value == value && pair->format.index == index)
            *pair_type = pair->object.handle;
    }
    return MPI_SUCCESS;
}

#include "api/datatype/fortran.inc"
