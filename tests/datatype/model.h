/* Random nested datatypes, each with its type map written out in full, as the standard defines it. */
#ifndef TESTS_DATATYPE_MODEL_H
#define TESTS_DATATYPE_MODEL_H

#include "tests/harness/check.h"

enum { MODEL_ENTRIES = 3000, MODEL_SPAN = 1 << 17, MODEL_BLOCKS = 40, MODEL_DIMENSIONS = 3 };

/* A basic element, which is aligned to its size. */
struct entry {
    MPI_Aint offset;
    int size;
};

struct model {
    MPI_Datatype type;
    bool is_derived, is_too_large;
    struct entry *entries;
    int count;
    bool has_markers;
    MPI_Aint lower_marker, upper_marker;
    MPI_Aint padded_end; /* of the part that ends last; valid if `count` is not zero */

    /* From model_measure(). */
    MPI_Aint size, true_lower, true_upper, lower, extent;
};

struct generator {
    uint64_t state;
    bool uses_only_shorts; /* so that any two types have matching signatures */
};

static inline int between(struct generator *generator, int least, int most)
{
    return least + (int)random_below(&generator->state, (uint64_t)(most - least) + 1);
}

static inline void model_measure(struct model *model)
{
    int alignment = 1;

    model->size = model->true_lower = model->true_upper = 0;
    for (int i = 0; i < model->count; i++) {
        struct entry entry = model->entries[i];

        if (i == 0 || entry.offset < model->true_lower)
            model->true_lower = entry.offset;
        if (i == 0 || entry.offset + entry.size > model->true_upper)
            model->true_upper = entry.offset + entry.size;
        if (entry.size > alignment)
            alignment = entry.size;
        model->size += entry.size;
    }
    MPI_Aint span = (model->count && model->padded_end > model->true_upper ? model->padded_end : model->true_upper) -
                    model->true_lower;

    model->lower = model->has_markers ? model->lower_marker : model->true_lower;
    model->extent =
        model->has_markers ? model->upper_marker - model->lower_marker : (span + alignment - 1) / alignment * alignment;
    if (model->true_upper - model->true_lower > MODEL_SPAN || labs(model->extent) > MODEL_SPAN)
        model->is_too_large = true;
}

static inline void model_free(struct model *model)
{
    if (model->is_derived)
        MPI_Type_free(&model->type);
    free(model->entries);
}

static inline void model_add_entry(struct model *model, MPI_Aint offset, int size)
{
    if (model->count == MODEL_ENTRIES) {
        model->is_too_large = true;
        return;
    }
    if ((model->count & (model->count - 1)) == 0) {
        model->entries = realloc(model->entries, (2 * (size_t)model->count + 1) * sizeof *model->entries);
        CHECK(model->entries);
    }
    if (model->count == 0)
        model->padded_end = offset;
    model->entries[model->count++] = (struct entry){offset, size};
}

static inline void model_set_markers(struct model *model, MPI_Aint lower, MPI_Aint upper)
{
    model->has_markers = true;
    model->lower_marker = lower;
    model->upper_marker = upper;
}

static inline void model_add_block(struct model *model, const struct model *part, MPI_Aint offset, int length)
{
    for (int item = 0; item < length && !model->is_too_large; item++, offset += part->extent) {
        MPI_Aint lower = offset + part->lower_marker, upper = offset + part->upper_marker;

        for (int i = 0; i < part->count; i++)
            model_add_entry(model, offset + part->entries[i].offset, part->entries[i].size);
        if (part->count && !part->has_markers && offset + part->lower + part->extent > model->padded_end)
            model->padded_end = offset + part->lower + part->extent;
        if (part->has_markers)
            model_set_markers(model, model->has_markers && model->lower_marker < lower ? model->lower_marker : lower,
                              model->has_markers && model->upper_marker > upper ? model->upper_marker : upper);
    }
}

static inline struct model random_predefined(struct generator *generator)
{
    static const struct {
        MPI_Datatype type;
        int size, index_offset;
    } choices[] = {{MPI_SHORT, 2, 0},   {MPI_CHAR, 1, 0},      {MPI_INT, 4, 0},        {MPI_DOUBLE, 8, 0},
                   {MPI_REAL16, 16, 0}, {MPI_SHORT_INT, 2, 4}, {MPI_DOUBLE_INT, 8, 8}, {MPI_2INT, 4, 4}};
    int choice = generator->uses_only_shorts ? 0 : between(generator, 0, COUNT_OF(choices) - 1);
    struct model model = {.type = choices[choice].type};

    model_add_entry(&model, 0, choices[choice].size);
    if (choices[choice].index_offset)
        model_add_entry(&model, choices[choice].index_offset, sizeof(int));
    model_measure(&model);
    return model;
}

/* Mostly small, so that nesting stays affordable; sometimes long enough for the loops meant for many blocks. */
static inline int random_count(struct generator *generator)
{
    int dice = between(generator, 0, 19);

    return dice == 0 ? 0 : between(generator, 1, dice < 15 ? 4 : MODEL_BLOCKS);
}

