/* Sizes and bounds: padding, sticky markers, empty types, pairs, and types too large for an int. */
#include "tests/harness/check.h"

#include <limits.h>

static void check_type(MPI_Datatype type, MPI_Count size, MPI_Count lower, MPI_Count extent, MPI_Count true_lower,
                       MPI_Count true_extent)
{
    MPI_Count counts[2];
    MPI_Aint addresses[2];
    int small;

    MPI_Type_size(type, &small);
    CHECK_EQUAL(small, size <= INT_MAX ? size : MPI_UNDEFINED);
    MPI_Pack_size(1, type, MPI_COMM_WORLD, &small);
    CHECK_EQUAL(small, size <= INT_MAX ? size : MPI_UNDEFINED);
    MPI_Type_size_c(type, &counts[0]);
    MPI_Type_size_x(type, &counts[1]);
    CHECK(counts[0] == size && counts[1] == size);
    MPI_Type_get_extent(type, &addresses[0], &addresses[1]);
    CHECK_EQUAL(addresses[0], lower);
    CHECK_EQUAL(addresses[1], extent);
    MPI_Type_get_extent_c(type, &counts[0], &counts[1]);
    CHECK(counts[0] == lower && counts[1] == extent);
    MPI_Type_get_true_extent(type, &addresses[0], &addresses[1]);
    CHECK_EQUAL(addresses[0], true_lower);
    CHECK_EQUAL(addresses[1], true_extent);
    MPI_Type_get_true_extent_x(type, &counts[0], &counts[1]);
    CHECK(counts[0] == true_lower && counts[1] == true_extent);
}

static MPI_Datatype two_members(MPI_Datatype first, MPI_Datatype second, MPI_Aint offset)
{
    MPI_Datatype type;

    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, offset}, (MPI_Datatype[]){first, second}, &type);
    return type;
}

int main(int argc, char **argv)
{
    const MPI_Count large = (MPI_Count)1 << 40;
    MPI_Datatype types[9];

    MPI_Init(&argc, &argv);
    check_type(MPI_DOUBLE_INT, 12, 0, 16, 0, 12);
    check_type(MPI_SHORT_INT, 6, 0, 8, 0, 8);
    check_type(MPI_COMPLEX32, 32, 0, 32, 0, 32);

    types[0] = two_members(MPI_DOUBLE, MPI_CHAR, 8);
    check_type(types[0], 9, 0, 16, 0, 9);
    types[1] = two_members(MPI_C_FLOAT_COMPLEX, MPI_CHAR, 8);
    check_type(types[1], 9, 0, 12, 0, 9);

    MPI_Datatype misaligned = two_members(MPI_CHAR, types[0], 1);
    check_type(misaligned, 10, 0, 24, 0, 10);
    MPI_Type_free(&misaligned);

    MPI_Type_create_resized(MPI_INT, -3, 9, &types[2]);
    MPI_Type_contiguous(2, types[2], &types[3]);
    check_type(types[3], 8, -3, 18, 0, 13);
    types[4] = two_members(types[2], MPI_DOUBLE, 64);
    check_type(types[4], 12, -3, 9, 0, 72);

    MPI_Type_contiguous(0, types[2], &types[5]);
    check_type(types[5], 0, 0, 0, 0, 0);
    types[6] = two_members(MPI_CHAR, types[5], 100);
    check_type(types[6], 1, 0, 1, 0, 1);

    MPI_Type_vector(3, 1, -2, MPI_INT, &types[7]);
    check_type(types[7], 12, -16, 20, -16, 20);
    MPI_Type_vector_c(large, 1, 2, MPI_INT, &types[8]);
    check_type(types[8], 4 * large, 0, 8 * large - 4, 0, 8 * large - 4);

    for (size_t i = 0; i < COUNT_OF(types); i++)
        MPI_Type_free(&types[i]);
    MPI_Finalize();
    return 0;
}
