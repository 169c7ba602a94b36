/* Bad arguments give the right class, and a line that names them. */
#include "tests/harness/check.h"

static const int ones[] = {1, 1}, zeros[] = {0, 0}, fours[] = {4, 4};
static const MPI_Aint offsets[] = {0, 8};
static const MPI_Count huge = INT64_MAX / 2;

static void check_constructors(void)
{
    MPI_Datatype type = MPI_INT;

    CHECK_ERROR(MPI_Type_contiguous(-1, MPI_INT, &type), MPI_ERR_COUNT, "count is -1");
    CHECK_ERROR(MPI_Type_contiguous(1, MPI_DATATYPE_NULL, &type), MPI_ERR_TYPE, "oldtype is MPI_DATATYPE_NULL");
    CHECK_ERROR(MPI_Type_contiguous(1, MPI_INT, NULL), MPI_ERR_ARG, "newtype is NULL");
    CHECK_ERROR(MPI_Type_dup((MPI_Datatype)MPI_COMM_WORLD, &type), MPI_ERR_TYPE, "a communicator");
    CHECK_ERROR(MPI_Type_vector(1, -2, 1, MPI_INT, &type), MPI_ERR_ARG, "blocklength is -2");
    CHECK_ERROR(MPI_Type_indexed(2, (int[]){1, -3}, ones, MPI_INT, &type), MPI_ERR_ARG, "blocklengths[1] is -3");
    CHECK_ERROR(MPI_Type_indexed(2, ones, NULL, MPI_INT, &type), MPI_ERR_ARG, "array_of_displacements is NULL");
    CHECK_ERROR(MPI_Type_create_struct(2, ones, offsets, NULL, &type), MPI_ERR_ARG, "array_of_types is NULL");
    CHECK_ERROR(MPI_Type_create_struct(2, ones, offsets, (MPI_Datatype[]){MPI_INT, MPI_DATATYPE_NULL}, &type),
                MPI_ERR_TYPE, "array_of_types[1] is MPI_DATATYPE_NULL");
    CHECK_ERROR(MPI_Type_create_f90_real(40, 1, &type), MPI_ERR_ARG, "p is 40");
    CHECK_ERROR(MPI_Type_create_f90_integer(39, &type), MPI_ERR_ARG, "r is 39");
    CHECK_ERROR(MPI_Type_match_size(MPI_TYPECLASS_REAL, 3, &type), MPI_ERR_ARG, "size is 3");
    CHECK_ERROR(MPI_Type_match_size(7, 4, &type), MPI_ERR_ARG, "typeclass is 7");
    CHECK_ERROR(MPI_Type_free(&type), MPI_ERR_TYPE, "MPI_INT, which is predefined");
    CHECK(type == MPI_INT);
}

static void check_arrays(void)
{
    const int blocks[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_BLOCK}, grid[] = {2, 1}, order = MPI_ORDER_C;
    MPI_Datatype type;

    CHECK_ERROR(MPI_Type_create_subarray(0, fours, ones, zeros, order, MPI_INT, &type), MPI_ERR_ARG, "ndims is 0");
    CHECK_ERROR(MPI_Type_create_subarray(2, fours, ones, zeros, 3, MPI_INT, &type), MPI_ERR_ARG, "order is 3");
    CHECK_ERROR(MPI_Type_create_subarray(2, ones, fours, zeros, order, MPI_INT, &type), MPI_ERR_ARG,
                "subsizes[1] is 4");
    CHECK_ERROR(MPI_Type_create_subarray(2, fours, fours, ones, order, MPI_INT, &type), MPI_ERR_ARG, "starts[1] is 1");
    CHECK_ERROR(MPI_Type_create_darray(2, 2, 2, fours, blocks, fours, grid, order, MPI_INT, &type), MPI_ERR_RANK,
                "rank is 2");
    CHECK_ERROR(MPI_Type_create_darray(3, 0, 2, fours, blocks, fours, grid, order, MPI_INT, &type), MPI_ERR_ARG,
                "product");
    CHECK_ERROR(MPI_Type_create_darray(2, 0, 2, fours, blocks, ones, grid, order, MPI_INT, &type), MPI_ERR_ARG,
                "dargs[1] is 1, but must be at least 4");
    CHECK_ERROR(MPI_Type_create_darray(2, 0, 2, fours, ones, fours, grid, order, MPI_INT, &type), MPI_ERR_ARG,
                "distribs[1] is 1");
}

