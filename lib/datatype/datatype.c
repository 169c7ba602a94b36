/* A derived type's life. Its layout is built by its constructor from those of its parts, so nothing here recurses. */
#include "lib/core/attribute.h"
#include "lib/datatype/derived.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int datatype_find_committed(MPI_Datatype handle, const char *argument, struct datatype **type)
{
    TRY(datatype_find(handle, argument, type));
    if (!(*type)->is_committed)
        return ERROR(MPI_ERR_TYPE, "%s is %s, which is not committed; call MPI_Type_commit first", argument,
                     datatype_name(*type));
    return MPI_SUCCESS;
}

/* The type joins `dead`, to let go of its parts later. */
static void dismantle(struct datatype *type, struct datatype **dead)
{
    if (type->object.handle) {
        attribute_discard_all(&type->object);
        object_unregister(&type->object);
    }
    loop_release(&type->item);
    loop_release(&type->items);
    free(type->given_name);
    type->recipe->next = *dead;
    *dead = type;
}

void datatype_destroy(struct datatype *type)
{
    struct datatype *dead = NULL;

    dismantle(type, &dead);
    while (dead) {
        type = dead;
        dead = type->recipe->next;
        for (int64_t i = 0; i < type->recipe->type_count; i++)
            if (--type->recipe->types[i]->object.references == 0)
                dismantle(type->recipe->types[i], &dead);
        free(type);
    }
}

/* Without bounds from MPI_Type_create_resized, a type spans its bytes and the padding of its parts, rounded up to a
 * multiple of its alignment. */
static int set_natural_bounds(struct datatype *type)
{
    int64_t upper_bound = MAX(type->true_lower_bound + type->true_extent, type->padded_end), span;

    type->lower_bound = type->true_lower_bound;
    if (__builtin_sub_overflow(upper_bound, type->lower_bound, &span) ||
        __builtin_add_overflow(span, (int64_t)(-(uint64_t)span & (uint64_t)(type->alignment - 1)), &type->extent) ||
        __builtin_add_overflow(type->lower_bound, type->extent, &upper_bound))
        return layout_overflow();
    return MPI_SUCCESS;
}

/* Works out the size and the bounds that follow from `item`. Returns an error code. */
static int set_size_and_bounds(struct datatype *type)
{
    int64_t low, high;

    if (!loop_bounds(&type->item, &low, &high))
        return layout_overflow();
    type->size = loop_size(&type->item);
    type->true_lower_bound = low;
    type->true_extent = high - low;
    if (!type->has_sticky_bounds)
        TRY(set_natural_bounds(type));
    type->is_contiguous = type->size == 0 || (loop_is_run(&type->item) && type->extent == type->size);
    return loop_repeat_endlessly(&type->item, type->extent, (struct enclosure *)(type + 1), &type->items);
}

/* One allocation holds the type, the room for its `items`, its recipe and the recipe's arrays. It has no parts yet. */
static struct datatype *create_type(int combiner, const struct argument *arguments, size_t argument_count,
                                    int64_t type_count)
{
    size_t size = sizeof(struct recipe) + (size_t)type_count * sizeof(struct datatype *);

    for (size_t i = 0; i < argument_count; i++)
        size += sizeof *arguments + round_up(argument_size(&arguments[i]), sizeof(int64_t));

    struct datatype *type = malloc(sizeof *type + sizeof(struct enclosure) + size);

    if (!type)
        return NULL;

    struct recipe *recipe = (struct recipe *)((struct enclosure *)(type + 1) + 1);
    struct argument *copies = (struct argument *)(recipe + 1);
    *type = (struct datatype){.object.references = 1, .alignment = 1, .padded_end = INT64_MIN, .recipe = recipe};
    *recipe = (struct recipe){combiner, (int)argument_count, copies, .types = (void *)(copies + argument_count)};

    char *next = (char *)(recipe->types + type_count);

    for (size_t i = 0; i < argument_count; i++) {
        copies[i] = (struct argument){{arguments[i].numbers.kind, next}, arguments[i].count};
        if (arguments[i].count > 0)
            memcpy(next, arguments[i].numbers.values, argument_size(&arguments[i]));
        next += round_up(argument_size(&arguments[i]), sizeof(int64_t));
    }
    return type;
}

static int add_part(struct datatype *type, MPI_Datatype handle, const char *argument)
{
    struct recipe *recipe = type->recipe;
    struct datatype *part = datatype_lookup(handle);
    char indexed_name[64];

    if (!part && recipe->combiner == MPI_COMBINER_STRUCT) {
        snprintf(indexed_name, sizeof indexed_name, "%s[%lld]", argument, (long long)recipe->type_count);
        argument = indexed_name;
    }
    TRY(datatype_find(handle, argument, &part));
    if (part->depth >= NESTING_LIMIT)
        return ERROR(MPI_ERR_TYPE, "%s is already nested %d constructors deep, which is the limit", argument,
                     NESTING_LIMIT);
    type->depth = (int16_t)MAX(type->depth, part->depth + 1);
    datatype_retain(part);
    recipe->types[recipe->type_count++] = part;
    return MPI_SUCCESS;
}

int derived_begin(int combiner, const struct argument *arguments, size_t argument_count, const MPI_Datatype *types,
                  int64_t type_count, const char *types_name, struct datatype **type)
{
    struct datatype *made = create_type(combiner, arguments, argument_count, type_count);
    int error = MPI_SUCCESS;

    if (!made)
        return ERROR_NO_MEMORY();
    for (int64_t i = 0; !error && i < type_count; i++)
        error = add_part(made, types[i], types_name);
    if (error) {
        datatype_release(made);
        return error;
    }
    *type = made;
    return MPI_SUCCESS;
}

int derived_set_bounds(struct datatype *type, int64_t lower_bound, int64_t extent)
{
    int64_t upper_bound;

    type->has_sticky_bounds = true;
    type->lower_bound = lower_bound;
    type->extent = extent;
    return __builtin_add_overflow(lower_bound, extent, &upper_bound) ? layout_overflow() : MPI_SUCCESS;
}

int64_t derived_repeats(const struct datatype *type, int64_t index)
{
    const struct recipe *recipe = type->recipe;

    if (recipe->types[index]->size == 0)
        return 0;
    if (recipe->combiner != MPI_COMBINER_STRUCT)
        return loop_size(&type->item) / recipe->types[0]->size;
    return number_at(recipe->arguments[1].numbers, index); /* the block lengths follow the count */
}

/* No sum overflows, since none is larger than the size. */
static void summarize_signature(struct datatype *type)
{
    const struct recipe *recipe = type->recipe;

    type->element = recipe->type_count ? recipe->types[0]->element : datatype_lookup(MPI_BYTE);
    for (int64_t i = 0; i < recipe->type_count; i++) {
        const struct datatype *part = recipe->types[i];
        int64_t repeats = derived_repeats(type, i);

        if (repeats == 0)
            continue;
        type->element = type->basic_count == 0 || type->element == part->element ? part->element : NULL;
        type->basic_count += repeats * part->basic_count;
        type->external_size += repeats * part->external_size;
        type->alignment = MAX(type->alignment, part->alignment);
    }
}

int derived_finish(struct datatype *type, int error, MPI_Datatype *newtype)
{
    if (!error)
        error = check_pointer(newtype, "newtype");
    if (!error) {
        summarize_signature(type);
        error = set_size_and_bounds(type);
    }
    if (!error)
        error = object_register(&type->object, OBJECT_DATATYPE);
    if (error) {
        datatype_release(type);
        return error;
    }
    *newtype = type->object.handle;
    return MPI_SUCCESS;
}
