/* Temporary memory in the layout of a datatype whose parts lie far apart, as absolute addresses on the stack and in the
 * heap do. Only the neighbourhood of each part is mapped. */
#ifndef LIB_COLL_SPARSE_H
#define LIB_COLL_SPARSE_H

#include "lib/datatype/overlap.h"

/* It starts as all zeros. */
struct sparse {
    struct span *islands; /* whole pages, in order, from `base` */
    size_t count, capacity, mapped;
    uintptr_t base;
};

/* Maps memory for the layout of `*data`, whose base is NULL, and sets that base. Returns false if there is no room.
 * The caller releases `sparse` either way. */
bool sparse_map(struct sparse *sparse, struct cursor *data);

void sparse_release(struct sparse *sparse);

#endif
