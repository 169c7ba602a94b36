/* The communication calls. A small access with one predefined type, to mapped memory in an open epoch, is done here at
 * once. All others, and all that are wrong in any way, take the general way of arguments.h. */
#include "lib/window/arguments.h"

/* Longer accesses let other threads in between their pieces. */
enum { QUICK_COUNT = 2048, LARGEST_ELEMENT = 32 };

#define ORIGIN ((struct local_buffer){origin_addr, origin_count, origin_datatype})
#define RESULT ((struct local_buffer){result_addr, result_count, result_datatype})
#define PLACE ((struct target_buffer){target_rank, target_disp, target_count, target_datatype, win})
#define ONE_ELEMENT ((struct target_buffer){target_rank, target_disp, 1, datatype, win})

#define WITH_REQUEST(body) (LIKELY(request) ? (body) : check_pointer(request, "request"))

struct quick {
    struct window *window;
    struct control *control;
    const struct datatype *type;
    char *memory;
    size_t size;
};

static ALWAYS_INLINE bool is_address(const void *address)
{
    return (uintptr_t)address >= 4096;
}

static ALWAYS_INLINE bool is_like(struct local_buffer buffer, struct target_buffer place)
{
    return buffer.datatype == place.datatype && buffer.count == place.count && is_address(buffer.address);
}

static ALWAYS_INLINE bool is_quick(struct target_buffer place, struct quick *quick)
{
    const struct target *target = window_mapped_target(place.win, place.rank, &quick->window);
    uintptr_t index = (uintptr_t)place.datatype - FIRST_PREDEFINED_DATATYPE;
    uint64_t offset;

    if (UNLIKELY(!target || index >= PREDEFINED_DATATYPES || (uint64_t)place.count > QUICK_COUNT))
        return false;
    quick->type = predefined_datatypes[index];
    if (UNLIKELY(!quick->type || !quick->type->is_contiguous))
        return false;
    quick->size = (size_t)place.count * (size_t)quick->type->size;
    if (UNLIKELY(__builtin_mul_overflow((uint64_t)place.displacement, target->unit, &offset) ||
                 !range_holds(&(struct range){0, target->size}, offset, quick->size)))
        return false;
    quick->control = target->control;
    quick->memory = target->open_base + offset;
    return true;
}

/* The two may overlap, in a rank's own window. */
static ALWAYS_INLINE void copy_bytes(void *to, const void *from, size_t size)
{
    if (size == 8)
        memmove(to, from, 8);
    else if (size == 4)
        memmove(to, from, 4);
    else
        memmove(to, from, size);
}

static ALWAYS_INLINE int put(struct local_buffer origin, struct target_buffer place)
{
    struct quick quick;

    if (UNLIKELY(!is_like(origin, place) || !is_quick(place, &quick)))
        return window_put(origin, place, NULL);
    quick.window->owes_fence = true;
    copy_bytes(quick.memory, origin.address, quick.size);
    return MPI_SUCCESS;
}

static ALWAYS_INLINE int get(struct local_buffer origin, struct target_buffer place)
{
    struct quick quick;

    if (UNLIKELY(!is_like(origin, place) || !is_quick(place, &quick)))
        return window_get(origin, place, NULL);
    copy_bytes((void *)origin.address, quick.memory, quick.size);
    return MPI_SUCCESS;
}

/* A program mostly repeats its operation and type, so the last kernel is remembered. */
static ALWAYS_INLINE int find_kernel(MPI_Op op, const struct datatype *type, op_kernel **kernel)
{
    static struct {
        MPI_Op op;
        const struct datatype *type;
        op_kernel *kernel;
    } last;

    if (UNLIKELY(last.op != op || last.type != type)) {
        op_kernel *found;

        TRY(op_find_kernel(op, type, &found));
        last.op = op;
        last.type = type;
        last.kernel = found;
    }
    *kernel = last.kernel;
    return MPI_SUCCESS;
}

static ALWAYS_INLINE int accumulate(struct local_buffer origin, struct target_buffer place, MPI_Op op)
{
    struct quick quick;
    op_kernel *kernel;

    if (UNLIKELY(op == MPI_NO_OP || !is_like(origin, place) || !is_quick(place, &quick)))
        return window_accumulate(origin, place, op, NULL);
    TRY(find_kernel(op, quick.type, &kernel));
    guard_acquire(quick.control);
    kernel(quick.memory, origin.address, quick.memory, (size_t)place.count);
    guard_release(quick.control);
    return MPI_SUCCESS;
}

static ALWAYS_INLINE int fetch_and_op(const void *origin, void *result, struct target_buffer place, MPI_Op op)
{
    char old[LARGEST_ELEMENT];
    struct quick quick;
    op_kernel *kernel;

    if (UNLIKELY(!result || (!origin && op != MPI_NO_OP) || !is_quick(place, &quick)))
        return window_fetch_and_op(origin, result, place, op);
    TRY(find_kernel(op, quick.type, &kernel));
    guard_acquire(quick.control);
    copy_bytes(old, quick.memory, quick.size);
    if (op != MPI_NO_OP)
        kernel(quick.memory, origin, quick.memory, 1);
    guard_release(quick.control);
    copy_bytes(result, old, quick.size);
    return MPI_SUCCESS;
}

