/* Reads what a compiler passes for a buffer of mpi_f08. One library serves gfortran and flang, so it knows both
 * layouts, and needs neither's ISO_Fortran_binding.h. */
#ifndef FORTRAN_DESCRIPTOR_H
#define FORTRAN_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { RANK_LIMIT = 15 };

struct descriptor;

/* CFI_cdesc_t, which flang always passes, and gfortran to a BIND(C) procedure. They differ only within `codes`. */
struct standard_descriptor {
    char *base;
    size_t element_size;
    int version;
    unsigned char rank, codes[3];
    struct {
        ptrdiff_t lower_bound, extent, stride;
    } dimensions[];
};

/* What gfortran has passed to other procedures since its version 8. Strides are in spans, which are longer than
 * elements in a pointer to a component. */
struct gnu_descriptor {
    char *base;
    ptrdiff_t offset;
    size_t element_size;
    int version;
    unsigned char rank, codes[3];
    ptrdiff_t span;
    struct {
        ptrdiff_t stride, lower_bound, upper_bound;
    } dimensions[];
};

/* The codes include that of the type, which is never zero. In gfortran's own layout, these bytes would be those of an
 * element size from a terabyte up. */
static inline bool descriptor_is_standard(const struct descriptor *descriptor)
{
    uint32_t rank_and_codes;

    memcpy(&rank_and_codes, (const char *)descriptor + offsetof(struct standard_descriptor, rank),
           sizeof rank_and_codes);
    return rank_and_codes > UINT8_MAX;
}

/* A quick answer for most buffers: whether it is a scalar, or a vector without gaps. */
static inline bool descriptor_is_plain(const struct descriptor *descriptor)
{
    const struct standard_descriptor *standard = (const void *)descriptor;
    const struct gnu_descriptor *gnu = (const void *)descriptor;

    if (descriptor_is_standard(descriptor))
        return standard->rank == 0 ||
               (standard->rank == 1 && standard->dimensions[0].stride == (ptrdiff_t)standard->element_size);
    return gnu->rank == 0 ||
           (gnu->rank == 1 && gnu->dimensions[0].stride == 1 && gnu->span <= (ptrdiff_t)gnu->element_size);
}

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
