/* What Open MPI's Fortran libraries have besides the procedures of the API table. */
#include "fronts/modules.h"

#include <stdatomic.h>

procedure *callback_to_c(struct frame *frame, procedure *function)
{
    if (takes_integers(function))
        return function;

    struct fortran_callback *callback = malloc(sizeof *callback);
    if (!callback) {
        frame_lacks_memory(frame);
        return NULL;
    }
    *callback = (struct fortran_callback){function, minimpi_fortran_callbacks};
    while (!atomic_compare_exchange_weak(&minimpi_fortran_callbacks, &callback->next, callback))
        continue;
    return function;
}

/* Open MPI 4 has them under a second name too. */
#define CONSTANT(name, lower_case)                                                                                     \
    EXPORTED const MPI_Fint __mpi_f08_types_MOD_##lower_case = ABI_##name, ompi_f08_##lower_case = ABI_##name;
FOR_HANDLES(CONSTANT)

#define OPERATOR(function, kind, word)                                                                                 \
    EXPORT(function, __mpi_f08_types_MOD_ompi_##kind##_op_##word);                                                     \
    EXPORT(function, __mpi_types_MOD_ompi_##kind##_op_##word);
#define OPERATORS(kind, type) OPERATOR(are_equal, kind, eq) OPERATOR(are_unequal, kind, ne)
FOR_HANDLE_TYPES(OPERATORS)

/* There is one for each type and rank. */
#define SIZE_AT(type, bytes, rank) EXPORT(size_is_##bytes, mpi_sizeof_##type##_##rank##_)
#define SIZES_AT(type, bytes, a, b, c, d)                                                                              \
    SIZE_AT(type, bytes, a);                                                                                           \
    SIZE_AT(type, bytes, b);                                                                                           \
    SIZE_AT(type, bytes, c);                                                                                           \
    SIZE_AT(type, bytes, d)
#define SIZE(type, bytes)                                                                                              \
    SIZES_AT(type, bytes, scalar, r1, r2, r3);                                                                         \
    SIZES_AT(type, bytes, r4, r5, r6, r7);                                                                             \
    SIZES_AT(type, bytes, r8, r9, r10, r11);                                                                           \
    SIZES_AT(type, bytes, r12, r13, r14, r15)
SIZE(character, 1);
SIZE(logical, 4);
SIZE(int8, 1);
SIZE(int16, 2);
SIZE(int32, 4);
SIZE(int64, 8);
SIZE(real32, 4);
SIZE(real64, 8);
SIZE(real128, 16);
SIZE(complex32, 8);
SIZE(complex64, 16);
SIZE(complex128, 32);