static ALWAYS_INLINE int compare_and_swap(const void *origin, const void *compare, void *result,
                                          struct target_buffer place)
{
    char old[LARGEST_ELEMENT];
    struct quick quick;

    if (UNLIKELY(!origin || !compare || !result || !is_quick(place, &quick) || !can_compare_and_swap(quick.type)))
        return window_compare_and_swap(origin, compare, result, place);
    guard_acquire(quick.control);
    copy_bytes(old, quick.memory, quick.size);
    if (quick.size == 8 ? memcmp(old, compare, 8) == 0 : memcmp(old, compare, quick.size) == 0)
        copy_bytes(quick.memory, origin, quick.size);
    guard_release(quick.control);
    copy_bytes(result, old, quick.size);
    return MPI_SUCCESS;
}

API(MPI_Fetch_and_op, const void *origin_addr, void *result_addr, MPI_Datatype datatype, int target_rank,
    MPI_Aint target_disp, MPI_Op op, MPI_Win win)
{
    return CALL(win, fetch_and_op(origin_addr, result_addr, ONE_ELEMENT, op));
}

API(MPI_Compare_and_swap, const void *origin_addr, const void *compare_addr, void *result_addr, MPI_Datatype datatype,
    int target_rank, MPI_Aint target_disp, MPI_Win win)
{
    return CALL(win, compare_and_swap(origin_addr, compare_addr, result_addr, ONE_ELEMENT));
}

API(MPI_Put, const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
    MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Win win)
{
    return CALL(win, put(ORIGIN, PLACE));
}

API(MPI_Put_c, const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
    MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Win win)
{
    return CALL(win, put(ORIGIN, PLACE));
}

API(MPI_Get, void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp,
    int target_count, MPI_Datatype target_datatype, MPI_Win win)
{
    return CALL(win, get(ORIGIN, PLACE));
}

API(MPI_Get_c, void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
    MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Win win)
{
    return CALL(win, get(ORIGIN, PLACE));
}

API(MPI_Accumulate, const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
    MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op, MPI_Win win)
{
    return CALL(win, accumulate(ORIGIN, PLACE, op));
}

API(MPI_Accumulate_c, const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
    MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op, MPI_Win win)
{
    return CALL(win, accumulate(ORIGIN, PLACE, op));
}

API(MPI_Get_accumulate, const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, void *result_addr,
    int result_count, MPI_Datatype result_datatype, int target_rank, MPI_Aint target_disp, int target_count,
    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win)
{
    return CALL(win, window_get_accumulate(ORIGIN, RESULT, PLACE, op, NULL));
}

API(MPI_Get_accumulate_c, const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
    void *result_addr, MPI_Count result_count, MPI_Datatype result_datatype, int target_rank, MPI_Aint target_disp,
    MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op, MPI_Win win)
{
    return CALL(win, window_get_accumulate(ORIGIN, RESULT, PLACE, op, NULL));
}

API(MPI_Rput, const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
    MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request)
{
    return CALL(win, WITH_REQUEST(window_put(ORIGIN, PLACE, request)));
}

API(MPI_Rput_c, const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
    MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request)
{
    return CALL(win, WITH_REQUEST(window_put(ORIGIN, PLACE, request)));
}

API(MPI_Rget, void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp,
    int target_count, MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request)
{
    return CALL(win, WITH_REQUEST(window_get(ORIGIN, PLACE, request)));
}

API(MPI_Rget_c, void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
    MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request)
{
    return CALL(win, WITH_REQUEST(window_get(ORIGIN, PLACE, request)));
}

API(MPI_Raccumulate, const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
    MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request)
{
    return CALL(win, WITH_REQUEST(window_accumulate(ORIGIN, PLACE, op, request)));
}

API(MPI_Raccumulate_c, const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
    MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op, MPI_Win win,
    MPI_Request *request)
{
    return CALL(win, WITH_REQUEST(window_accumulate(ORIGIN, PLACE, op, request)));
}

API(MPI_Rget_accumulate, const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, void *result_addr,
    int result_count, MPI_Datatype result_datatype, int target_rank, MPI_Aint target_disp, int target_count,
    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request)
{
    return CALL(win, WITH_REQUEST(window_get_accumulate(ORIGIN, RESULT, PLACE, op, request)));
}

API(MPI_Rget_accumulate_c, const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
    void *result_addr, MPI_Count result_count, MPI_Datatype result_datatype, int target_rank, MPI_Aint target_disp,
    MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request)
{
    return CALL(win, WITH_REQUEST(window_get_accumulate(ORIGIN, RESULT, PLACE, op, request)));
}
