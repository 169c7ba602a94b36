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

#endif
