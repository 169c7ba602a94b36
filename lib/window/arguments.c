#include "lib/window/arguments.h"

#include "lib/datatype/overlap.h"
#include "lib/window/epoch.h"

#include <stdlib.h>

/* A call, as far as it has been checked. */
struct checked {
    struct window *window;
    struct datatype *type; /* at the target */
    size_t size;           /* of the target buffer, packed */
    struct access access;
};

static const struct buffer_names origin_names = {"origin_addr", "origin_count", "origin_datatype"};
static const struct buffer_names result_names = {"result_addr", "result_count", "result_datatype"};

/* The window may have gone by the time that the request is waited for. */
static struct object *window_of_request(struct request *request)
{
    return object_find(request->data, OBJECT_WINDOW);
}

static const struct request_class window_request_class = {.error_owner = window_of_request};

static int check_place(const struct target_buffer *place, const char *type_argument, struct checked *call)
{
    int64_t size;

    TRY(window_find_intact(place->win, "win", &call->window));
    TRY(window_check_rank(call->window, place->rank, "target_rank"));
    TRY(check_count(place->count, "target_count"));
    TRY(datatype_find_committed(place->datatype, type_argument, &call->type));
    if (__builtin_mul_overflow(place->count, call->type->size, &size))
        return ERROR(MPI_ERR_COUNT, "target_count is %lld, which makes more bytes than 64 bits can count",
                     (long long)place->count);
    call->size = (size_t)size;
    return MPI_SUCCESS;
}

static int open_buffer(const struct local_buffer *buffer, const struct buffer_names *names, struct cursor *cursor)
{
    return cursor_open(buffer->address, buffer->count, buffer->datatype, names, cursor);
}

