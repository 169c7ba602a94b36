#include "lib/coll/reduction.h"

#include "lib/coll/blocks.h"
#include "lib/coll/scratch.h"
#include "lib/coll/sparse.h"
#include "lib/core/call.h"
#include "lib/core/front.h"
#include "support/system.h"

#include <errno.h>

enum {
    KERNEL_STAGE = 4096,   /* bytes of each scattered operand that are packed at a time */
    USER_STAGE = 64 << 10, /* the memory that a staged operand of a user's function spans, unless one item is more */
    SPARSE_SPAN = 1 << 30, /* an item that spans more is staged in sparse memory */
};

int reduction_open(MPI_Op op_handle, MPI_Datatype datatype, struct reduction *reduction)
{
    struct datatype *type;
    struct op *op;
    op_kernel *kernel = NULL;

    TRY(datatype_find(datatype, "datatype", &type));
    TRY(op_find(op_handle, "op", &op));
    if (UNLIKELY(op->operation == OP_REPLACE || op->operation == OP_NO_OP))
        return ERROR(MPI_ERR_OP, "op is %s, which is only for one-sided calls", op->name);
    if (op_is_predefined(op) && type->size > 0) {
        if (UNLIKELY(!type->element))
            return ERROR(MPI_ERR_OP, "op is %s, but datatype is not made of one predefined type", op->name);
        TRY(op_choose_kernel(op, type->element, &kernel));
    }
    *reduction = (struct reduction){op, type, kernel, (size_t)(kernel ? type->element->size : MAX(type->size, 1))};
    op_retain(op);
    datatype_retain(type);
    return MPI_SUCCESS;
}

static const void *packed_form(struct cursor data, void *stage)
{
    if (!data.type)
        return data.base;
    cursor_pack(&data, stage, length_of(data));
    return stage;
}

static NOINLINE void apply_kernel_in_stages(const struct reduction *reduction, struct cursor left, struct cursor right,
                                            struct cursor result)
{
    char stages[2][KERNEL_STAGE];
    size_t step = reduction_fit(reduction, KERNEL_STAGE);

    for (size_t done = 0; done < length_of(result); done += step) {
        struct cursor target = piece_of(result, done, step);

        reduction->kernel(packed_form(piece_of(left, done, step), stages[0]),
                          packed_form(piece_of(right, done, step), stages[1]), target.type ? stages[1] : target.base,
                          length_of(target) / reduction->unit);
        if (target.type)
            cursor_unpack(&target, stages[1], length_of(target));
    }
}

/* Whether a user's function can work on the data where it is. */
static bool is_in_layout(struct cursor data, const struct datatype *type)
{
    return data.type || type->is_contiguous;
}

/* The buffer argument that describes `data`, which is in the type's layout. */
static void *buffer_of(struct cursor data, const struct datatype *type)
{
    if (!data.type)
        return (void *)((uintptr_t)data.base - (uintptr_t)type->true_lower_bound);
    return (void *)((uintptr_t)data.base + data.position / (size_t)type->size * (size_t)type->extent);
}

/* Memory for `count` items in the type's layout. Without memory it sets `*is_short`. */
static struct cursor take_stage(struct scratch *scratch, struct sparse *sparse, struct datatype *type, size_t count,
                                bool *is_short)
{
    if (type->true_extent > SPARSE_SPAN && !type->is_contiguous) {
        struct cursor stage = cursor_of(NULL, (MPI_Count)count, type);

        *is_short |= !sparse_map(sparse, &stage);
        return stage;
    }
    int64_t last_item = (int64_t)(count - 1) * type->extent;
    int64_t lowest = type->true_lower_bound + MIN(last_item, 0);
    /* The buffer argument is aligned, as the user's own would be. */
    size_t padding = (size_t)lowest % CACHE_LINE;
    char *memory = scratch_take(scratch, padding + (size_t)(type->true_extent + MAX(last_item, -last_item)));

    *is_short |= !memory;
    return cursor_of((void *)((uintptr_t)memory + padding - (uintptr_t)lowest), (MPI_Count)count, type);
}

/* Returns the part of `target` that now holds what `source` does. */
static struct cursor copy_into(struct cursor target, struct cursor source)
{
    struct cursor copy = slice(target, 0, length_of(source));

