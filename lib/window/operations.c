/* The communication calls. A small access with one predefined type, in an open epoch, takes a quick way here: to mapped
 * memory it is done at once. All others, and all that are wrong in any way, take the general way of arguments.h. */
#include "lib/window/arguments.h"

/* Longer accesses go in pieces, between which other threads and origins have their turn. */
enum { QUICK_SIZE = IN_PLACE_PIECE, LARGEST_ELEMENT = 32 };

#define ORIGIN (&(struct local_buffer){origin_addr, origin_count, origin_datatype})
#define RESULT (&(struct local_buffer){result_addr, result_count, result_datatype})
#define PLACE (&(struct target_buffer){target_rank, target_disp, target_count, target_datatype, win})
#define ONE_ELEMENT (&(struct target_buffer){target_rank, target_disp, 1, datatype, win})

/* Each way has its own copy of the arguments, so that only the general way pays for having them in memory. */
#define EITHER(quick_way, general_way)                                                                                 \
    __extension__({                                                                                                    \
        int error_ = quick_way;                                                                                        \
        LIKELY(error_ != NOT_QUICK) ? error_ : (general_way);                                                          \
    })
#define WITH_REQUEST(body) (LIKELY(request) ? (body) : check_pointer(request, "request"))

enum { NOT_QUICK = -1 };

struct quick {
    struct window *window;
    struct target *target;
    const struct datatype *type;
    uint64_t offset;
    size_t size;
};

static ALWAYS_INLINE bool is_like(const struct local_buffer *buffer, const struct target_buffer *place)
{
    return buffer->datatype == place->datatype && buffer->count == place->count &&
           (uintptr_t)buffer->address >= FIRST_VALID_ADDRESS;
}

/* A dynamic window has size 0, so nothing in it is quick. */
static ALWAYS_INLINE bool is_quick(const struct target_buffer *place, struct quick *quick)
{
    uintptr_t index = (uintptr_t)place->datatype - FIRST_PREDEFINED_DATATYPE;

    quick->target = window_open_target(place->win, place->rank, &quick->window);
    if (UNLIKELY(!quick->target || index >= PREDEFINED_DATATYPES || (uint64_t)place->count - 1 >= QUICK_SIZE))
        return false;
    quick->type = predefined_datatypes[index];
    if (UNLIKELY(!quick->type || !quick->type->is_contiguous))
        return false;
    quick->size = (size_t)place->count * (size_t)quick->type->size;
    return LIKELY(quick->size <= QUICK_SIZE &&
                  !__builtin_mul_overflow((uint64_t)place->displacement, quick->target->unit, &quick->offset) &&
                  range_holds(&(struct range){0, quick->target->size}, quick->offset, quick->size));
}

/* A program mostly repeats its operation and type, so the last kernel is remembered. */
static struct {
    MPI_Op op;
    const struct datatype *type;
    op_kernel *kernel;
} recent;

static NOINLINE int choose_kernel(MPI_Op op, const struct datatype *type)
{
    op_kernel *kernel;

    TRY(op_find_kernel(op, type, &kernel));
    recent.op = op;
    recent.type = type;
    recent.kernel = kernel;
    return MPI_SUCCESS;
}

static ALWAYS_INLINE bool is_recent(MPI_Op op, const struct datatype *type)
{
    return LIKELY(recent.op == op && recent.type == type);
}

/* For memory that is not mapped. `origin` or `result` may be NULL. */
static NOINLINE int transfer_afar(struct target *target, uint64_t offset, size_t size, const void *origin, void *result)
{
    struct access access = access_of_bytes(origin ? FRAME_PUT : FRAME_GET, offset, size, origin, result);

    return access_start(target, &access, (struct range){offset, size}, NULL);
}

/* The same, with the recent operation and type. */
static NOINLINE int accumulate_afar(struct target *target, uint64_t offset, size_t size, const void *origin,
                                    void *result)
{
    struct access access = access_of_bytes(FRAME_ACCUMULATE, offset, size, origin, result);

    access.op = (uint8_t)(uintptr_t)recent.op;
    access.update.kernel = recent.kernel;
    access_set_element(&access, recent.type);
    return access_start(target, &access, (struct range){offset, size}, NULL);
}

