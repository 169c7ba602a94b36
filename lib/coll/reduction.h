/* An operation bound to a datatype, and applied to operands that are each in the user's layout or packed. */
#ifndef LIB_COLL_REDUCTION_H
#define LIB_COLL_REDUCTION_H

#include "lib/coll/op.h"
#include "lib/coll/slice.h"

struct reduction {
    struct op *op;
    struct datatype *type;
    op_kernel *kernel; /* NULL for a user's operation */
    size_t unit;       /* operands may be cut at multiples of this many bytes */
};

/* Checks the two handles, and takes a reference to each object. Returns an error code. */
int reduction_open(MPI_Op op, MPI_Datatype datatype, struct reduction *reduction);

static inline void reduction_close(const struct reduction *reduction)
{
    op_release(reduction->op);
    datatype_release(reduction->type);
}

/* Combines two operands of one length. `result` may be either of them. The lock is released around a user's function.
 * Returns an error code. */
int reduction_apply(const struct reduction *reduction, const struct cursor *left, const struct cursor *right,
                    const struct cursor *result);

/* The most whole units in `size` bytes, but at least one. */
static inline size_t reduction_fit(const struct reduction *reduction, size_t size)
{
    return MAX(size / reduction->unit, 1) * reduction->unit;
}

#endif
