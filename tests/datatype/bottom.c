/* Absolute addresses with MPI_BOTTOM, and packed data in messages. */
#include "tests/harness/check.h"

static int in_data;

static MPI_Datatype absolute_type(int count, double *in_heap, char *on_stack)
{
    MPI_Aint addresses[3];
    MPI_Datatype type;

    MPI_Get_address(in_heap, &addresses[0]);
    MPI_Get_address(&in_data, &addresses[1]);
    MPI_Get_address(on_stack, &addresses[2]);
    CHECK_EQUAL(MPI_Aint_add(addresses[0], MPI_Aint_diff(addresses[2], addresses[0])), addresses[2]);
    MPI_Type_create_struct(count, (int[]){2, 1, 3}, addresses, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT, MPI_CHAR}, &type);
    MPI_Type_commit(&type);
    return type;
}

int main(int argc, char **argv)
{
    double *in_heap = allocate(2 * sizeof *in_heap), numbers[2];
    char on_stack[3] = "ab", packed[64];
    int position = 0, size;

    MPI_Init(&argc, &argv);

    int rank = rank_in(MPI_COMM_WORLD), partner = size_of(MPI_COMM_WORLD) - 1 - rank;
    MPI_Datatype scattered = absolute_type(3, in_heap, on_stack), contiguous = absolute_type(1, in_heap, on_stack);

    in_heap[1] = rank + 0.5;
    in_data = rank;
    MPI_Pack(MPI_BOTTOM, 1, scattered, packed, sizeof packed, &position, MPI_COMM_WORLD);
    MPI_Pack_size(1, scattered, MPI_COMM_WORLD, &size);
    CHECK_EQUAL(position, size);
    on_stack[1] = 0;
    MPI_Sendrecv(packed, size, MPI_PACKED, partner, 0, MPI_BOTTOM, 1, scattered, partner, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    CHECK(in_heap[1] == partner + 0.5 && in_data == partner && on_stack[1] == 'b');

    MPI_Sendrecv(MPI_BOTTOM, 1, contiguous, partner, 0, packed, sizeof packed, MPI_PACKED, partner, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    position = 0;
    MPI_Unpack(packed, sizeof packed, &position, &numbers[0], 1, MPI_DOUBLE, MPI_COMM_WORLD);
    MPI_Unpack(packed, sizeof packed, &position, &numbers[1], 1, MPI_DOUBLE, MPI_COMM_WORLD);
    CHECK(position == sizeof numbers && numbers[0] == 0 && numbers[1] == rank + 0.5);

    MPI_Type_free(&scattered);
    MPI_Type_free(&contiguous);
    free(in_heap);
    MPI_Finalize();
    return 0;
}