static inline void build_vector(struct generator *generator, struct model *model, const struct model *part)
{
    int kind = between(generator, 0, 2), count = random_count(generator), length = random_count(generator);
    int stride = between(generator, 0, 4) ? length + between(generator, 0, 3) : between(generator, -length - 2, 2);
    MPI_Aint bytes = stride * part->extent + (kind == 2 ? between(generator, 0, 9) : 0);

    if (kind == 0)
        MPI_Type_contiguous(length, part->type, &model->type);
    else if (kind == 1)
        MPI_Type_vector(count, length, stride, part->type, &model->type);
    else
        MPI_Type_create_hvector_c(count, length, bytes, part->type, &model->type);
    for (int i = 0; i < (kind == 0 ? 1 : count); i++)
        model_add_block(model, part, i * bytes, length);
}

static inline void build_indexed(struct generator *generator, struct model *model, const struct model *part)
{
    bool has_one_length = between(generator, 0, 1), counts_bytes = between(generator, 0, 1);
    bool is_regular = between(generator, 0, 3) == 0, is_shuffled = between(generator, 0, 7) == 0;
    int count = random_count(generator), length = between(generator, 1, 3), next = between(generator, -3, 3);
    int lengths[MODEL_BLOCKS], displacements[MODEL_BLOCKS], longest = between(generator, 0, 3) ? 3 : 40;
    MPI_Aint offsets[MODEL_BLOCKS];

    for (int i = 0; i < count; i++) {
        lengths[i] = has_one_length || is_regular ? length : between(generator, 0, longest);
        displacements[i] = is_shuffled ? between(generator, -50, 50) : next;
        offsets[i] = displacements[i] * part->extent + (counts_bytes ? i / 2 * between(generator, 0, 1) : 0);
        next += lengths[i] + (is_regular ? 1 : between(generator, 0, 2));
        model_add_block(model, part, offsets[i], lengths[i]);
    }
    if (has_one_length && counts_bytes)
        MPI_Type_create_hindexed_block(count, length, offsets, part->type, &model->type);
    else if (has_one_length)
        MPI_Type_create_indexed_block(count, length, displacements, part->type, &model->type);
    else if (counts_bytes)
        MPI_Type_create_hindexed(count, lengths, offsets, part->type, &model->type);
    else
        MPI_Type_indexed(count, lengths, displacements, part->type, &model->type);
}

static inline void build_struct(struct generator *generator, struct model *model, const struct model parts[3])
{
    int count = random_count(generator), lengths[MODEL_BLOCKS];
    MPI_Aint offsets[MODEL_BLOCKS], next = between(generator, -16, 16);
    MPI_Datatype types[MODEL_BLOCKS];

    for (int i = 0; i < count; i++) {
        const struct model *part = &parts[between(generator, 0, 2)];

        lengths[i] = between(generator, 0, 2) ? 1 : between(generator, 0, 4);
        offsets[i] = next - part->lower;
        types[i] = part->type;
        next += lengths[i] * part->extent + (between(generator, 0, 1) ? between(generator, 0, 8) : 0);
        model_add_block(model, part, offsets[i], lengths[i]);
    }
    MPI_Type_create_struct(count, lengths, offsets, types, &model->type);
}

static inline void build_resized(struct generator *generator, struct model *model, const struct model *part)
{
    MPI_Aint lower = part->true_lower - between(generator, 0, 4);
    MPI_Aint extent =
        between(generator, 0, 3) ? part->true_upper - lower + between(generator, 0, 8) : between(generator, -24, 24);

    MPI_Type_create_resized(part->type, lower, extent, &model->type);
    model_add_block(model, part, 0, 1);
    model_set_markers(model, lower, lower + extent);
}

/* An array, and for each of its dimensions the indices that the type takes. */
struct array {
    int dimensions, order, sizes[MODEL_DIMENSIONS];
    bool is_taken[MODEL_DIMENSIONS][MODEL_BLOCKS];
};

static inline void select_subarray(struct generator *generator, struct array *array, MPI_Datatype part,
                                   MPI_Datatype *type)
{
    int lengths[MODEL_DIMENSIONS], starts[MODEL_DIMENSIONS];

    for (int i = 0; i < array->dimensions; i++) {
        lengths[i] = between(generator, 1, array->sizes[i]);
        starts[i] = between(generator, 0, array->sizes[i] - lengths[i]);
        for (int index = 0; index < lengths[i]; index++)
            array->is_taken[i][starts[i] + index] = true;
    }
    MPI_Type_create_subarray(array->dimensions, array->sizes, lengths, starts, array->order, part, type);
}