static ALWAYS_INLINE int put(const struct local_buffer *origin, const struct target_buffer *place)
{
    struct quick quick;

    if (UNLIKELY(!is_like(origin, place) || !is_quick(place, &quick)))
        return NOT_QUICK;
    if (!quick.target->mapped)
        return transfer_afar(quick.target, quick.offset, quick.size, origin->address, NULL);
    quick.window->owes_fence = true;
    if (LIKELY(quick.size == 8) || quick.size == 4)
        copy_bytes(quick.target->mapped + quick.offset, origin->address, quick.size);
    else
        shared_store(&quick.target->stores, quick.target->mapped + quick.offset, origin->address, quick.size);
    return MPI_SUCCESS;
}

static ALWAYS_INLINE int get(const struct local_buffer *origin, const struct target_buffer *place)
{
    struct quick quick;

    if (UNLIKELY(!is_like(origin, place) || !is_quick(place, &quick)))
        return NOT_QUICK;
    if (!quick.target->mapped)
        return transfer_afar(quick.target, quick.offset, quick.size, NULL, (void *)origin->address);
    copy_bytes((void *)origin->address, quick.target->mapped + quick.offset, quick.size);
    return MPI_SUCCESS;
}

static ALWAYS_INLINE int accumulate(const struct local_buffer *origin, const struct target_buffer *place, MPI_Op op)
{
    struct quick quick;

    if (UNLIKELY(op == MPI_NO_OP || !is_like(origin, place) || !is_quick(place, &quick)))
        return NOT_QUICK;
    if (!is_recent(op, quick.type))
        TRY(choose_kernel(op, quick.type));
    if (!quick.target->mapped)
        return accumulate_afar(quick.target, quick.offset, quick.size, origin->address, NULL);

    char *memory = quick.target->mapped + quick.offset;
    op_kernel *kernel = recent.kernel;
    if (!accumulate_lock_acquire(quick.target))
        return NOT_QUICK;
    kernel(memory, origin->address, memory, (size_t)place->count);
    accumulate_lock_release(quick.target->control);
    return MPI_SUCCESS;
}

/* It is inlined with a constant for the commonest size. */
static ALWAYS_INLINE int fetch_and_apply(const struct target *target, char *memory, const void *origin, void *result,
                                         size_t size)
{
    op_kernel *kernel = recent.kernel;
    char old[LARGEST_ELEMENT];

    if (!accumulate_lock_acquire(target))
        return NOT_QUICK;
    copy_bytes(old, memory, size);
    if (origin)
        kernel(memory, origin, memory, 1);
    accumulate_lock_release(target->control);
    copy_bytes(result, old, size);
    return MPI_SUCCESS;
}

static ALWAYS_INLINE int fetch_and_op(const void *origin, void *result, const struct target_buffer *place, MPI_Op op)
{
    struct quick quick;

    if (UNLIKELY(!result || (!origin && op != MPI_NO_OP) || !is_quick(place, &quick)))
        return NOT_QUICK;
    if (!is_recent(op, quick.type))
        TRY(choose_kernel(op, quick.type));
    if (op == MPI_NO_OP)
        origin = NULL;
    if (!quick.target->mapped)
        return accumulate_afar(quick.target, quick.offset, quick.size, origin, result);
    if (LIKELY(quick.size == 8))
        return fetch_and_apply(quick.target, quick.target->mapped + quick.offset, origin, result, 8);
    return fetch_and_apply(quick.target, quick.target->mapped + quick.offset, origin, result, quick.size);
}

static ALWAYS_INLINE int compare_and_swap(const void *origin, const void *compare, void *result,
                                          const struct target_buffer *place)
{
    char old[LARGEST_ELEMENT];
    struct quick quick;

    if (UNLIKELY(!origin || !compare || !result || !is_quick(place, &quick) || !quick.target->mapped ||
                 !can_compare_and_swap(quick.type) || quick.size > sizeof old))
        return NOT_QUICK;

    char *memory = quick.target->mapped + quick.offset;
    if (!accumulate_lock_acquire(quick.target))
        return NOT_QUICK;
    copy_bytes(old, memory, quick.size);
    if (quick.size == 8 ? memcmp(old, compare, 8) == 0 : memcmp(old, compare, quick.size) == 0)
        copy_bytes(memory, origin, quick.size);
    accumulate_lock_release(quick.target->control);
    copy_bytes(result, old, quick.size);
    return MPI_SUCCESS;
}

#include "api/window/operations.inc"
