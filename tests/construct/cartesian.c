/* A 2 x 1 x 3 grid on seven ranks, periodic in its last two dimensions, and its subgrids. */
#include "tests/comm/common.h"

static const int dims[] = {2, 1, 3}, periods[] = {0, 5, 1};
static int rank, row, column;

static void check_shift(MPI_Comm grid, int direction, int steps, int expected_source, int expected_dest)
{
    int source, dest;

    MPI_Cart_shift(grid, direction, steps, &source, &dest);
    CHECK_EQUAL(source, expected_source);
    CHECK_EQUAL(dest, expected_dest);
}

static void check_grid(MPI_Comm grid)
{
    int value, extents[3], periodic[3], coords[3], neighbours[6];
    int above = row ? column : MPI_PROC_NULL, below = row ? MPI_PROC_NULL : 3 + column;
    int left = 3 * row + (column + 2) % 3, right = 3 * row + (column + 1) % 3;

    MPI_Topo_test(grid, &value);
    CHECK_EQUAL(value, MPI_CART);
    MPI_Cartdim_get(grid, &value);
    CHECK_EQUAL(value, 3);
    MPI_Cart_get(grid, 3, extents, periodic, coords);
    CHECK(memcmp(extents, dims, sizeof dims) == 0 && !periodic[0] && periodic[1] && periodic[2]);
    CHECK(coords[0] == row && coords[1] == 0 && coords[2] == column);
    MPI_Cart_coords(grid, 5, 3, coords);
    CHECK(coords[0] == 1 && coords[1] == 0 && coords[2] == 2);
    MPI_Cart_rank(grid, (int[]){1, INT32_MIN, -5}, &value);
    CHECK_EQUAL(value, 4);

    check_shift(grid, 0, 1, above, below);
    check_shift(grid, 0, 0, rank, rank);
    check_shift(grid, 0, INT32_MIN, MPI_PROC_NULL, MPI_PROC_NULL);
    check_shift(grid, 1, 9, rank, rank);
    check_shift(grid, 2, -1, right, left);
    check_shift(grid, 2, INT32_MAX, left, right);

    for (int i = 0; i < 6; i++)
        neighbours[i] = MPI_PROC_NULL;
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, neighbours, 1, MPI_INT, grid);
    CHECK(memcmp(neighbours, (int[]){above, below, rank, rank, left, right}, sizeof neighbours) == 0);
}

static void check_subgrids(MPI_Comm grid)
{
    MPI_Comm part;
    int value;

    MPI_Cart_sub(grid, (int[]){0, 0, 2}, &part);
    check_shift(part, 0, 1, (column + 2) % 3, (column + 1) % 3);
    expect_and_free(&part, 3, (int[]){3 * row, 3 * row + 1, 3 * row + 2});
    MPI_Cart_sub(grid, (int[]){1, 1, 0}, &part);
    check_shift(part, 0, 1, row ? 0 : MPI_PROC_NULL, row ? MPI_PROC_NULL : 1);
    expect_and_free(&part, 2, (int[]){column, 3 + column});
    MPI_Cart_sub(grid, (int[]){0, 0, 0}, &part);
    MPI_Cartdim_get(part, &value);
    CHECK_EQUAL(value, 0);
    MPI_Cart_rank(part, NULL, &value);
    CHECK_EQUAL(value, 0);
    expect_and_free(&part, 1, &rank);

    MPI_Comm_split(grid, 0, 0, &part);
    MPI_Topo_test(part, &value);
    CHECK_EQUAL(value, MPI_UNDEFINED);
    MPI_Comm_free(&part);
}

int main(void)
{
    MPI_Comm grid, copy;
    int mapped;

    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    row = rank / 3;
    column = rank % 3;
    MPI_Cart_map(MPI_COMM_WORLD, 3, dims, periods, &mapped);
    CHECK_EQUAL(mapped, rank < 6 ? rank : MPI_UNDEFINED);
    MPI_Cart_create(MPI_COMM_WORLD, 3, dims, periods, true, &grid);
    CHECK((grid == MPI_COMM_NULL) == (rank >= 6));
    if (rank < 6) {
        MPI_Comm_dup(grid, &copy);
        check_subgrids(grid);
        MPI_Comm_free(&grid);
        check_grid(copy);
        MPI_Comm_free(&copy);
    }
    MPI_Cart_create(MPI_COMM_WORLD, 0, NULL, NULL, false, &grid);
    if (rank == 0)
        expect_and_free(&grid, 1, &rank);
    CHECK(grid == MPI_COMM_NULL);
    return MPI_Finalize();
}
