/* The general way of every communication call: it checks the arguments and starts the access. */
#ifndef LIB_WINDOW_ARGUMENTS_H
#define LIB_WINDOW_ARGUMENTS_H

#include "lib/window/access.h"

/* A buffer at the origin, as the user gave it. */
struct local_buffer {
    const void *address;
    MPI_Count count;
    MPI_Datatype datatype;
};

struct target_buffer {
    int rank;
    MPI_Aint displacement;
    MPI_Count count;
    MPI_Datatype datatype;
    MPI_Win win;
};

/* These return an error code. `request` is NULL for the calls that have none. */
int window_put(const struct local_buffer *origin, const struct target_buffer *place, MPI_Request *request);
int window_get(const struct local_buffer *origin, const struct target_buffer *place, MPI_Request *request);
int window_accumulate(const struct local_buffer *origin, const struct target_buffer *place, MPI_Op op,
                      MPI_Request *request);
int window_get_accumulate(const struct local_buffer *origin, const struct local_buffer *result,
                          const struct target_buffer *place, MPI_Op op, MPI_Request *request);

/* These two take one element of the place's datatype. */
int window_fetch_and_op(const void *origin, void *result, const struct target_buffer *place, MPI_Op op);
int window_compare_and_swap(const void *origin, const void *compare, void *result, const struct target_buffer *place);

static inline bool can_compare_and_swap(const struct datatype *type)
{
    enum element_kind kind = type->format.kind;

    return kind != ELEMENT_PACKED && kind != ELEMENT_FLOATING && kind != ELEMENT_COMPLEX && kind != ELEMENT_PAIR;
}

#endif
