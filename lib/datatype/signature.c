#include "lib/datatype/signature.h"

#include "lib/datatype/derived.h"

#include <stdlib.h>

/* A place in the signature: `repeats` items of `type` remain, and the first of them has reached part `index`. */
struct signature_level {
    const struct datatype *type;
    int64_t repeats, index;
};

int signature_open(struct signature *walk, const struct datatype *type, int64_t count)
{
    *walk = (struct signature){.levels = malloc(((size_t)type->depth + 1) * sizeof *walk->levels)};
    if (!walk->levels)
        return ERROR_NO_MEMORY();
    walk->levels[0] = (struct signature_level){type, count, 0};
    return MPI_SUCCESS;
}

bool signature_advance(struct signature *walk)
{
    while (walk->count == 0 && walk->depth >= 0) {
        struct signature_level *level = &walk->levels[walk->depth];
        const struct datatype *type = level->type;

        if (level->repeats == 0) {
            walk->depth--;
        } else if (type->element) {
            walk->element = type->element;
            walk->count = (size_t)(level->repeats * (type->size / type->element->size));
            walk->depth--;
        } else if (level->index == type->recipe->type_count) {
            level->index = 0;
            level->repeats--;
        } else {
            walk->levels[++walk->depth] =
                (struct signature_level){type->recipe->types[level->index], derived_repeats(type, level->index), 0};
            level->index++;
        }
    }
    return walk->count > 0;
}

void signature_close(struct signature *walk)
{
    free(walk->levels);
}

uint32_t element_code(const struct datatype *element)
{
    enum element_kind kind = element->format.kind;

    if (kind == ELEMENT_FORTRAN_INTEGER || kind == ELEMENT_MULTI_LANGUAGE)
        kind = ELEMENT_SIGNED;
    return (uint32_t)kind << 16 | (uint32_t)element->format.is_long_double << 8 | element->format.width;
}

/* A fingerprint is a polynomial in BASE modulo this prime, whose coefficients are the codes. */
#define PRIME ((UINT64_C(1) << 61) - 1)
#define BASE UINT64_C(0x1D6E8FEB86659FD9)
#define NO_ELEMENTS ((struct fingerprint){.power = 1})

static uint64_t times(uint64_t a, uint64_t b)
{
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;

    return (((uint64_t)product & PRIME) + (uint64_t)(product >> 61)) % PRIME;
}

static struct fingerprint joined(struct fingerprint first, struct fingerprint second)
{
    return (struct fingerprint){(times(first.hash, second.power) + second.hash) % PRIME,
                                times(first.power, second.power), first.is_untyped || second.is_untyped};
}

static struct fingerprint repeated(struct fingerprint item, uint64_t count)
{
    struct fingerprint all = NO_ELEMENTS;

    for (; count > 0; count /= 2, item = joined(item, item))
        if (count % 2)
            all = joined(all, item);
    return all;
}

static bool is_basic(const struct datatype *type)
{
    return type->element == type && type->format.kind != ELEMENT_PAIR;
}

/* Of the first `size` bytes of one item. What ends within an element gets a code that no element has. */
static struct fingerprint fingerprint_of_item(struct datatype *type, uint64_t size)
{
    struct fingerprint all = NO_ELEMENTS;

    if (is_basic(type))
        return (struct fingerprint){size == (uint64_t)type->size ? element_code(type) : size << 32, BASE,
                                    element_is_untyped(type)};
    if (type->element && type->element != type)
        return signature_fingerprint(type->element, size);
    for (int64_t i = 0; size > 0; i++) {
        struct datatype *part = !type->element ? type->recipe->types[i] : i ? type->format.index : type->format.value;
        uint64_t taken = MIN(size, (uint64_t)part->size * (uint64_t)(type->element ? 1 : derived_repeats(type, i)));

        if (taken > 0)
            all = joined(all, signature_fingerprint(part, taken));
        size -= taken;
    }
    return all;
}

struct fingerprint signature_fingerprint(struct datatype *type, uint64_t size)
{
    uint64_t count = size / (uint64_t)type->size, rest = size % (uint64_t)type->size;

    if (count > 0 && type->fingerprint.power == 0)
        type->fingerprint = fingerprint_of_item(type, (uint64_t)type->size);
    return joined(repeated(type->fingerprint, count), rest ? fingerprint_of_item(type, rest) : NO_ELEMENTS);
}

bool signature_is_of_one_array(const struct datatype *type)
{
    for (; type->element != type; type = type->recipe->types[0]) {
        int combiner = type->recipe->combiner;

        if (combiner != MPI_COMBINER_DUP && combiner != MPI_COMBINER_CONTIGUOUS && combiner != MPI_COMBINER_VECTOR &&
            combiner != MPI_COMBINER_SUBARRAY)
            return false;
    }
    return true;
}
