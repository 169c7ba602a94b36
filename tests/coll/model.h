/* A serial model of the collectives, for the property test. A trial is drawn from a seed, alike on every rank.
 *
 * Data is made of items of two words. As the map x -> a x + b, an item has a composition that is not commutative. */
#ifndef TESTS_COLL_MODEL_H
#define TESTS_COLL_MODEL_H

#include "tests/harness/check.h"

enum { MAX_RANKS = 40, UNTOUCHED = 0x5a };

struct item {
    uint32_t a, b;
};

/* Where an item's words are. */
struct layout {
    int a, b, stride;
    int per_item; /* how many of the datatype make an item */
    MPI_Datatype type;
};

enum { LAYOUTS = 5 };
static struct layout layouts[LAYOUTS] = {
    {0, 1, 2, 2, MPI_UINT32_T},      {0, 1, 2, 1, MPI_DATATYPE_NULL}, {1, 2, 2, 1, MPI_DATATYPE_NULL},
    {0, 2, 4, 1, MPI_DATATYPE_NULL}, {2, 1, 3, 1, MPI_DATATYPE_NULL},
};

struct array {
    const struct layout *layout;
    uint32_t *words;
    size_t size; /* in bytes */
};

static inline void commit_layouts(void)
{
    for (struct layout *layout = layouts + 1; layout < layouts + LAYOUTS; layout++) {
        MPI_Datatype words;

        MPI_Type_create_indexed_block(2, 1, (int[]){layout->a, layout->b}, MPI_UINT32_T, &words);
        MPI_Type_create_resized(words, 0, layout->stride * (MPI_Aint)sizeof(uint32_t), &layout->type);
        MPI_Type_commit(&layout->type);
        MPI_Type_free(&words);
    }
}

static inline void free_layouts(void)
{
    for (int index = 1; index < LAYOUTS; index++)
        MPI_Type_free(&layouts[index].type);
}

static inline struct array array_new(const struct layout *layout, int items)
{
    size_t size = ((size_t)items + 1) * (size_t)layout->stride * sizeof(uint32_t);

    return (struct array){layout, memset(allocate(size), UNTOUCHED, size), size};
}

static inline struct item array_get(struct array array, int index)
{
    const uint32_t *words = array.words + (size_t)index * (size_t)array.layout->stride;

    return (struct item){words[array.layout->a], words[array.layout->b]};
}

static inline void array_set(struct array array, int index, struct item item)
{
    uint32_t *words = array.words + (size_t)index * (size_t)array.layout->stride;

    words[array.layout->a] = item.a;
    words[array.layout->b] = item.b;
}

/* Item `index` of the data that `seed` stands for. Its factor is odd, so that a composition forgets nothing. */
static inline struct item item_of(uint64_t seed, int index)
{
    uint64_t word = pattern_word(seed, (size_t)index);

    return (struct item){(uint32_t)word | 1, (uint32_t)(word >> 32)};
}

static inline struct item add(struct item left, struct item right)
{
    return (struct item){left.a + right.a, left.b + right.b};
}

static inline struct item compose(struct item left, struct item right)
{
    return (struct item){left.a * right.a, left.a * right.b + left.b};
}

static inline void apply(struct item (*combine)(struct item, struct item), void *in, void *inout, MPI_Count count,
                         MPI_Datatype type)
{
    const struct layout *layout = layouts + 1;

    while (layout->type != type)
        CHECK(++layout < layouts + LAYOUTS);
    struct array left = {layout, in, 0}, right = {layout, inout, 0};

    for (int index = 0; index < count; index++)
        array_set(right, index, combine(array_get(left, index), array_get(right, index)));
}

/* NOLINTBEGIN(readability-non-const-parameter): MPI fixes the signatures. */
static inline void user_add(void *in, void *inout, MPI_Count *count, MPI_Datatype *type)
{
    apply(add, in, inout, *count, *type);
}

static inline void user_compose(void *in, void *inout, int *count, MPI_Datatype *type)
{
    apply(compose, in, inout, *count, *type);
}
/* NOLINTEND(readability-non-const-parameter) */

#endif
