/* The inner loops of packing. Addresses are integers, since a base may be MPI_BOTTOM or lie outside its buffer. */
#ifndef LIB_DATATYPE_COPY_H
#define LIB_DATATYPE_COPY_H

#include <stddef.h>
#include <stdint.h>

/* These three copy `count` runs of `size` bytes each. */
void copy_strided(uintptr_t to, int64_t to_stride, uintptr_t from, int64_t from_stride, size_t count, size_t size);
void copy_gather(uintptr_t packed, uintptr_t base, const int64_t *offsets, size_t count, size_t size);
void copy_scatter(uintptr_t packed, uintptr_t base, const int64_t *offsets, size_t count, size_t size);

/* In these two, run i has starts[i + 1] - starts[i] bytes. */
void copy_gather_uneven(uintptr_t packed, uintptr_t base, const int64_t *offsets, const int64_t *starts, size_t count);
void copy_scatter_uneven(uintptr_t packed, uintptr_t base, const int64_t *offsets, const int64_t *starts, size_t count);

#endif
