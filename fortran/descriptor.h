/* Reads what a compiler passes for a buffer of mpi_f08. */
#ifndef FORTRAN_DESCRIPTOR_H
#define FORTRAN_DESCRIPTOR_H

#include <stddef.h>
#include <stdint.h>

enum { RANK_LIMIT = 15 };

struct descriptor;

/* An array as runs of bytes, in Fortran's order of elements. With rank 0 it is contiguous, and only `base` counts. */
struct section {
    char *base;
    int64_t run, size; /* in bytes */
    int rank;
    struct dimension {
        int64_t extent, stride; /* the extent is at least 2; the stride is in bytes */
    } dimensions[RANK_LIMIT];
};

void descriptor_read(const struct descriptor *descriptor, struct section *section);

size_t descriptor_element_size(const struct descriptor *descriptor);

/* Where the first element is. Every layout begins with that. */
static inline void *descriptor_base(const struct descriptor *descriptor)
{
    return *(void *const *)descriptor;
}

/* Where the byte at this offset of a contiguous copy is, from the base. */
int64_t section_place(const struct section *section, int64_t offset);

#endif
