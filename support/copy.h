/* Copies of message data. */
#ifndef SUPPORT_COPY_H
#define SUPPORT_COPY_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { SHORT_COPY_MAX = 64, BULK_COPY_MIN = 2048, HALVED_COPY_MIN = 16 << 10 };

static inline bool copy_overlaps(const void *to, const void *from, size_t size)
{
    return (uintptr_t)to - (uintptr_t)from < size || (uintptr_t)from - (uintptr_t)to < size;
}

/* Copies the first and the last `width` bytes, which may overlap. */
static inline void copy_ends(char *to, const char *from, size_t size, size_t width)
{
    memcpy(to, from, width);
    memcpy(to + size - width, from + size - width, width);
}

/* Like memcpy, for at most SHORT_COPY_MAX bytes. The pointers may be NULL if the size is zero. */
static inline void copy_short(void *to, const void *from, size_t size)
{
    if (size >= 8) {
        if (size <= 16)
            copy_ends(to, from, size, 8);
        else if (size <= 32)
            copy_ends(to, from, size, 16);
        else
            copy_ends(to, from, size, 32);
    } else if (size >= 4) {
        copy_ends(to, from, size, 4);
    } else if (size >= 2) {
        copy_ends(to, from, size, 2);
    } else if (size) {
        memcpy(to, from, 1);
    }
}

typedef void copier(void *to, const void *from, size_t size);

/* For at least BULK_COPY_MIN bytes. The last takes whichever of the others suits this processor. */
copier copy_by_vectors, copy_by_string, copy_long;

/* For at least HALVED_COPY_MIN bytes. */
copier copy_by_halves;

/* Like memcpy, for data that another core will soon read. */
static inline void copy_bulk(void *to, const void *from, size_t size)
{
    if (size >= BULK_COPY_MIN)
        copy_long(to, from, size);
    else if (size)
        memcpy(to, from, size);
}

/* The same for data that another core has just written. */
static inline void copy_incoming(void *to, const void *from, size_t size)
{
    if (size >= HALVED_COPY_MIN)
        copy_by_halves(to, from, size);
    else
        copy_bulk(to, from, size);
}

/* The same, past the caches where the processor can. */
void copy_streaming(void *to, const void *from, size_t size);

#endif
