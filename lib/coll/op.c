/* The operation objects, predefined and the user's. */
#include "lib/coll/op.h"

#include "lib/coll/kernels.h"
#include "lib/core/call.h"

#include <stdlib.h>

enum { FIRST_PREDEFINED_OP = 0x20, PREDEFINED_OPS = 0x20 };

#define PREDEFINED(id, commutes)                                                                                       \
    &(struct op)                                                                                                       \
    {                                                                                                                  \
        .object = {.handle = MPI_##id, .references = 1, .handles = 1}, .operation = OP_##id, .name = "MPI_" #id,       \
        .is_commutative = (commutes)                                                                                   \
    }

/* By handle; NULL where the ABI has none. */
static struct op *const predefined_ops[PREDEFINED_OPS] = {
    [0x01] = PREDEFINED(SUM, true),      [0x02] = PREDEFINED(MIN, true),    [0x03] = PREDEFINED(MAX, true),
    [0x04] = PREDEFINED(PROD, true),     [0x08] = PREDEFINED(BAND, true),   [0x09] = PREDEFINED(BOR, true),
    [0x0a] = PREDEFINED(BXOR, true),     [0x10] = PREDEFINED(LAND, true),   [0x11] = PREDEFINED(LOR, true),
    [0x12] = PREDEFINED(LXOR, true),     [0x18] = PREDEFINED(MINLOC, true), [0x19] = PREDEFINED(MAXLOC, true),
    [0x1c] = PREDEFINED(REPLACE, false), [0x1d] = PREDEFINED(NO_OP, false),
};

const char *op_name(enum operation operation)
{
    for (int i = 0; i < PREDEFINED_OPS; i++)
        if (predefined_ops[i] && predefined_ops[i]->operation == operation)
            return predefined_ops[i]->name;
    return "an operation of the program's";
}

int op_find(MPI_Op handle, const char *argument, struct op **op)
{
    uintptr_t index = (uintptr_t)handle - FIRST_PREDEFINED_OP;

    *op = LIKELY(index < PREDEFINED_OPS) ? predefined_ops[index] : object_find(handle, OBJECT_OP);
    return LIKELY(*op) ? MPI_SUCCESS : error_nonzero(object_reject(handle, OBJECT_OP, argument));
}

int op_choose_kernel(const struct op *op, const struct datatype *element, op_kernel **kernel)
{
    *kernel = kernel_for(op->operation, element);
    if (UNLIKELY(!*kernel))
        return ERROR(MPI_ERR_OP, "op is %s, which does not apply to %s", op->name, datatype_name(element));
    return MPI_SUCCESS;
}

int op_find_kernel(MPI_Op handle, const struct datatype *type, op_kernel **kernel)
{
    struct op *op;

    TRY(op_find(handle, "op", &op));
    if (UNLIKELY(!op_is_predefined(op)))
        return ERROR(MPI_ERR_OP, "op is a user's operation, but this call takes only predefined ones");
    if (UNLIKELY(!type->element))
        return ERROR(MPI_ERR_TYPE, "op is %s, but the datatype is not made of one predefined type", op->name);
    return op_choose_kernel(op, type->element, kernel);
}

void op_destroy(struct op *op)
{
    object_unregister(&op->object);
    free(op);
}

static int create_op(MPI_User_function *function, MPI_User_function_c *large_function, int commute, MPI_Op *handle)
{
    if (!function && !large_function)
        return ERROR(MPI_ERR_ARG, "user_fn is NULL");
    TRY(check_pointer(handle, "op"));
    struct op *op = object_new(sizeof *op, OBJECT_OP);

    if (!op)
        return ERROR_NO_MEMORY();
    op->operation = OP_USER;
    op->is_commutative = commute != 0;
    op->function = function;
    op->large_function = large_function;
    *handle = op->object.handle;
    return MPI_SUCCESS;
}

static int free_op(struct op *op, MPI_Op *handle)
{
    if (op_is_predefined(op))
        return ERROR(MPI_ERR_OP, "op is %s, which is predefined and cannot be freed", op->name);
    op->object.handles--;
    op_release(op);
    *handle = MPI_OP_NULL;
    return MPI_SUCCESS;
}

#include "api/coll/op.inc"
