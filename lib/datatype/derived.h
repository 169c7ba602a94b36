/* What the files of this chapter share: how a derived type is made, and the record of its constructor. */
#ifndef LIB_DATATYPE_DERIVED_H
#define LIB_DATATYPE_DERIVED_H

#include "lib/datatype/datatype.h"

enum { NESTING_LIMIT = 2048 };

/* An argument's C type decides the array in which MPI_Type_get_contents returns it. */
enum number_kind { INTEGER, ADDRESS, LARGE_COUNT, NUMBER_KINDS };

/* A constructor's argument, or an array of them, in any of its variants. */
struct numbers {
    enum number_kind kind;
    const void *values;
};

#define INTEGERS(pointer) ((struct numbers){INTEGER, (const int *){pointer}})
#define ADDRESSES(pointer) ((struct numbers){ADDRESS, (const MPI_Aint *){pointer}})
#define LARGE_COUNTS(pointer) ((struct numbers){LARGE_COUNT, (const MPI_Count *){pointer}})

/* For a body that serves both forms of a call, which the width of a count tells apart. */
#define COUNTS(pointer) ((struct numbers){sizeof *(pointer) == sizeof(int) ? INTEGER : LARGE_COUNT, pointer})
#define OFFSETS(pointer, count) ((struct numbers){sizeof(count) == sizeof(int) ? ADDRESS : LARGE_COUNT, pointer})

static inline int64_t number_at(struct numbers numbers, int64_t index)
{
    if (numbers.kind == INTEGER)
        return ((const int *)numbers.values)[index];
    if (numbers.kind == ADDRESS)
        return ((const MPI_Aint *)numbers.values)[index];
    return ((const MPI_Count *)numbers.values)[index];
}

_Static_assert(sizeof(MPI_Aint) == sizeof(int64_t), "addresses and large counts are both handled as 64 bits");

struct argument {
    struct numbers numbers;
    int64_t count;
};

static inline size_t argument_size(const struct argument *argument)
{
    return (size_t)argument->count * (argument->numbers.kind == INTEGER ? sizeof(int) : sizeof(int64_t));
}

/* A constructor's arguments. They also give the type's signature: in a struct, the block lengths of `types` in turn;
 * in any other type, `types[0]` over and over. */
struct recipe {
    int combiner;
    int argument_count;
    struct argument *arguments; /* copies of those that are numbers, in their order */
    int64_t type_count;
    struct datatype **types; /* references */
    struct datatype *next;   /* among the types that wait to be freed */
};

/* Starts a type whose constructor was given these numbers and types, which it checks. `types_name` is the argument's.
 * Returns an error code. */
int derived_begin(int combiner, const struct argument *arguments, size_t argument_count, const MPI_Datatype *types,
                  int64_t type_count, const char *types_name, struct datatype **type);

/* Completes the type and hands it to the user, or destroys it if `error` says that building it failed. */
int derived_finish(struct datatype *type, int error, MPI_Datatype *newtype);

/* Gives a type the bounds of MPI_Type_create_resized. */
int derived_set_bounds(struct datatype *type, int64_t lower_bound, int64_t extent);

/* How many times in a row `recipe->types[index]` occurs in the signature of one item. The type is not empty. */
int64_t derived_repeats(const struct datatype *type, int64_t index);

/* The constructors' bodies. These return an error code. */
struct distribution {
    struct numbers sizes;
    const int *kinds, *arguments, *process_counts;
};

int create_contiguous(struct numbers count, MPI_Datatype oldtype, MPI_Datatype *newtype);
int create_vector(int combiner, struct numbers count, struct numbers length, struct numbers stride,
                  MPI_Datatype oldtype, MPI_Datatype *newtype);
int create_blocks(int combiner, struct numbers count, struct numbers lengths, struct numbers displacements,
                  const MPI_Datatype *types, MPI_Datatype *newtype);
int create_resized(MPI_Datatype oldtype, struct numbers lower_bound, struct numbers extent, MPI_Datatype *newtype);
int create_subarray(int dimension_count, struct numbers sizes, struct numbers lengths, struct numbers starts, int order,
                    MPI_Datatype oldtype, MPI_Datatype *newtype);
int create_darray(int size, int rank, int dimension_count, const struct distribution *distribution, int order,
                  MPI_Datatype oldtype, MPI_Datatype *newtype);

void fortran_types_stop(void);

static inline bool combiner_is_fortran(int combiner)
{
    return combiner == MPI_COMBINER_F90_INTEGER || combiner == MPI_COMBINER_F90_REAL ||
           combiner == MPI_COMBINER_F90_COMPLEX;
}

#endif
