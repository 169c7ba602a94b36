/* Sizes, bounds, addresses, and the decoding of a type into its constructor's arguments. */
#include "lib/core/call.h"
#include "lib/core/result.h"
#include "lib/datatype/derived.h"

#include <string.h>

static int64_t count_numbers(const struct recipe *recipe, enum number_kind kind)
{
    int64_t count = 0;

    for (int i = 0; i < recipe->argument_count; i++)
        count += recipe->arguments[i].numbers.kind == kind ? recipe->arguments[i].count : 0;
    return count;
}

/* A named type has an empty recipe. Only the calls with large counts can decode a type that was made with them. */
static int find_recipe(const struct datatype *type, bool has_large_counts, const struct recipe **recipe)
{
    static const struct recipe named = {.combiner = MPI_COMBINER_NAMED};

    *recipe = type->is_predefined ? &named : type->recipe;
    if (!has_large_counts && count_numbers(*recipe, LARGE_COUNT) > 0)
        return ERROR(MPI_ERR_TYPE, "datatype was made with large counts, so only the _c form of this call decodes it");
    return MPI_SUCCESS;
}

/* The type behind a Fortran kind was not an argument. */
static int64_t given_type_count(const struct recipe *recipe)
{
    return combiner_is_fortran(recipe->combiner) ? 0 : recipe->type_count;
}

/* `large_counts` is NULL for the call that has none. */
static int get_envelope(const struct datatype *type, struct result integers, struct result addresses,
                        const struct result *large_counts, struct result types, int *combiner)
{
    const struct recipe *recipe;

    TRY(find_recipe(type, large_counts, &recipe));
    TRY(result_set(integers, count_numbers(recipe, INTEGER)));
    TRY(result_set(addresses, count_numbers(recipe, ADDRESS)));
    if (large_counts)
        TRY(result_set(*large_counts, count_numbers(recipe, LARGE_COUNT)));
    TRY(result_set(types, given_type_count(recipe)));
    return result_set(RESULT(combiner), recipe->combiner);
}

/* One of the arrays that MPI_Type_get_contents fills. */
struct output {
    void *array;
    MPI_Count capacity;
};

static int check_output(const struct output *output, int64_t count, const char *name)
{
    if (output->capacity < count)
        return ERROR(MPI_ERR_ARG, "max_%s is %lld, but the datatype has %lld", name, (long long)output->capacity,
                     (long long)count);
    if (count && !output->array)
        return ERROR(MPI_ERR_ARG, "array_of_%s is NULL", name);
    return MPI_SUCCESS;
}

#define OUTPUT(name) (&(struct output){array_of_##name, max_##name})

/* `large_counts` is NULL unless the call is the large-count one. */
static int get_contents(const struct datatype *type, const struct output *integers, const struct output *addresses,
                        const struct output *large_counts, const struct output *types)
{
    static const char *const names[NUMBER_KINDS] = {"integers", "addresses", "large_counts"};
    const struct output *numbers[NUMBER_KINDS] = {integers, addresses, large_counts};
    void *next[NUMBER_KINDS] = {integers->array, addresses->array, large_counts ? large_counts->array : NULL};
    int kinds = large_counts ? NUMBER_KINDS : LARGE_COUNT;
    const struct recipe *recipe;

    TRY(find_recipe(type, large_counts != NULL, &recipe));
    if (recipe->combiner == MPI_COMBINER_NAMED)
        return ERROR(MPI_ERR_TYPE, "datatype is %s, which is named and has no contents", datatype_name(type));
    for (int kind = 0; kind < kinds; kind++)
        TRY(check_output(numbers[kind], count_numbers(recipe, kind), names[kind]));
    TRY(check_output(types, given_type_count(recipe), "datatypes"));
    for (const struct argument *given = recipe->arguments; given < recipe->arguments + recipe->argument_count; given++)
        if (given->count > 0)
            next[given->numbers.kind] = mempcpy(next[given->numbers.kind], given->numbers.values, argument_size(given));
    for (int64_t i = 0; i < given_type_count(recipe); i++)
        ((MPI_Datatype *)types->array)[i] = datatype_hand_out(recipe->types[i]);
    return MPI_SUCCESS;
}

#include "api/datatype/queries.inc"