/* As with a message, the buffer that takes the data may be the longer one. */
static int check_fit(const struct target_buffer *place, size_t size, const char *from, size_t room, const char *to)
{
    if (LIKELY(size <= room) || place->rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    return ERROR(MPI_ERR_TRUNCATE,
                 "%s_count and %s_datatype make %zu bytes, but %s_count and %s_datatype take only %zu", from, from,
                 size, to, to, room);
}

/* Names such as MPI_LONG and MPI_INT64_T for the same kind of number may be mixed. */
static int check_element(const struct checked *call, const struct local_buffer *buffer, const char *argument)
{
    const struct datatype *type = datatype_lookup(buffer->datatype), *own = type->element;
    const struct datatype *wanted = call->type->element;

    if (LIKELY(own == wanted) || type->size == 0 || buffer->count == 0 || call->size == 0)
        return MPI_SUCCESS;
    if (own && own->size == wanted->size && own->format.kind == wanted->format.kind && own->format.kind != ELEMENT_PAIR)
        return MPI_SUCCESS;
    return ERROR(MPI_ERR_TYPE, "%s is made of %s, but target_datatype of %s", argument,
                 own ? datatype_name(own) : "several types", datatype_name(wanted));
}

static int check_op(MPI_Op op, struct checked *call)
{
    /* An empty buffer has no element for the operation to apply to, whatever type stands in for one. */
    if (UNLIKELY(call->size == 0))
        return op_find(op, "op", &(struct op *){NULL});
    TRY(op_find_kernel(op, call->type, &call->access.update.kernel));
    call->access.op = (uint8_t)(uintptr_t)op;
    access_set_element(&call->access, call->type->element);
    return MPI_SUCCESS;
}

/* Finds the offset of the target buffer, and the range from its lowest byte to its highest. */
static int find_extent(const struct target_buffer *place, const struct datatype *type, const struct target *target,
                       int64_t *offset, struct range *extent)
{
    int64_t last_item, low, high;

    if (__builtin_mul_overflow(place->displacement, (int64_t)target->unit, offset) ||
        __builtin_mul_overflow(place->count - 1, type->extent, &last_item) ||
        __builtin_add_overflow(*offset, type->true_lower_bound, &low) ||
        __builtin_add_overflow(low, type->true_extent, &high) || __builtin_add_overflow(low, MIN(last_item, 0), &low) ||
        __builtin_add_overflow(high, MAX(last_item, 0), &high))
        return ERROR(
            MPI_ERR_RMA_RANGE,
            "target_disp %lld and target_count %lld reach past any offset, and rank %d's window has %llu bytes",
            (long long)place->displacement, (long long)place->count, target->rank, (unsigned long long)target->size);
    *extent = (struct range){(uint64_t)low, (uint64_t)high - (uint64_t)low};
    return MPI_SUCCESS;
}

static int start_at(struct target *target, const struct target_buffer *place, struct checked *call,
                    struct request *request)
{
    struct access *access = &call->access;
    struct range extent = {0};
    int64_t offset;

    TRY(find_extent(place, call->type, target, &offset, &extent));
    access->target = cursor_of((void *)(uintptr_t)offset, place->count, call->type);
    access->target.size = MAX(access->origin.size, access->result.size);
    return access_start(target, access, extent, request);
}

static int start(const struct target_buffer *place, struct checked *call, struct request *request)
{
    struct target *target = place->rank == MPI_PROC_NULL ? NULL : window_target(call->window, place->rank);

    if (place->rank != MPI_PROC_NULL && UNLIKELY(!target || target->state != TARGET_OPEN))
        TRY(epoch_open(call->window, place->rank, &target));
    if (LIKELY(target && (call->access.origin.size || call->access.result.size)))
        return start_at(target, place, call, request);
    if (request)
        request_complete(request);
    return MPI_SUCCESS;
}

static int start_with_request(const struct target_buffer *place, struct checked *call, MPI_Request *handle)
{
    struct request *request = request_new(&window_request_class, NULL);

    if (!request)
        return ERROR_NO_MEMORY();
    request->data = place->win;

    int error = start(place, call, request);
    if (error != MPI_SUCCESS) {
        request_complete(request);
        request_free(request);
        return error;
    }
    request_hand_out(request, handle);
    window_stay_responsive(call->window);
    return MPI_SUCCESS;
}

static int perform(const struct target_buffer *place, struct checked *call, MPI_Request *request)
{
    struct access *access = &call->access;

    /* The call may wait, and another thread may free the datatypes meanwhile. */
    datatype_retain(call->type);
    cursor_retain(&access->origin);
    cursor_retain(&access->result);
    int error = request ? start_with_request(place, call, request) : start(place, call, NULL);
    cursor_release(&access->result);
    cursor_release(&access->origin);
    datatype_release(call->type);
    return error;
}

int window_put(const struct local_buffer *origin, const struct target_buffer *place, MPI_Request *request)
{
    struct checked call = {.access.kind = FRAME_PUT};

    TRY(check_place(place, "target_datatype", &call));
    TRY(open_buffer(origin, &origin_names, &call.access.origin));
    TRY(check_fit(place, call.access.origin.size, "origin", call.size, "target"));
    return perform(place, &call, request);
}

int window_get(const struct local_buffer *origin, const struct target_buffer *place, MPI_Request *request)
{
    struct checked call = {.access.kind = FRAME_GET};

    TRY(check_place(place, "target_datatype", &call));
    TRY(open_buffer(origin, &origin_names, &call.access.result));
    TRY(check_fit(place, call.size, "target", call.access.result.size, "origin"));
    call.access.result.size = call.size;
    return perform(place, &call, request);
}

static int check_operand(const struct local_buffer *origin, const struct target_buffer *place, struct checked *call)
{
    TRY(open_buffer(origin, &origin_names, &call->access.origin));
    TRY(check_element(call, origin, "origin_datatype"));
    return check_fit(place, call->access.origin.size, "origin", call->size, "target");
}

int window_accumulate(const struct local_buffer *origin, const struct target_buffer *place, MPI_Op op,
                      MPI_Request *request)
{
    struct checked call = {.access.kind = FRAME_ACCUMULATE};

    TRY(check_place(place, "target_datatype", &call));
    if (op == MPI_NO_OP)
        return ERROR(MPI_ERR_OP, "op is MPI_NO_OP, which only the calls that fetch take");
    TRY(check_op(op, &call));
    TRY(check_operand(origin, place, &call));
    return perform(place, &call, request);
}

/* Each piece of the origin is read before that of the result is written, so one buffer can be both if it has one
 * layout. The result is about to be overwritten, so the origin's data can take its layout. */
static NOINLINE int move_origin_to_result(struct access *access)
{
    struct cursor result = access->result;
    size_t size = access->origin.size;
    void *copy = malloc(size);

    if (!copy)
        return ERROR_NO_MEMORY();
    cursor_pack(&access->origin, copy, size);
    cursor_unpack(&result, copy, size);
    free(copy);
    access->origin = (struct cursor){result.base, result.type, 0, size};
    return MPI_SUCCESS;
}

static bool overlaps_in_another_layout(struct cursor origin, struct cursor result)
{
    return (origin.type != result.type || origin.base != result.base) && cursors_may_overlap(origin, result);
}

int window_get_accumulate(const struct local_buffer *origin, const struct local_buffer *result,
                          const struct target_buffer *place, MPI_Op op, MPI_Request *request)
{
    struct checked call = {.access.kind = FRAME_ACCUMULATE};

    TRY(check_place(place, "target_datatype", &call));
    TRY(check_op(op, &call));
    if (op != MPI_NO_OP)
        TRY(check_operand(origin, place, &call));
    TRY(open_buffer(result, &result_names, &call.access.result));
    TRY(check_element(&call, result, "result_datatype"));
    TRY(check_fit(place, call.size, "target", call.access.result.size, "result"));
    call.access.result.size = call.size;
    if (UNLIKELY(origin->address == result->address) && place->rank != MPI_PROC_NULL &&
        overlaps_in_another_layout(call.access.origin, call.access.result))
        TRY(move_origin_to_result(&call.access));
    return perform(place, &call, request);
}

static int open_element(const void *address, const char *argument, const struct checked *call, struct cursor *cursor)
{
    if (UNLIKELY(!address))
        return ERROR(MPI_ERR_BUFFER, "%s is NULL", argument);
    *cursor = cursor_of(address, 1, call->type);
    return MPI_SUCCESS;
}

static int check_single(const struct target_buffer *place, void *result, struct checked *call)
{
    TRY(check_place(place, "datatype", call));
    if (!datatype_is_permanent(call->type))
        return ERROR(MPI_ERR_TYPE, "datatype is derived, but this call takes only predefined ones");
    return open_element(result, "result_addr", call, &call->access.result);
}

int window_fetch_and_op(const void *origin, void *result, const struct target_buffer *place, MPI_Op op)
{
    struct checked call = {.access.kind = FRAME_ACCUMULATE};

    TRY(check_single(place, result, &call));
    TRY(check_op(op, &call));
    if (op != MPI_NO_OP)
        TRY(open_element(origin, "origin_addr", &call, &call.access.origin));
    return perform(place, &call, NULL);
}

int window_compare_and_swap(const void *origin, const void *compare, void *result, const struct target_buffer *place)
{
    struct checked call = {.access = {.kind = FRAME_SWAP, .update.compare = compare}};

    TRY(check_single(place, result, &call));
    if (!can_compare_and_swap(call.type->element))
        return ERROR(MPI_ERR_TYPE, "datatype is %s, but this call takes only integers, logicals and bytes",
                     datatype_name(call.type));
    TRY(open_element(origin, "origin_addr", &call, &call.access.origin));
    TRY(open_element(compare, "compare_addr", &call, &(struct cursor){0}));
    access_set_element(&call.access, call.type->element);
    return perform(place, &call, NULL);
}
