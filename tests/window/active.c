/* Fences, and post, start, complete and wait, keep one epoch's accesses out of the next. */
#include "tests/window/paths.h"

enum { ROUNDS = 40 };

static void test_fence(struct test_window *w)
{
    int *memory = w->memory, got;

    for (int round = 1; round <= ROUNDS; round++) {
        memory[0] = 0;
        memory[1] = round + w->rank;
        MPI_Win_fence(MPI_MODE_NOPRECEDE, w->win);
        for (int rank = 0; rank < w->size; rank++)
            MPI_Accumulate(&round, 1, MPI_INT, rank, w->starts[rank], 1, MPI_INT, MPI_SUM, w->win);
        MPI_Get(&got, 1, MPI_INT, w->next, w->starts[w->next] + (MPI_Aint)sizeof got, 1, MPI_INT, w->win);
        MPI_Win_fence(round % 2 ? MPI_MODE_NOSTORE | MPI_MODE_NOSUCCEED : 0, w->win);
        CHECK_EQUAL(memory[0], round * w->size);
        CHECK_EQUAL(got, round + w->next);
    }
}

static void finish_exposure(MPI_Win win, bool by_testing)
{
    for (int flag = !by_testing; !flag;)
        MPI_Win_test(win, &flag);
    if (!by_testing)
        MPI_Win_wait(win);
}

static void test_ring(struct test_window *w)
{
    MPI_Group origin = group_of(1, &w->previous), target = group_of(1, &w->next);
    int *memory = w->memory;

    for (int round = 1; round <= ROUNDS; round++) {
        int assertions = round % 4 == 0 ? MPI_MODE_NOCHECK : 0, got = -1;

        memory[0] = 0;
        memory[1] = round;
        MPI_Win_post(origin, assertions, w->win);
        if (assertions)
            MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_start(target, assertions, w->win);
        MPI_Put(&round, 1, MPI_INT, w->next, w->starts[w->next], 1, MPI_INT, w->win);
        MPI_Get(&got, 1, MPI_INT, w->next, w->starts[w->next] + (MPI_Aint)sizeof got, 1, MPI_INT, w->win);
        MPI_Win_complete(w->win);
        CHECK_EQUAL(got, round);
        finish_exposure(w->win, round % 3 == 0);
        CHECK_EQUAL(memory[0], round);
    }
    MPI_Group_free(&origin);
    MPI_Group_free(&target);
}

/* Rank 0 admits one origin at a time. The others are ready long before, and some make no access at all. */
static void test_turns(struct test_window *w)
{
    for (int rank = 1; rank < w->size; rank++) {
        MPI_Group group = group_of(1, w->rank == 0 ? &rank : &(int){0});

        if (w->rank == 0) {
            *(int *)w->memory = 0;
            MPI_Win_post(group, 0, w->win);
            MPI_Win_wait(w->win);
            CHECK_EQUAL(*(int *)w->memory, rank % 2 ? rank : 0);
        } else if (w->rank == rank) {
            MPI_Win_start(group, 0, w->win);
            sleep_milliseconds(rank == 1 ? 3 : 0);
            if (rank % 2)
                MPI_Put(&rank, 1, MPI_INT, 0, w->starts[0], 1, MPI_INT, w->win);
            MPI_Win_complete(w->win);
        }
        MPI_Group_free(&group);
    }
    MPI_Win_post(MPI_GROUP_EMPTY, 0, w->win);
    MPI_Win_start(MPI_GROUP_EMPTY, 0, w->win);
    MPI_Win_complete(w->win);
    MPI_Win_wait(w->win);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    on_each_path(2 * sizeof(int), test_fence);
    on_each_path(2 * sizeof(int), test_ring);
    on_each_path(sizeof(int), test_turns);
    return MPI_Finalize();
}
