/* A walk through a datatype's signature, as runs of one predefined type. */
#ifndef LIB_DATATYPE_SIGNATURE_H
#define LIB_DATATYPE_SIGNATURE_H

#include "lib/datatype/datatype.h"

struct signature {
    const struct datatype *element; /* of the present run; a pair is one element */
    size_t count;                   /* of its elements that are left; whoever uses some subtracts them */
    struct signature_level *levels;
    int depth;
};

/* Starts before the first of `count` items. Returns an error code; the caller closes the walk either way. */
int signature_open(struct signature *walk, const struct datatype *type, int64_t count);

/* Goes on to the next run if the present one is used up. Returns false at the end. */
bool signature_advance(struct signature *walk);

void signature_close(struct signature *walk);

/* The same number for predefined types that have the same bits and meaning here, such as MPI_LONG and MPI_INT64_T. */
uint32_t element_code(const struct datatype *element);

static inline bool element_is_untyped(const struct datatype *element)
{
    return element->format.kind == ELEMENT_BYTE || element->format.kind == ELEMENT_PACKED;
}

/* A hash of the codes of the elements in the first `size` bytes of any number of items, which are not empty. A pair is
 * two elements. It does not depend on how the type was built, and takes time logarithmic in `size`. */
struct fingerprint signature_fingerprint(struct datatype *type, uint64_t size);

/* Whether no displacement in it was given in bytes, so that it cannot be meant to reach into another variable. */
bool signature_is_of_one_array(const struct datatype *type);

#endif
