/* Every constructor's arguments come back from MPI_Type_get_contents, in the arrays that the standard names. */
#include "tests/harness/check.h"

static void append(char *text, const char *prefix, long long number)
{
    size_t length = strlen(text);

    snprintf(text + length, 256 - length, "%s%s%lld", length ? " " : "", prefix, number);
}

/* `expected` lists the integers, the addresses (a), the large counts (c) and the sizes of the types (t). Frees the
 * type. */
static void check_contents(MPI_Datatype *type, int expected_combiner, const char *expected)
{
    MPI_Count counts[4], large[16];
    MPI_Aint addresses[16];
    MPI_Datatype types[4];
    int integers[16], small[3], combiner, size;
    char text[256] = "";

    MPI_Type_get_envelope_c(*type, &counts[0], &counts[1], &counts[2], &counts[3], &combiner);
    CHECK_EQUAL(combiner, expected_combiner);
    if (counts[2]) {
        CHECK_ERROR(MPI_Type_get_envelope(*type, &small[0], &small[1], &small[2], &combiner), MPI_ERR_TYPE, "_c");
        CHECK_ERROR(MPI_Type_get_contents(*type, 16, 16, 4, integers, addresses, types), MPI_ERR_TYPE, "_c");
        CHECK(!MPI_Type_get_contents_c(*type, counts[0], counts[1], counts[2], 4, integers, addresses, large, types));
    } else {
        MPI_Type_get_envelope(*type, &small[0], &small[1], &small[2], &combiner);
        CHECK(small[0] == counts[0] && small[1] == counts[1] && small[2] == counts[3]);
        CHECK(!MPI_Type_get_contents(*type, small[0], small[1], small[2], integers, addresses, types));
    }
    for (int i = 0; i < counts[0]; i++)
        append(text, "", integers[i]);
    for (int i = 0; i < counts[1]; i++)
        append(text, "a", addresses[i]);
    for (int i = 0; i < counts[2]; i++)
        append(text, "c", large[i]);
    for (int i = 0; i < counts[3]; i++) {
        MPI_Type_size(types[i], &size);
        append(text, "t", size);
    }
    CHECK_THAT(strcmp(text, expected) == 0, "got \"%s\", not \"%s\"", text, expected);
    MPI_Type_free(type);
}

static const MPI_Datatype members[] = {MPI_INT, MPI_CHAR};
static const int kinds[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC}, grid[] = {3, 2}, arguments[] = {4, 1};

static void check_small_forms(void)
{
    const int lengths[] = {2, 3}, starts[] = {1, 5}, sizes[] = {8, 9};
    const MPI_Aint offsets[] = {16, 64};
    MPI_Datatype type;

    MPI_Type_dup(MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_DUP, "t4");
    MPI_Type_contiguous(3, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_CONTIGUOUS, "3 t4");
    MPI_Type_vector(3, 2, -5, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_VECTOR, "3 2 -5 t4");
    MPI_Type_create_hvector(3, 2, 40, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_HVECTOR, "3 2 a40 t4");
    MPI_Type_indexed(2, lengths, starts, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_INDEXED, "2 2 3 1 5 t4");
    MPI_Type_create_hindexed(2, lengths, offsets, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_HINDEXED, "2 2 3 a16 a64 t4");
    MPI_Type_create_indexed_block(2, 3, starts, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_INDEXED_BLOCK, "2 3 1 5 t4");
    MPI_Type_create_hindexed_block(2, 3, offsets, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_HINDEXED_BLOCK, "2 3 a16 a64 t4");
    MPI_Type_create_struct(2, lengths, offsets, members, &type);
    check_contents(&type, MPI_COMBINER_STRUCT, "2 2 3 a16 a64 t4 t1");
    MPI_Type_create_struct(0, NULL, NULL, NULL, &type);
    check_contents(&type, MPI_COMBINER_STRUCT, "0");
    MPI_Type_create_subarray(2, sizes, lengths, starts, MPI_ORDER_C, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_SUBARRAY, "2 8 9 2 3 1 5 12 t4");
    MPI_Type_create_darray(6, 5, 2, sizes, kinds, arguments, grid, MPI_ORDER_FORTRAN, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_DARRAY, "6 5 2 8 9 17 18 4 1 3 2 15 t4");
    MPI_Type_create_resized(MPI_INT, -4, 12, &type);
    check_contents(&type, MPI_COMBINER_RESIZED, "a-4 a12 t4");
    MPI_Type_create_f90_real(10, MPI_UNDEFINED, &type);
    check_contents(&type, MPI_COMBINER_F90_REAL, "10 -32766");
    MPI_Type_create_f90_integer(5, &type);
    check_contents(&type, MPI_COMBINER_F90_INTEGER, "5");
}

static void check_large_forms(void)
{
    const MPI_Count lengths[] = {2, 3}, starts[] = {1, 5}, sizes[] = {8, 9};
    MPI_Datatype type;

    MPI_Type_contiguous_c(5000000000, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_CONTIGUOUS, "c5000000000 t4");
    MPI_Type_vector_c(3, 2, -5, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_VECTOR, "c3 c2 c-5 t4");
    MPI_Type_create_hvector_c(3, 2, 40, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_HVECTOR, "c3 c2 c40 t4");
    MPI_Type_indexed_c(2, lengths, starts, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_INDEXED, "c2 c2 c3 c1 c5 t4");
    MPI_Type_create_hindexed_c(2, lengths, starts, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_HINDEXED, "c2 c2 c3 c1 c5 t4");
    MPI_Type_create_indexed_block_c(2, 3, starts, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_INDEXED_BLOCK, "c2 c3 c1 c5 t4");
    MPI_Type_create_hindexed_block_c(2, 3, starts, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_HINDEXED_BLOCK, "c2 c3 c1 c5 t4");
    MPI_Type_create_struct_c(2, lengths, starts, members, &type);
    check_contents(&type, MPI_COMBINER_STRUCT, "c2 c2 c3 c1 c5 t4 t1");
    MPI_Type_create_subarray_c(2, sizes, lengths, starts, MPI_ORDER_C, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_SUBARRAY, "2 12 c8 c9 c2 c3 c1 c5 t4");
    MPI_Type_create_darray_c(6, 5, 2, sizes, kinds, arguments, grid, MPI_ORDER_FORTRAN, MPI_INT, &type);
    check_contents(&type, MPI_COMBINER_DARRAY, "6 5 2 17 18 4 1 3 2 15 c8 c9 t4");
    MPI_Type_create_resized_c(MPI_INT, -4, 12, &type);
    check_contents(&type, MPI_COMBINER_RESIZED, "c-4 c12 t4");
}

static void check_freed_part(void)
{
    MPI_Datatype part, whole;

    MPI_Type_contiguous(3, MPI_INT, &part);
    MPI_Type_dup(part, &whole);
    MPI_Type_free(&part);
    CHECK(!MPI_Type_get_contents(whole, 0, 0, 1, NULL, NULL, &part));
    MPI_Type_free(&whole);
    check_contents(&part, MPI_COMBINER_CONTIGUOUS, "3 t4");
}

int main(int argc, char **argv)
{
    int counts[3], combiner;

    MPI_Init(&argc, &argv);
    return_errors();
    check_small_forms();
    check_large_forms();
    check_freed_part();
    MPI_Type_get_envelope(MPI_DOUBLE_INT, &counts[0], &counts[1], &counts[2], &combiner);
    CHECK(combiner == MPI_COMBINER_NAMED && counts[0] == 0 && counts[1] == 0 && counts[2] == 0);
    MPI_Finalize();
    return 0;
}
