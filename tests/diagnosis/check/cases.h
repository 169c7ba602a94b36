/* A program of cases, of which its argument names one. Without an argument it runs them all. */
#ifndef TESTS_DIAGNOSIS_CHECK_CASES_H
#define TESTS_DIAGNOSIS_CHECK_CASES_H

#include "tests/harness/check.h"

#define WORLD MPI_COMM_WORLD
#define CASE(function)                                                                                                 \
    {                                                                                                                  \
#function, function                                                                                            \
    }

struct test_case {
    const char *name;
    void (*run)(void);
};

static int rank, ranks;

static inline int run_cases(char **arguments, int level, const struct test_case cases[], size_t count)
{
    MPI_Init_thread(NULL, NULL, level, &level);
    rank = rank_in(WORLD);
    ranks = size_of(WORLD);
    for (size_t i = 0; i < count; i++) {
        if (arguments[1] && strcmp(arguments[1], cases[i].name) != 0)
            continue;
        cases[i].run();
        MPI_Barrier(WORLD);
    }
    return MPI_Finalize();
}

static inline MPI_Datatype committed(MPI_Datatype type)
{
    MPI_Type_commit(&type);
    return type;
}

/* Packed, so that two of them have no gap either. */
static inline MPI_Datatype pair_of(MPI_Datatype first, MPI_Datatype second)
{
    MPI_Datatype pair;
    int size;

    MPI_Type_size(first, &size);
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, size}, (MPI_Datatype[]){first, second}, &pair);
    return committed(pair);
}

static inline MPI_Datatype vector_of(int count, int stride)
{
    MPI_Datatype vector;

    MPI_Type_vector(count, 1, stride, MPI_INT, &vector);
    return committed(vector);
}

static inline MPI_Group group_of(int member)
{
    MPI_Group world, group;

    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, &member, &group);
    MPI_Group_free(&world);
    return group;
}

/* Between the even and the odd ranks. */
static inline MPI_Comm halves(void)
{
    MPI_Comm half, both;

    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 0, &both);
    MPI_Comm_free(&half);
    return both;
}

#endif