static inline void select_darray(struct generator *generator, struct array *array, MPI_Datatype part,
                                 MPI_Datatype *type)
{
    static const int choices[] = {MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
    int kinds[MODEL_DIMENSIONS], arguments[MODEL_DIMENSIONS], processes[MODEL_DIMENSIONS], size = 1, rank = 0;

    for (int i = 0; i < array->dimensions; i++) {
        kinds[i] = choices[between(generator, 0, 2)];
        processes[i] = kinds[i] == MPI_DISTRIBUTE_NONE ? 1 : between(generator, 1, 3);

        int coordinate = between(generator, 0, processes[i] - 1), extra = between(generator, -1, 2);
        int length = kinds[i] == MPI_DISTRIBUTE_CYCLIC ? 1 : (array->sizes[i] + processes[i] - 1) / processes[i];

        arguments[i] = extra < 0 ? MPI_DISTRIBUTE_DFLT_DARG : length + extra;
        if (arguments[i] != MPI_DISTRIBUTE_DFLT_DARG) /* which is a small positive number */
            length = arguments[i];
        for (int index = 0; index < array->sizes[i]; index++)
            array->is_taken[i][index] = index / length % processes[i] == coordinate;
        size *= processes[i];
        rank = rank * processes[i] + coordinate;
    }
    MPI_Type_create_darray(size, rank, array->dimensions, array->sizes, kinds, arguments, processes, array->order, part,
                           type);
}

static inline void build_array(struct generator *generator, struct model *model, const struct model *part)
{
    struct array array = {.dimensions = between(generator, 1, MODEL_DIMENSIONS)};
    int total = 1;

    array.order = between(generator, 0, 1) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    for (int i = 0; i < array.dimensions; i++) {
        array.sizes[i] = between(generator, 1, MODEL_BLOCKS / array.dimensions);
        total *= array.sizes[i];
    }
    (between(generator, 0, 1) ? select_subarray : select_darray)(generator, &array, part->type, &model->type);
    for (int cell = 0; cell < total; cell++) {
        bool is_taken = true;

        for (int done = 0, rest = cell; done < array.dimensions; done++) {
            int i = array.order == MPI_ORDER_C ? array.dimensions - 1 - done : done;

            is_taken = is_taken && array.is_taken[i][rest % array.sizes[i]];
            rest /= array.sizes[i];
        }
        model_add_block(model, part, cell * part->extent, is_taken);
    }
    model_set_markers(model, 0, total * part->extent);
}

/* The parts are freed as soon as the type is made. */
static inline struct model random_uncommitted(struct generator *generator, int depth)
{
    if (depth == 0)
        return random_predefined(generator);

    int choice = between(generator, 0, 10), part_count = choice < 2 ? 3 : 1;
    struct model model = {.is_derived = true}, parts[3];

    for (int i = 0; i < part_count; i++)
        parts[i] = random_uncommitted(generator, i == 0 ? depth - 1 : between(generator, 0, depth - 1));
    if (choice < 2) {
        build_struct(generator, &model, parts);
    } else if (choice < 5) {
        build_vector(generator, &model, parts);
    } else if (choice < 8) {
        build_indexed(generator, &model, parts);
    } else if (choice == 8) {
        build_array(generator, &model, parts);
    } else if (choice == 9) {
        build_resized(generator, &model, parts);
    } else {
        MPI_Type_dup(parts[0].type, &model.type);
        model_add_block(&model, parts, 0, 1);
    }
    model_measure(&model);
    for (int i = model.is_too_large ? 1 : 0; i < part_count; i++)
        model_free(&parts[i]);
    if (!model.is_too_large)
        return model;
    model_free(&model);
    return parts[0];
}

static inline struct model random_model(struct generator *generator)
{
    struct model model = random_uncommitted(generator, between(generator, 0, 5));

    MPI_Type_commit(&model.type);
    return model;
}

/* Just enough memory for some items of a type, so that a sanitizer sees a stray byte. */
struct region {
    char *memory;
    size_t size;
    void *buffer; /* what to pass to MPI */
    int count;
};

/* Seed 0 gives zeros. */
static inline struct region region_create(const struct model *model, int count, uint64_t seed)
{
    MPI_Aint reach = count ? (count - 1) * model->extent : 0;
    MPI_Aint low = model->true_lower + (reach < 0 ? reach : 0), high = model->true_upper + (reach > 0 ? reach : 0);
    struct region region = {.size = (size_t)(high - low), .count = count};

    region.memory = allocate(region.size);
    region.buffer = (void *)((uintptr_t)region.memory - (uintptr_t)low);
    if (seed)
        fill(region.memory, region.size, seed);
    return region;
}

/* The naive packer: the address of each packed byte. */
static inline char **region_addresses(const struct region *region, const struct model *model)
{
    char **addresses = allocate((size_t)(region->count * model->size) * sizeof *addresses), **next = addresses;

    for (int item = 0; item < region->count; item++)
        for (int i = 0; i < model->count; i++)
            for (int byte = 0; byte < model->entries[i].size; byte++)
                *next++ = (char *)((uintptr_t)region->buffer +
                                   (uintptr_t)(item * model->extent + model->entries[i].offset + byte));
    return addresses;
}

/* A count of items that takes no more than about `bytes`, packed or in memory. */
static inline int random_item_count(struct generator *generator, const struct model *model, int bytes)
{
    MPI_Aint each = model->size + labs(model->extent) / 4 + 1;

    return between(generator, 1, between(generator, 0, 1) ? 2 : 1 + (int)(bytes / each));
}

#endif
