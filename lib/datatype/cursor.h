/* The one datatype cursor: a position in the packed form of a user's buffer. It is a plain value that may be copied,
 * and moved by setting `position`. Whoever keeps one past the end of a call retains it. */
#ifndef LIB_DATATYPE_CURSOR_H
#define LIB_DATATYPE_CURSOR_H

#include "lib/datatype/datatype.h"
#include "support/copy.h"

#include <string.h>
#include <sys/uio.h>

enum { FIRST_VALID_ADDRESS = 4096 };

struct cursor {
    char *base;            /* the first byte if the data is contiguous, otherwise the user's buffer argument */
    struct datatype *type; /* NULL if the data is contiguous */
    size_t position, size; /* in packed bytes */
};

/* The names of a call's three buffer arguments, for errors. */
struct buffer_names {
    const char *buffer, *count, *datatype;
};

static inline struct cursor cursor_of_bytes(const void *bytes, size_t size)
{
    return (struct cursor){.base = (char *)bytes, .size = size};
}

/* For arguments that have been checked. */
static inline struct cursor cursor_of(const void *buffer, MPI_Count count, struct datatype *type)
{
    size_t size = (size_t)count * (size_t)type->size;

    if (LIKELY(type->is_contiguous))
        return cursor_of_bytes((void *)((uintptr_t)buffer + (uintptr_t)type->true_lower_bound), size);
    return (struct cursor){.base = (char *)buffer, .type = type, .size = size};
}

/* For fast paths. Plain assignment uses wide loads, which stall on a cursor that has only just been written. */
static inline void cursor_assign(struct cursor *to, const struct cursor *from)
{
    to->base = from->base;
    to->type = from->type;
    to->position = from->position;
    to->size = from->size;
}

/* Whether what remains of the two is known to share memory. Scattered layouts may interleave, so only equal ones
 * count. */
static ALWAYS_INLINE bool cursors_overlap(struct cursor a, struct cursor b)
{
    if (a.position == a.size || b.position == b.size)
        return false;
    if (UNLIKELY(a.type || b.type))
        return a.base == b.base && a.type == b.type && a.position < b.size && b.position < a.size;
    return (uintptr_t)a.base + a.position < (uintptr_t)b.base + b.size &&
           (uintptr_t)b.base + b.position < (uintptr_t)a.base + a.size;
}

/* The whole check behind cursor_open(): the count, the handle, that it is committed, overflow, and the address. */
int cursor_open_slowly(const void *buffer, MPI_Count count, MPI_Datatype datatype, const struct buffer_names *names,
                       struct cursor *cursor);

/* Checks a user's buffer arguments and makes their cursor. Returns an error code. */
static ALWAYS_INLINE int cursor_open(const void *buffer, MPI_Count count, MPI_Datatype datatype,
                                     const struct buffer_names *names, struct cursor *cursor)
{
    uintptr_t index = (uintptr_t)datatype - FIRST_PREDEFINED_DATATYPE;
    const struct datatype *type = LIKELY(index < PREDEFINED_DATATYPES) ? predefined_datatypes[index] : NULL;

    if (LIKELY(type && type->is_contiguous && (uint64_t)count <= UINT32_MAX &&
               ((uintptr_t)buffer >= FIRST_VALID_ADDRESS || (!buffer && count == 0)))) {
        cursor->base = (char *)buffer;
        cursor->type = NULL;
        cursor->position = 0;
        cursor->size = (size_t)count * (size_t)type->size;
        return MPI_SUCCESS;
    }
    /* Through a copy, so that the caller's cursor has no address and can stay in registers. */
    struct cursor opened;
    int error = cursor_open_slowly(buffer, count, datatype, names, &opened);
    if (error == MPI_SUCCESS)
        cursor_assign(cursor, &opened);
    return error;
}

void cursor_pack_scattered(const struct cursor *cursor, void *packed, size_t size);
void cursor_unpack_scattered(const struct cursor *cursor, const void *packed, size_t size);

static inline size_t cursor_remaining(const struct cursor *cursor)
{
    return cursor->size - cursor->position;
}

/* These two move `size` bytes, at most cursor_remaining(), and advance. They may stop inside an element. */
static inline void cursor_pack(struct cursor *cursor, void *packed, size_t size)
{
    if (cursor->type)
        cursor_pack_scattered(cursor, packed, size);
    else if (size)
        copy_bulk(packed, cursor->base + cursor->position, size);
    cursor->position += size;
}

static inline void cursor_unpack(struct cursor *cursor, const void *packed, size_t size)
{
    if (cursor->type)
        cursor_unpack_scattered(cursor, packed, size);
    else if (size)
        copy_incoming(cursor->base + cursor->position, packed, size);
    cursor->position += size;
}

/* Copies `size` bytes between any two layouts, and advances both. */
void cursor_copy(struct cursor *from, struct cursor *to, size_t size);

/* Lists the next runs of memory, at most `capacity` of them and `*size` bytes in all, and advances past them. Returns
 * how many, with their bytes in `*size`. Nothing is dereferenced, so `base` may be an offset or a remote address. */
size_t cursor_runs(struct cursor *cursor, struct iovec *runs, size_t capacity, size_t *size);

static inline void cursor_retain(const struct cursor *cursor)
{
    if (cursor->type)
        datatype_retain(cursor->type);
}

static inline void cursor_release(const struct cursor *cursor)
{
    if (cursor->type)
        datatype_release(cursor->type);
}

#endif
