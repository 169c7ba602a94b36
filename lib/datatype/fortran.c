/* The calls that choose a predefined type by its properties. */
#include "lib/core/call.h"
#include "lib/datatype/derived.h"
#include "support/keyed_queue.h"

#include <float.h>
#include <stdlib.h>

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

/* The unnamed predefined types made so far. The same arguments give the same handle. */
struct fortran_type {
    struct keyed_node node;
    struct datatype *type;
    struct fortran_type *older;
};

static struct keyed_queue by_arguments; /* ready while there is a `newest` */
static struct fortran_type *newest;

static int create(int combiner, const int *numbers, int count, MPI_Datatype base, struct datatype **type)
{
    MPI_Datatype handle;

    TRY(derived_begin(combiner, &(struct argument){INTEGERS(numbers), count}, 1, &base, 1, "base", type));
    (*type)->item = (*type)->recipe->types[0]->item;
    (*type)->is_committed = true;
    return derived_finish(*type, MPI_SUCCESS, &handle);
}

/* `count` is 1 or 2. */
static int find_or_create(int combiner, const int *numbers, int count, MPI_Datatype base, MPI_Datatype *newtype)
{
    struct queue_key key = {(uint64_t)(uint32_t)numbers[0] << 32 | (uint32_t)numbers[count - 1], (uint32_t)combiner};

    TRY(check_pointer(newtype, "newtype"));
    if (!newest)
        keyed_queue_init(&by_arguments);

    struct keyed_node *node = *keyed_queue_place(&by_arguments, key);
    if (node) {
        *newtype = CONTAINER_OF(node, struct fortran_type, node)->type->object.handle;
        return MPI_SUCCESS;
    }

    struct fortran_type *entry = malloc(sizeof *entry);
    if (!entry)
        return ERROR_NO_MEMORY();
    int error = create(combiner, numbers, count, base, &entry->type);
    if (error != MPI_SUCCESS) {
        free(entry);
        return error;
    }
    keyed_queue_add(&by_arguments, key, &entry->node);
    entry->older = newest;
    newest = entry;
    *newtype = entry->type->object.handle;
    return MPI_SUCCESS;
}

void fortran_types_stop(void)
{
    if (newest)
        keyed_queue_clear(&by_arguments);
    for (struct fortran_type *entry; (entry = newest); free(entry)) {
        newest = entry->older;
        entry->type->object.handles = 0;
        datatype_release(entry->type);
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
