/* The standard counts the types of MPI_Type_create_f90_integer as predefined, so the one-element calls take them. */
#include "tests/harness/check.h"

int main(void)
{
    int32_t memory = 10, operand = 5, expected = 15, old = 0;
    MPI_Datatype kind;
    MPI_Win window;

    MPI_Init(NULL, NULL);
    int target = (rank_in(MPI_COMM_WORLD) + 1) % size_of(MPI_COMM_WORLD);

    MPI_Type_create_f90_integer(9, &kind);
    MPI_Win_create(&memory, sizeof memory, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
    MPI_Fetch_and_op(&operand, &old, kind, target, 0, MPI_SUM, window);
    MPI_Win_flush(target, window);
    CHECK_EQUAL(old, 10);
    MPI_Compare_and_swap(&operand, &expected, &old, kind, target, 0, window);
    MPI_Win_unlock(target, window);
    CHECK_EQUAL(old, 15);
    MPI_Win_free(&window);
    CHECK_EQUAL(memory, 5);
    return MPI_Finalize();
}
