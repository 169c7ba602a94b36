/* cursors_may_overlap() misses no shared byte, and tells the faces of an array apart. */
#include "lib/datatype/overlap.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { SIDE = 80, CELLS = SIDE * SIDE * SIDE };

static char grid[CELLS];

static struct cursor open_box(const int sizes[3], const int starts[3], MPI_Datatype *type)
{
    MPI_Type_create_subarray(3, (int[]){SIDE, SIDE, SIDE}, sizes, starts, MPI_ORDER_C, MPI_CHAR, type);
    MPI_Type_commit(type);
    return cursor_of(grid, 1, datatype_lookup(*type));
}

static bool may_overlap(const int a_sizes[3], const int a_starts[3], const int b_sizes[3], const int b_starts[3])
{
    MPI_Datatype a, b;
    bool answer = cursors_may_overlap(open_box(a_sizes, a_starts, &a), open_box(b_sizes, b_starts, &b));

    MPI_Type_free(&a);
    MPI_Type_free(&b);
    return answer;
}

static int draw(int limit)
{
    static uint64_t state;

    state = state * UINT64_C(6364136223846793005) + 1;
    return (int)(state >> 33) % limit;
}

static void test_boxes_that_meet_are_found(void **state)
{
    (void)state;
    for (int round = 0; round < 20000; round++) {
        int sizes[2][3], starts[2][3];
        bool meet = true;

        for (int axis = 0; axis < 3; axis++) {
            for (int box = 0; box < 2; box++) {
                sizes[box][axis] = 1 + draw(SIDE);
                starts[box][axis] = draw(SIDE - sizes[box][axis] + 1);
            }
            meet &= starts[0][axis] < starts[1][axis] + sizes[1][axis] &&
                    starts[1][axis] < starts[0][axis] + sizes[0][axis];
        }
        assert_true(!meet || may_overlap(sizes[0], starts[0], sizes[1], starts[1]));
    }
}

static void test_faces_are_told_apart(void **state)
{
    (void)state;
    for (int axis = 0; axis < 3; axis++) {
        int sizes[3] = {SIDE - 2, SIDE - 2, SIDE - 2}, face[3] = {1, 1, 1}, halo[3] = {1, 1, 1};

        sizes[axis] = 1;
        for (halo[axis] = 0; halo[axis] < SIDE; halo[axis]++)
            assert_int_equal(may_overlap(sizes, face, sizes, halo), halo[axis] == 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_boxes_that_meet_are_found),
                                       cmocka_unit_test(test_faces_are_told_apart)};

    MPI_Init(NULL, NULL);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    MPI_Finalize();
    return failures;
}