    if (!is_same_place(source, target))
        cursor_copy(&source, &target, length_of(source));
    return copy;
}

static void call_user(const struct reduction *reduction, struct cursor in, struct cursor inout)
{
    struct datatype *type = reduction->type;
    MPI_Datatype handle = type->object.handle;
    MPI_Count large_count = (MPI_Count)(length_of(inout) / reduction->unit);
    int count = (int)large_count;

    /* The function may ask about the datatype, even if the user has freed it since the operation began. */
    type->object.handles++;
    struct call call = call_suspend();

    const struct op *op = reduction->op;
    if (minimpi_front.call_operation)
        minimpi_front.call_operation(op->function ? (procedure *)op->function : (procedure *)op->large_function,
                                     buffer_of(in, type), buffer_of(inout, type),
                                     op->function ? (void *)&count : &large_count, handle);
    else if (op->function)
        op->function(buffer_of(in, type), buffer_of(inout, type), &count, &handle);
    else
        op->large_function(buffer_of(in, type), buffer_of(inout, type), &large_count, &handle);
    call_resume(call);
    type->object.handles--;
}

/* A user's function overwrites its right operand, and wants both in the type's layout. What is not so is staged. */
static NOINLINE int apply_user_function(const struct reduction *reduction, struct cursor left, struct cursor right,
                                        struct cursor result)
{
    struct datatype *type = reduction->type;
    size_t item_span = (size_t)MAX(MAX(type->extent, -type->extent), type->size);
    size_t count = MIN(MAX(USER_STAGE / item_span, 1), length_of(result) / reduction->unit);
    size_t step = count * reduction->unit;
    bool stages_left = !is_in_layout(left, type);
    bool stages_result = !is_in_layout(result, type) || is_same_place(result, left);
    bool is_short = false;
    struct scratch scratch;
    struct sparse sparse[2] = {0};

    scratch_init(&scratch);
    struct cursor left_stage = stages_left ? take_stage(&scratch, &sparse[0], type, count, &is_short) : NO_DATA;
    struct cursor result_stage = stages_result ? take_stage(&scratch, &sparse[1], type, count, &is_short) : NO_DATA;

    for (size_t done = 0; done < length_of(result) && !is_short; done += step) {
        struct cursor in = piece_of(left, done, step), target = piece_of(result, done, step);
        struct cursor inout = copy_into(stages_result ? result_stage : target, piece_of(right, done, step));

        call_user(reduction, stages_left ? copy_into(left_stage, in) : in, inout);
        copy_into(target, inout);
    }
    scratch_release(&scratch);
    if (UNLIKELY(type->true_extent > SPARSE_SPAN)) {
        sparse_release(&sparse[0]);
        sparse_release(&sparse[1]);
    }
    if (is_short)
        return ERROR(MPI_ERR_NO_MEM,
                     "out of memory for the operands of a user's function; an item of datatype spans %lld bytes%s",
                     (long long)type->true_extent, resource_limits(ENOMEM));
    return MPI_SUCCESS;
}

int reduction_apply(const struct reduction *reduction, const struct cursor *left, const struct cursor *right,
                    const struct cursor *result)
{
    size_t size = cursor_remaining(result);

    if (UNLIKELY(size == 0))
        return MPI_SUCCESS;
    if (UNLIKELY(!reduction->kernel))
        return apply_user_function(reduction, *left, *right, *result);
    if (UNLIKELY(left->type || right->type || result->type))
        apply_kernel_in_stages(reduction, *left, *right, *result);
    else
        reduction->kernel(left->base, right->base, result->base, size / reduction->unit);
    return MPI_SUCCESS;
}

static int reduce_local(struct buffer in, struct buffer inout, MPI_Op op)
{
    struct cursor left, right;
    struct reduction reduction;

    TRY(buffer_check(in, &left));
    TRY(buffer_check(inout, &right));
    if (cursors_overlap(left, right) && left.base != right.base)
        return overlap_reject(left, in.names, right, inout.names, "use separate memory");
    TRY(reduction_open(op, in.datatype, &reduction));
    int error = reduction_apply(&reduction, &left, &right, &right);

    reduction_close(&reduction);
    return error;
}

#include "api/coll/reduction.inc"
