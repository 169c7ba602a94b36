/* Buffers of mpi_f08 that are used where they are. The count and the datatype of a call describe a contiguous copy of
 * an array section; here they become a datatype that finds the same items in the section itself. */
#ifndef FORTRAN_SECTION_H
#define FORTRAN_SECTION_H

#include "fortran/abi.h"
#include "fortran/descriptor.h"

/* A buffer's count and datatype. Its address is always section_address(). */
struct items {
    MPI_Count count;
    MPI_Datatype datatype;
};

struct items section_items_slowly(struct frame *frame, const char *name, const struct descriptor *buffer,
                                  struct items items);

/* Gives C's items for Fortran's. `name` is that of the buffer. */
static ALWAYS_INLINE struct items section_items(struct frame *frame, const char *name, const struct descriptor *buffer,
                                                struct items items)
{
    return LIKELY(descriptor_is_plain(buffer)) ? items : section_items_slowly(frame, name, buffer, items);
}

/* The same for a partitioned buffer, whose count is that of one partition. */
struct items section_partitions(struct frame *frame, const char *name, const struct descriptor *buffer, int partitions,
                                struct items items);

/* The address of a buffer whose one item must be in one piece, as for MPI_Fetch_and_op. */
void *section_item(struct frame *frame, const char *name, const struct descriptor *buffer, MPI_Datatype datatype);

/* The address of memory that the library is given to keep, as for a window. It must be contiguous. */
void *section_memory(struct frame *frame, const char *name, const struct descriptor *buffer);

static inline void *section_address(const struct descriptor *buffer)
{
    return buffer_to_c(descriptor_base(buffer));
}

#endif