static void check_overflow(void)
{
    const MPI_Count sizes[] = {huge, huge}, lengths[] = {1, 1}, apart[] = {-huge - 9, huge};
    MPI_Datatype type, wide;
    MPI_Status status;
    char byte = 0;

    CHECK_ERROR(MPI_Type_contiguous_c(huge, MPI_INT, &type), MPI_ERR_ARG, "overflows");
    CHECK_ERROR(MPI_Type_vector_c(2, 1, huge, MPI_INT, &type), MPI_ERR_ARG, "overflows");
    CHECK_ERROR(MPI_Type_create_hvector_c(huge, 1, 0, MPI_INT, &type), MPI_ERR_ARG, "overflows");
    CHECK_ERROR(MPI_Type_indexed_c(2, lengths, sizes, MPI_INT, &type), MPI_ERR_ARG, "overflows");
    CHECK_ERROR(MPI_Type_create_hindexed_c(2, lengths, apart, MPI_INT, &type), MPI_ERR_ARG, "overflows");
    CHECK_ERROR(MPI_Type_create_resized_c(MPI_INT, INT64_MAX, 1, &type), MPI_ERR_ARG, "overflows");
    CHECK_ERROR(MPI_Type_create_subarray_c(2, sizes, lengths, lengths, MPI_ORDER_C, MPI_CHAR, &type), MPI_ERR_ARG,
                "overflows");
    CHECK_ERROR(MPI_Status_set_elements_c(&status, MPI_INT, huge), MPI_ERR_COUNT, "overflow");
    CHECK_ERROR(MPI_Send_c(&byte, huge, MPI_INT, 0, 0, MPI_COMM_SELF), MPI_ERR_COUNT, "overflow");

    MPI_Type_create_resized_c(MPI_CHAR, 0, huge, &wide);
    MPI_Type_commit(&wide);
    CHECK_ERROR(MPI_Type_contiguous(3, wide, &type), MPI_ERR_ARG, "overflows");
    CHECK_ERROR(MPI_Send(&byte, 3, wide, 0, 0, MPI_COMM_SELF), MPI_ERR_COUNT, "overflow");
    MPI_Type_free(&wide);
}

static void check_buffers(void)
{
    int data[4] = {0}, packed[2], position = 0;
    MPI_Comm self = MPI_COMM_SELF;
    MPI_Datatype type;
    MPI_Aint size;

    MPI_Type_vector(2, 1, 2, MPI_INT, &type);
    MPI_Type_set_name(type, "halo");
    CHECK_ERROR(MPI_Send(data, 1, type, 0, 0, self), MPI_ERR_TYPE, "halo, which is not committed");
    MPI_Type_commit(&type);
    CHECK_ERROR(MPI_Pack(NULL, 1, type, packed, 8, &position, self), MPI_ERR_BUFFER, "inbuf is NULL");
    CHECK_ERROR(MPI_Pack(MPI_IN_PLACE, 1, MPI_INT, packed, 8, &position, self), MPI_ERR_BUFFER, "MPI_IN_PLACE");
    CHECK_ERROR(MPI_Pack(data, 1, type, NULL, 8, &position, self), MPI_ERR_BUFFER, "outbuf is NULL");
    CHECK_ERROR(MPI_Pack(data, -1, type, packed, 8, &position, self), MPI_ERR_COUNT, "incount is -1");
    CHECK_ERROR(MPI_Pack(data, 1, type, packed, 7, &position, self), MPI_ERR_TRUNCATE, "outsize is 7");
    CHECK_ERROR(MPI_Pack(data, 1, type, packed, 8, NULL, self), MPI_ERR_ARG, "position is NULL");
    CHECK_ERROR(MPI_Pack(data, 1, type, packed, 8, &(int){-1}, self), MPI_ERR_ARG, "position is -1");
    CHECK_ERROR(MPI_Pack(data, 1, type, packed, 8, &position, MPI_COMM_NULL), MPI_ERR_COMM, "MPI_COMM_NULL");
    CHECK_ERROR(MPI_Unpack(packed, 8, &position, data, 3, MPI_INT, self), MPI_ERR_TRUNCATE, "insize is 8");
    CHECK_ERROR(MPI_Pack_external_size("native", 1, type, &size), MPI_ERR_UNSUPPORTED_DATAREP, "\"native\"");
    CHECK(MPI_Pack(NULL, 0, type, NULL, 0, &position, self) == MPI_SUCCESS && position == 0);

    CHECK_ERROR(MPI_Type_get_extent(type, &size, NULL), MPI_ERR_ARG, "extent is NULL");
    CHECK_ERROR(MPI_Get_elements(MPI_STATUS_IGNORE, type, data), MPI_ERR_ARG, "status");
    CHECK_ERROR(MPI_Type_get_contents(type, 2, 0, 1, data, NULL, &type), MPI_ERR_ARG, "max_integers is 2");
    CHECK_ERROR(MPI_Type_get_contents(MPI_INT, 4, 0, 1, data, NULL, &type), MPI_ERR_TYPE, "named");
    MPI_Type_free(&type);
    CHECK_ERROR(MPI_Type_commit(&type), MPI_ERR_TYPE, "MPI_DATATYPE_NULL");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    return_errors();
    check_constructors();
    check_arrays();
    check_overflow();
    check_buffers();
    MPI_Finalize();
    return 0;
}
