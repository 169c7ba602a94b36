/* Reduction operations, for collectives and for windows. */
#ifndef LIB_COLL_OP_H
#define LIB_COLL_OP_H

#include "lib/datatype/datatype.h"

/* Sets result[i] to left[i] combined with right[i], for `count` elements in packed form: a pair type has no padding.
 * The arrays may have any alignment. `result` may be the same array as either operand, but overlaps neither otherwise.
 * MPI_REPLACE gives `right` and MPI_NO_OP `left`, and neither reads its other operand; so an accumulate is
 * kernel(target, origin, target, count). */
typedef void op_kernel(const void *left, const void *right, void *result, size_t count);

enum operation {
    OP_SUM,
    OP_PROD,
    OP_MIN,
    OP_MAX,
    OP_LAND,
    OP_LOR,
    OP_LXOR,
    OP_BAND,
    OP_BOR,
    OP_BXOR,
    OP_MINLOC,
    OP_MAXLOC,
    OP_REPLACE,
    OP_NO_OP,
    OP_USER
};

struct op {
    struct object object;
    enum operation operation;
    const char *name; /* of a predefined one */
    bool is_commutative;
    MPI_User_function *function; /* a user's operation has one of these two, a predefined one neither */
    MPI_User_function_c *large_function;
};

static inline bool op_is_predefined(const struct op *op)
{
    return op->operation != OP_USER;
}

/* For messages. */
const char *op_name(enum operation operation);

int op_find(MPI_Op handle, const char *argument, struct op **op);

/* Finds the kernel of a predefined operation, MPI_REPLACE and MPI_NO_OP included, for the elements of `type`, which may
 * be derived. It is MPI_ERR_OP if the handle is bad or a user's, or if the operation does not apply to the elements. A
 * type that is not made of one predefined type is MPI_ERR_TYPE. */
int op_find_kernel(MPI_Op handle, const struct datatype *type, op_kernel **kernel);

/* The same, for an operation and a type that are both predefined. */
int op_choose_kernel(const struct op *op, const struct datatype *element, op_kernel **kernel);

void op_destroy(struct op *op);

/* Predefined operations are counted too, and never reach zero. */
static inline void op_retain(struct op *op)
{
    op->object.references++;
}

static inline void op_release(struct op *op)
{
    if (UNLIKELY(--op->object.references == 0))
        op_destroy(op);
}

#endif
