/* One put, get or accumulate whose arguments have been checked, on its way along one of the paths. */
#ifndef LIB_WINDOW_ACCESS_H
#define LIB_WINDOW_ACCESS_H

#include "lib/coll/op.h"
#include "lib/window/region.h"
#include "support/copy.h"

/* The most that an origin updates under one hold of the accumulate lock. */
enum { IN_PLACE_PIECE = 64 << 10 };

/* What an accumulate does to the elements that it finds. */
struct update {
    op_kernel *kernel;
    const void *compare; /* for a compare-and-swap, which has no kernel */
    size_t element_size;
};

/* The cursors advance together as pieces are done, so one path can take over from another. */
struct access {
    uint8_t kind, flags; /* as in its frames */
    uint8_t op, element;
    struct update update;
    struct cursor target; /* its base is an offset in the window */
    struct cursor origin; /* the data that goes there; where an accumulate has none left, it only fetches */
    struct cursor result; /* the data that comes back; empty, or as long as `target` */
};

/* For contiguous bytes on all sides. `origin` or `result` may be NULL. */
static inline struct access access_of_bytes(enum window_frame kind, uint64_t offset, size_t size, const void *origin,
                                            void *result)
{
    return (struct access){.kind = kind,
                           .target = cursor_of_bytes((void *)(uintptr_t)offset, size),
                           .origin = cursor_of_bytes(origin, origin ? size : 0),
                           .result = cursor_of_bytes(result, result ? size : 0)};
}

static inline void access_set_element(struct access *access, const struct datatype *element)
{
    access->element = (uint8_t)(uintptr_t)element->object.handle;
    access->update.element_size = (size_t)element->size;
}

/* Quickest for the sizes of the commonest elements. */
static ALWAYS_INLINE void copy_bytes(void *to, const void *from, size_t size)
{
    if (LIKELY(size == 8))
        memcpy(to, from, 8);
    else if (size == 4)
        memcpy(to, from, 4);
    else
        copy_bulk(to, from, size);
}

/* Writes the new values of `size` packed bytes to `result`, which may be either of the other two. Returns false, and
 * writes nothing, if the old values stay. */
static inline bool update_apply(const struct update *update, const void *old, const void *operand, void *result,
                                size_t size)
{
    if (LIKELY(update->kernel))
        update->kernel(old, operand, result, size == update->element_size ? 1 : size / update->element_size);
    else if (memcmp(old, update->compare, size) == 0)
        memmove(result, operand, size);
    else
        return false;
    return true;
}

/* The bytes of the next piece: at most `limit`, whole elements, and with origin data for all of them or for none. */
static inline size_t access_piece(const struct access *access, size_t limit)
{
    size_t size = cursor_remaining(cursor_remaining(&access->origin) ? &access->origin : &access->target);

    if (size <= limit)
        return size;
    return access->update.element_size ? limit - limit % access->update.element_size : limit;
}

static inline void access_retain(const struct access *access)
{
    cursor_retain(&access->target);
    cursor_retain(&access->origin);
    cursor_retain(&access->result);
}

static inline void access_release(const struct access *access)
{
    cursor_release(&access->target);
    cursor_release(&access->origin);
    cursor_release(&access->result);
}

/* Starts an access, in an open epoch, to bytes that lie within `extent`. If there is a request, it is completed when
 * the user's buffers are free. Returns an error code, and has then done nothing. */
int access_start(struct target *target, struct access *access, struct range extent, struct request *request);

/* Does the access without the target's help, by load and store or by the transport's copies. If those fail, it leaves
 * the rest in the cursors. An accumulate needs the target's control block. */
void access_directly(struct target *target, struct view *view, struct access *access);

/* Takes a target's accumulate lock for an origin, or returns false if the window breaks first. Other threads may take
 * the library's lock meanwhile. */
bool accumulate_lock_wait(const struct target *target);

static inline bool accumulate_lock_acquire(const struct target *target)
{
    return LIKELY(accumulate_lock_try(target->control)) || accumulate_lock_wait(target);
}

#endif
