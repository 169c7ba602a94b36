/* The inner loops of packing. Addresses are integers, since a base may be MPI_BOTTOM or lie outside its buffer. */
#ifndef LIB_DATATYPE_COPY_H
#define LIB_DATATYPE_COPY_H

#include <stddef.h>
#include <stdint.h>

/* Rows of runs, with the distances from one run to the next and from one row to the next. */
struct grid {
    uintptr_t base;
    int64_t stride, row_stride;
};

/* These three copy `count` runs of `size` bytes each. The first of them does so in each of `rows` rows. */
void copy_strided(const struct grid *to, const struct grid *from, size_t rows, size_t count, size_t size);
void copy_gather(uintptr_t packed, uintptr_t base, const int64_t *offsets, size_t count, size_t size);
void copy_scatter(uintptr_t packed, uintptr_t base, const int64_t *offsets, size_t count, size_t size);

/* In these two, run i has starts[i + 1] - starts[i] bytes. */
void copy_gather_uneven(uintptr_t packed, uintptr_t base, const int64_t *offsets, const int64_t *starts, size_t count);
void copy_scatter_uneven(uintptr_t packed, uintptr_t base, const int64_t *offsets, const int64_t *starts, size_t count);

#endif
